"""Getting the datasets, and preparing them as tables of numbers."""
