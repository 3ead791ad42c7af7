"""`uncoupled replicate` runs the packaged workflow in the current folder."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from uncoupled.locations import workflow_root

WORKFLOW_PACKAGES = ("snakemake", "matplotlib", "jinja2")
CORES_FLAGS = ("-c", "--cores", "-j", "--jobs", "--profile")


def replicate(arguments: list[str]) -> int:
    """Replace this process with Snakemake, so that signals and the exit code are its own."""
    if not all(find_spec(package) for package in WORKFLOW_PACKAGES):
        problem = "replicate needs the workflow extra: install uncoupled[workflow]."
        print(f"uncoupled: {problem}", file=sys.stderr)
        return 1
    root = workflow_root()
    command = [sys.executable, "-m", "snakemake"]
    if not any(word.startswith(CORES_FLAGS) for word in arguments):
        command += ["--cores", "all"]
    command += ["--snakefile", str(root / "Snakefile")]
    command += [_resolve_packaged_path(word, root) for word in arguments]
    return os.execv(sys.executable, command)


def _resolve_packaged_path(word: str, root: Path) -> str:
    """Let the packaged profiles and configs be named by the paths that they have in a checkout."""
    could_be_ours = word.startswith(("profiles/", "config/")) and not Path(word).exists()
    if could_be_ours and (root / word).exists():
        return str(root / word)
    return word
