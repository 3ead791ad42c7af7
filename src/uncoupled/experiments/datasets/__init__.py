"""The way from a dataset's original file to a table of numbers.

`download` is the download step, which reads each place with `fetch`. `prepare` is the preprocess
step. It reads a dataset into `items.Items`: a built-in table by itself, a built-in survey with
`surveys`, and the user's own file with `user_table`.
"""
