"""Record what a run was made from, for its `provenance.json` and the end of its report."""

import platform
import subprocess
from importlib import metadata
from pathlib import Path

from uncoupled.experiments.common import Record, sha256
from uncoupled.experiments.present.results import Results, group_by

PACKAGES = ("uncoupled", "numpy", "scipy", "scikit-learn", "pandas", "matplotlib", "snakemake")
# What results depend on. In Git's notation, ":/" is the top of the repository.
SOURCE_PATHS = (":/src", ":/workflow", ":/config", ":/Snakefile")


def provenance_of(results: Results, scope: list[str]) -> Record:
    """The code, machine, data and config behind the experiments in `scope`, and their checksums."""
    statuses = results.statuses(*scope)
    versions = {package: metadata.version(package) for package in PACKAGES}
    tables = results.folder / "tables"
    return {
        "commit": current_commit(),
        "platform": f"{platform.system()} {platform.machine()}",
        "versions": {"python": platform.python_version(), **versions},
        "datasets": {name: status for name, status in statuses.items() if "missing" not in status},
        "missing": [name for name, status in statuses.items() if "missing" in status],
        "not_converged": _not_converged(results, scope),
        "tables": {name: sha256((tables / f"{name}.csv").read_bytes()) for name in scope},
        "config": results.settings.model_dump(exclude_defaults=True),
    }


def _not_converged(results: Results, scope: list[str]) -> Record:
    """By experiment and method: how many fits did not converge, and out of how many."""
    counts: Record = {}
    for name in scope:
        if not results.settings.experiments[name].measure:
            continue
        fits = group_by(results.runs(name), "method")["converged"].agg(["count", "sum"])
        for method, n_fits, n_converged in fits.itertuples():
            if n_converged < n_fits:
                counts.setdefault(name, {})[method] = [int(n_fits - n_converged), int(n_fits)]
    return counts


def current_commit() -> str:
    """The commit of the running code, with a warning if its sources have changed since."""
    try:
        # An installed copy may lie inside somebody else's repository, which does not track it.
        _git("ls-files", "--error-unmatch", "__init__.py")
        changes = _git("status", "--porcelain", "--", *SOURCE_PATHS)
        commit = _git("rev-parse", "HEAD").strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown: not run from a git checkout"
    return f"{commit} with uncommitted changes" if changes else commit


def _git(*arguments: str) -> str:
    command = ["git", "-C", str(Path(__file__).parent), *arguments]
    return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
