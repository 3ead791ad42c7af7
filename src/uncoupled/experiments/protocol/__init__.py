"""From a dataset to scores: splits, pairs, simulated judges, fits and metrics."""
