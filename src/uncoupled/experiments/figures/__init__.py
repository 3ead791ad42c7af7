"""The figures: a file for each kind, and `style` for what they share."""
