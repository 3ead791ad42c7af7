"""A whole run: its verdict, its report, its published folder, and the check against that folder."""
