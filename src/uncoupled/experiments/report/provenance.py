"""Where a run's results came from."""

import platform
import subprocess
from importlib import metadata
from pathlib import Path

import uncoupled
from uncoupled.experiments.common import Config
from uncoupled.experiments.datasets.raw import sha256
from uncoupled.experiments.results import Results

PACKAGES = ("uncoupled", "numpy", "scipy", "scikit-learn", "pandas", "matplotlib", "snakemake")


def provenance(results: Results, full: bool) -> Config:
    scope = results.catalog.scope(full)
    fits = {name: results.runs(name)["converged"].dropna() for name in scope["experiments"]}
    return {
        "commit": commit(),
        "digest": results.manifest["digest"],
        "full": full,
        "platform": f"{platform.system()} {platform.machine()}",
        "versions": {"python": platform.python_version()}
        | {name: metadata.version(name) for name in PACKAGES},
        "datasets": results.manifest["present"],
        "missing": list(results.manifest["missing"]),
        "fits": {
            name: {"all": len(ok), "not_converged": int(len(ok) - ok.sum())}
            for name, ok in fits.items()
            if len(ok)
        },
        "tables": {
            name: sha256((results.folder / f"tables/{name}.csv").read_bytes()) for name in scope["tables"]
        },
        "config": results.settings,
    }


def commit() -> str:
    package = Path(uncoupled.__file__).parent

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=package, text=True, stderr=subprocess.DEVNULL)

    try:
        # An installed copy may lie inside somebody else's repository.
        git("ls-files", "--error-unmatch", "__init__.py")
        changed = git("status", "--porcelain", "--", ":/src", ":/workflow", ":/config", ":/Snakefile")
        return git("rev-parse", "HEAD").strip() + " with uncommitted changes" * bool(changed)
    except (OSError, subprocess.CalledProcessError):
        return "unknown: not run from a git checkout"
