"""The parts of `CalibratedRanking`. A fit has three stages, and each gives a frozen result.

    comparisons ──study──▶ Study ──consensus──▶ Consensus ──scale──▶ Scale
                                       X ──┘        marginal, known ──┘

`study` reads the comparisons, and makes every guess about how they were collected. `consensus`
infers the score z that the judges agree on. `scale` carries z over to the target's units, and never
sees a verdict. The equations are in docs/calibrated-ranking.md, and their priors in `priors`.

Each stage hands on a `belief`. `learners` fit the features' part of z, and `pairs` chooses what to
ask next. `report` computes what is said of the judges, and `summary` puts a fit into words. A
`predictor` is the part of a fit that new rows need, which `saved` writes to a file.
"""
