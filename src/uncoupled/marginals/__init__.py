"""A marginal is the distribution of the target, and each kind has a file here.

`base` defines the interface that the estimators use, and `convert` adapts whatever a caller passes.
`empirical`, `kde`, `parametric`, `brackets` and `percentiles` each hold one kind of marginal.
`bandwidth` and `lattice` serve `kde`, and `piecewise` serves the last two.
"""
