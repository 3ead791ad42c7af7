"""The target's distribution: one small interface, and a file for each kind."""
