"""Each estimator has a file here, beside the numerical parts that they share.

The paper's methods are in `risk_approximation`, `target_transformation` and `svm_rank`. They get
`fit` and `predict` from `paper_method`, their risk from `bregman`, their coordinates from
`whitening`, and their minimisers from `solvers`. `base` checks the input of every estimator.
"""
