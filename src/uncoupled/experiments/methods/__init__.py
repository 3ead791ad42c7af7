"""The experiments' own methods, which are no part of the library."""
