"""The methods, a file for each, and the numerical parts that they share."""
