"""What every step shares: the config's type, import paths, the error that users see, and the log."""

import atexit
import gc
import json
import logging
import pkgutil
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from uncoupled.atomic import write_text

Config = dict[str, Any]


class WorkflowProblem(Exception):
    """A failure that a user can mend. It is shown without a traceback, so it names the place and the cure."""


def split_import(path: str) -> tuple[str, str]:
    """The module and the name in `package.module.Name` or `package.module:Name`."""
    module, name = re.split(r"[.:](?=\w+$)", path)
    return module, name


def resolve(path: str) -> Any:
    return pkgutil.resolve_name(":".join(split_import(path)))


def is_declaration(value: Any) -> bool:
    return isinstance(value, dict) and "import" in value


def call(declared: Config, *arguments: Any) -> Any:
    """Call what `{import: ..., params: ...}` declares."""
    return resolve(declared["import"])(*arguments, **instantiated(declared.get("params", {})))


def instantiated(value: Any) -> Any:
    """The value, with each declaration in it, however deep, replaced by the object that it declares."""
    if is_declaration(value):
        return call(value)
    if isinstance(value, dict):
        return {key: instantiated(item) for key, item in value.items()}
    return list(map(instantiated, value)) if isinstance(value, list) else value


def read_json(path: str | Path) -> Config:
    return json.loads(Path(path).read_bytes())


def write_json(path: str | Path, content: Config) -> None:
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False) + "\n")


@contextmanager
def logged(log: str, search_dirs: Iterable[str] = ()) -> Iterator[None]:
    """Run a step with its messages in `log`, and a user's modules within reach."""
    sys.path += search_dirs
    atexit.register(gc.freeze)  # Otherwise a seventh of a short job goes on taking its imports apart.
    logging.raiseExceptions = False  # On a full disk, the step's own error is the one to show.
    logging.captureWarnings(True)
    try:
        logging.basicConfig(filename=log, filemode="w", encoding="utf-8", format="%(asctime)s %(message)s")
        logging.getLogger("uncoupled").setLevel(logging.INFO)
        yield
    except KeyboardInterrupt:
        sys.exit(130)
    except WorkflowProblem as problem:
        logging.error(problem, exc_info=problem.__cause__)
        sys.exit(f"\nError: {problem}\n")
    except OSError as error:
        cause = f"{error.filename or log}: {error.strerror or error}"
        logging.error(cause)
        sys.exit(f"\nError: {cause}. Mend that, then run the command again.\n")
    except Exception:
        logging.exception("Unexpected failure")
        raise
    logging.getLogger("uncoupled").info("Done.")
