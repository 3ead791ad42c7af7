"""Turn an experiment's runs into its table and figures. No fit depends on this package.

The config names a *presenter* for each experiment: a function of `(results, name)` that returns
`Outputs`. The modules have three roles:

- Input and output: `results` reads the runs, `outputs` defines what a presenter returns, and
  `write` and `markup` save it.
- Presenters: `scores` is the default. The others are `paper`, `claims`, `rivals`, `ranks`,
  `surveys`, `survey_wins`, `wide` (with `wide_figure`) and `gap`.
- What presenters share: `significance`, `head_to_head`, `tallies` and `ratios` compute, `notes`
  words the footnotes, and `plots` and `style` draw.

Many jobs draw nothing and test nothing, so Matplotlib and SciPy are imported where they are used.
"""
