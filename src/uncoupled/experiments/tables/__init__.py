"""The tables: a file for each subject, and `markup` to print them."""
