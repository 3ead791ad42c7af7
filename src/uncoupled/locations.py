"""The folders in which the package and its workflow are installed."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def workflow_root() -> Path:
    """The folder of the Snakefile: inside the package for a wheel, and the top of a checkout."""
    packaged = PACKAGE / "_workflow"
    return packaged if packaged.is_dir() else PACKAGE.parents[1]
