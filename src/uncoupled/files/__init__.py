"""Reading what users bring: one table reader, and a file for each thing that a table can hold."""
