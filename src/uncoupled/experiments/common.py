"""What every step shares: the config's type, a run's columns, the error that users see, and import paths."""

import pkgutil
import re
from typing import Any

Config = dict[str, Any]

RUN_COLUMNS = (
    *("dataset", "method", "setting", "n_pairs", "flip", "per_item", "n_targets", "seed"),
    *("mse", "converged", "coverage", "width", "leak", "accuracy", "flip_rate"),
)


class WorkflowProblem(Exception):
    """A failure that a user can mend. It is shown without a traceback, so it names the place and the cure."""


def split_import(path: str) -> tuple[str, str]:
    """The module and the name in `package.module.Name` or `package.module:Name`."""
    module, name = re.split(r"[.:](?=\w+$)", path)
    return module, name


def resolve(path: str) -> Any:
    return pkgutil.resolve_name(":".join(split_import(path)))


def call(declared: Config, *arguments: Any) -> Any:
    """Call what `{import: ..., params: ...}` declares."""
    return resolve(declared["import"])(*arguments, **declared.get("params", {}))
