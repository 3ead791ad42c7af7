"""Chosen pairs against random ones, on Table 1's splits."""
