"""Report on a whole run.

`write` makes the report, whose opening paragraphs come from `verdict` and `own_method`. `publish`
copies a complete run to the folder that is committed, and `verify` checks a fresh run against that
folder. `terminal` shortens what Snakemake prints on the way.
"""
