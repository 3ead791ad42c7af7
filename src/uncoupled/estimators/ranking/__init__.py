"""The parts of `CalibratedRanking`. A fit has three stages, and each gives a frozen result.

    comparisons ──study──▶ Study ──consensus──▶ Consensus ──scale──▶ Scale
                                       X ──┘        marginal, known ──┘

`study` reads the comparisons, and makes every guess about how they were collected. `consensus`
infers the score z that the judges agree on. `scale` carries z over to the target's units, and never
sees a verdict. The model's equations are in docs/calibrated-ranking.md, and `priors` has its priors.

`learners` fit the features' part of z, `pairs` chooses what to ask next, and `report` describes the
judges. A `Predictor` is the part of a fit that new rows need.
"""
