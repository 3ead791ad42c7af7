"""Write numbers as the report's sentences need them."""


def count(n: float) -> str:
    """Write a count, with "none" for zero."""
    return f"{n:.0f}" if n else "none"
