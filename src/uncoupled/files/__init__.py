"""Reading users' files, and writing the results.

Every file is read in two steps. First `tables` turns its bytes into a `Table` of named columns,
whatever its format. Then the reader for that kind of input gives the columns their meaning::

                      ┌─▶ items ───▶ features ────────────────▶ the matrix X
                      │     └──── ids ────┐
    file ──▶ tables ──┼─▶ layouts ───▶ matching ──────────────▶ Comparisons
                      │
                      └─▶ distribution ───────────────────────▶ a Marginal

`items` finds the column of ids, and reads the known values. `features` encodes the other columns
as numbers. `layouts` recognises how a table states its comparisons, and returns them by id, as
`Verdicts`. `matching` then turns the ids into rows of X. `comparisons` takes one or several files
along that path, and holds the public `read_comparisons`. `distribution` reads a sample, brackets
or percentiles. In the other direction, `output` writes a table.

All of these follow one rule. What is skipped or assumed gets a warning, and a file that could mean
two things is refused. They share these modules:

- `errors` has that warning and that error, and `cures` the flags that an error offers;
- `spelling` and `missing` say what one cell means;
- `limits` has the sizes past which a file is refused;
- `sheets` recognises the sheets of pairs that `uncoupled suggest` writes.
"""
