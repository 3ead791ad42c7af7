"""How a rule runs a step: `python -m uncoupled.experiments.job STEP LOG SETTINGS [--NAME PATH ...] ...`.

STEP is a module of this package. Its `run` gets SETTINGS (JSON) and the paths as keyword arguments,
except `--path`, which names the folders that hold a user's modules.
"""

import json
import logging
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import get_type_hints

from uncoupled.experiments.common import WorkflowProblem


def named_paths(words: tuple[str, ...]) -> dict[str, list[Path]]:
    named: dict[str, list[Path]] = {}
    for word in words:
        if word.startswith("--"):
            paths = named.setdefault(word[2:], [])
        else:
            paths.append(Path(word))
    return named


def run_step(step: str, settings: str, paths: dict[str, list[Path]]) -> None:
    sys.path += map(str, paths.pop("path", []))
    run = import_module(f"uncoupled.experiments.{step}").run
    hints = get_type_hints(run)
    run(**json.loads(settings), **{name: p[0] if hints[name] is Path else p for name, p in paths.items()})


def main(step: str, log: str, settings: str, *words: str) -> int:
    logging.raiseExceptions = False  # On a full disk, the step's own error is the one to show.
    logging.captureWarnings(True)
    try:
        logging.basicConfig(filename=log, filemode="w", encoding="utf-8", format="%(asctime)s %(message)s")
        logging.getLogger("uncoupled").setLevel(logging.INFO)
        run_step(step, settings, named_paths(words))
    except KeyboardInterrupt:
        return 130
    except WorkflowProblem as problem:
        message = str(problem)
        logging.error(message, exc_info=problem.__cause__)
    except OSError as error:
        message = (
            f"{error.filename or log}: {error.strerror or error}. Mend that, then run the command again."
        )
        logging.error(message)
    except Exception:
        logging.exception("Unexpected failure")
        raise
    else:
        logging.getLogger("uncoupled").info("Done.")
        return 0
    with suppress(OSError):
        print(f"\nError: {message}\n", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
