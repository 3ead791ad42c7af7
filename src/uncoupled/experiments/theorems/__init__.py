"""The theorems of the paper as numerical experiments: each module has `run`, `judge` and `draw`."""
