"""Shorten what Snakemake prints during a run to one line for each finished job."""

import logging
import sys
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent

ROUTINE_EVENTS = (LogEvent.JOB_INFO, LogEvent.JOB_STARTED, LogEvent.JOB_FINISHED, LogEvent.PROGRESS)


class OneLinePerJob(logging.Filter):
    """Replace Snakemake's routine messages with a line such as "3 of 40 done: split mpg".

    Snakemake's own `--quiet rules` would also hide which job failed, and where its log is.
    """

    def __init__(self) -> None:
        super().__init__()
        self.job_names: dict[int, str] = {}
        self.last_finished = ""

    def filter(self, record: Any) -> bool:
        """Follow the run's progress, and say whether Snakemake should print this record."""
        event = getattr(record, "event", None)
        try:
            self._follow(event, record)
        except AttributeError:  # Another version of Snakemake may describe its events otherwise.
            return True
        return event not in ROUTINE_EVENTS and record.msg != "Select jobs to execute..."

    def _follow(self, event: LogEvent | None, record: Any) -> None:
        if event == LogEvent.JOB_INFO:
            wildcards = [value for key, value in record.wildcards.items() if key != "digest"]
            self.job_names[record.jobid] = " ".join([record.rule_name, *wildcards])
        elif event == LogEvent.JOB_FINISHED:
            self.last_finished = self.job_names.get(record.job_id, "")
        elif event == LogEvent.PROGRESS:
            line = f"{record.done} of {record.total} done: {self.last_finished}"
            print(line, file=sys.stderr, flush=True)


def shorten_output(logger: logging.Logger) -> None:
    """Filter what this logger prints. The log file keeps everything, and so does `--verbose`."""
    if logger.isEnabledFor(logging.DEBUG):
        return
    for handler in logger.handlers:
        if not isinstance(handler, logging.FileHandler):
            handler.addFilter(OneLinePerJob())
