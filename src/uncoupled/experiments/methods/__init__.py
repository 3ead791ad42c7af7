"""The methods that belong to the benchmark, and not to the library.

`rivals`, `ranknet` and `rank_blend` are uncoupled rivals. `references` is given the labels.
`replay` repeats the authors' computation of their Table 1. config/config.yaml gives each its label.
"""
