"""The parts of `CalibratedRanking`, in the order in which a fit uses them.

Each item has a latent z = m(x) + ε, with ε ~ N(0, v), in units in which z has mean 0 and variance 1.

    observations   the verdicts, and the shape of their graph
    wild_cells     values of X far from the rest
    likelihood     the chance of a verdict, given its two items' z
    judges         each named judge's reliability and side bias
    posterior      each item's z, by expectation propagation
    means          the models for m
    copies         equal rows of X
    fit            the loop: posterior, then m, then posterior again
    probit         the fast path for a linear m on many comparisons
    diagnostics    held-out accuracy, and the evidence against chance
    validity       from the judges' consensus to the truth
    calibration    from z to the target's units
    estimates      the answers
    reports        what the user is told of the judges, and the warnings
    design         which pairs to ask next
"""
