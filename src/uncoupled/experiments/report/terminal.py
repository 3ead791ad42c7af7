"""What a run prints while it works."""

import logging

from snakemake_interface_logger_plugins.common import LogEvent

ROUTINE = {LogEvent.JOB_INFO, LogEvent.JOB_STARTED, LogEvent.JOB_FINISHED}


def shorten_output(logger: logging.Logger) -> None:
    """One line of progress for each job. The log file keeps the rest, and `--verbose` prints it.

    Snakemake's own `--quiet rules` would also hide which job failed, and where its log is.
    """
    for handler in logger.handlers:
        if not (isinstance(handler, logging.FileHandler) or logger.isEnabledFor(logging.DEBUG)):
            handler.addFilter(_is_news)


def _is_news(record: logging.LogRecord) -> bool:
    return getattr(record, "event", None) not in ROUTINE and record.msg != "Select jobs to execute..."
