"""The frame of every script of the workflow, which logs it, and watches its source files."""

import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from uncoupled.experiments.common import Record, WorkflowProblem


@contextmanager
def step(snakemake: Any) -> Iterator[Record]:
    """Run a job with the user's modules importable, and yield the rule's `params`.

    The job fails if the files in the param `sources` are not those that it was planned with.
    """
    sys.path += snakemake.config["search_dirs"]
    gc.set_threshold(100_000)  # Imports make many objects, and hardly any garbage.
    params = dict(snakemake.params.items())
    sources = params.pop("sources")
    (log,) = snakemake.log
    with _logged(log), sources.watched():
        yield params
    gc.freeze()  # Otherwise a short job spends a seventh of its time collecting garbage at exit.


@contextmanager
def _logged(log: str) -> Iterator[None]:
    """Send messages to the log. An error that a user can mend is shown without a traceback."""
    logging.raiseExceptions = False  # On a full disk, the step's own error is the one to show.
    logging.captureWarnings(True)
    try:
        logging.basicConfig(
            filename=log, filemode="w", encoding="utf-8", format="%(asctime)s %(message)s"
        )
        logging.getLogger("uncoupled").setLevel(logging.INFO)
        yield
    except KeyboardInterrupt:
        sys.exit(130)  # What a shell reports after Ctrl-C.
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
