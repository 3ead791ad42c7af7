"""Experiments with a procedure of their own. `case` describes what each module provides."""
