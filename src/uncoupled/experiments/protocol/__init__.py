"""The way from a prepared dataset to a method's scores.

The split step, in `split`, holds out the test rows. It draws pairs of the other rows with `pairs`,
and has them judged with `judges`.

The fit step makes a `case.Case` of each dataset and seed. That gives a `trial.Trial` for each
setting, which holds all that an uncoupled method may see. `measure` then fits each method with
`fitting`, and scores it with `metrics`.

`synthetic` generates data in place of a dataset, and `isolation` survives a fit that crashes.
"""
