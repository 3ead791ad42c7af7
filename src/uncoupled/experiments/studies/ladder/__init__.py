"""From the replay to our Table 1, a step at a time."""
