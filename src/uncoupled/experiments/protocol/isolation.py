"""Running a fit in a process of its own, so that its crash or its endless loop is survived."""

import logging
import math
import multiprocessing
import os
import signal
import sys
import textwrap
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from threading import Thread
from typing import TypeVar, cast

MAX_DESCRIPTION = 300
POLL_SECONDS = 0.05
T = TypeVar("T")


class Failed(Exception):
    """The process raised an error, or died. The message says how."""


class TimedOut(Failed):
    """The process passed its time limit, and was killed."""


def describe(error: BaseException) -> str:
    """An error in one short line, such as "ValueError: X contains NaN"."""
    text = str(error) if isinstance(error, Failed) else f"{type(error).__name__}: {error}"
    return textwrap.shorten(text, MAX_DESCRIPTION, placeholder=" …")


def isolated(function: Callable[[], T], timeout: float | None) -> T:
    """What `function` returns in a copy of this process, within `timeout` seconds by the clock."""
    context = multiprocessing.get_context("fork")  # A copy needs no imports, and no pickled input.
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_answer, args=(function, sender))
    child.start()
    try:
        _wait_for_answer(child, receiver, timeout)
        result, failure = receiver.recv()
    finally:
        _kill_with_workers(child)
    if failure:
        raise Failed(failure)
    return result


def _wait_for_answer(child: BaseProcess, receiver: Connection, timeout: float | None) -> None:
    deadline = time.monotonic() + (timeout or math.inf)
    # The method's own workers may keep the pipe open, so waiting for its end would miss a crash.
    while not receiver.poll(POLL_SECONDS):
        if child.exitcode is not None and not receiver.poll():
            raise Failed(_cause_of_death(child.exitcode))
        if time.monotonic() > deadline:
            raise TimedOut(f"it took over its timeout of {timeout:g} seconds")


def _kill_with_workers(child: BaseProcess) -> None:
    child.kill()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(cast(int, child.pid), signal.SIGKILL)
    child.join()


def _answer(function: Callable[[], T], sender: Connection) -> None:
    """Run in the child, and send the function's result and the description of its failure."""
    os.setpgid(0, 0)  # In a group of its own, it can be killed with any workers that it starts.
    Thread(target=_die_with_parent, daemon=True).start()
    result = None
    failure = None
    try:
        result = function()
    except (Exception, SystemExit) as error:
        logging.getLogger(__name__).exception("The fit raised an error.")
        failure = describe(error)
    sys.stdout.flush()
    sender.send((result, failure))


def _die_with_parent() -> None:
    """Otherwise an endless fit would outlive a job that is killed."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.killpg(0, signal.SIGKILL)


def _cause_of_death(exit_code: int) -> str:
    if exit_code < 0:
        return f"its process was ended by signal {-exit_code} ({signal.strsignal(-exit_code)})"
    return f"its process exited with code {exit_code}"
