"""Writing a file whole or not at all, so that an interrupted run leaves no half of one."""

import os
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import current_thread, main_thread
from uuid import uuid4


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path to write to, which replaces `path` only if the block succeeds.

    The new file keeps the permissions of the one that it replaces.
    """
    path = Path(path)
    # The same folder makes the rename atomic; the same suffix lets writers infer the format.
    scratch = path.with_name(f".partial-{uuid4().hex[:8]}{path.suffix}")
    with _exiting_on_signals():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists():
                scratch.touch(0o600)  # The old file may be private.
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if path.exists():
                _copy_permissions(path, scratch)
            scratch.replace(path)
        except OSError as error:
            # The user knows the file by its own name, and not by the scratch file's.
            if error.errno and error.filename in (None, str(scratch)):
                raise OSError(error.errno, error.strerror, str(path)) from error
            raise
        finally:
            if scratch.exists():
                scratch.unlink()


def write_text(path: str | Path, text: str) -> None:
    """Write UTF-8 text to a file, whole or not at all."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def _copy_permissions(old: Path, new: Path) -> None:
    # Only root can give a file away, and Windows has no chown.
    with suppress(OSError, AttributeError):
        os.chown(new, -1, old.stat().st_gid)
        os.chown(new, old.stat().st_uid, -1)
    with suppress(PermissionError):  # Some disks, such as FAT ones, have no permissions.
        # Unlike copymode, this keeps access lists. It also copies the date.
        shutil.copystat(old, new)
        os.utime(new)


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Turn SIGTERM and SIGHUP into SystemExit. By default they let no `finally` run."""
    hang_up = getattr(signal, "SIGHUP", signal.SIGTERM)  # Windows has no SIGHUP.
    can_set_handlers = current_thread() is main_thread()
    with ExitStack() as restore:
        for number in (signal.SIGTERM, hang_up):
            if can_set_handlers and signal.getsignal(number) is signal.SIG_DFL:
                signal.signal(number, lambda received, frame: sys.exit(128 + received))
                restore.callback(signal.signal, number, signal.SIG_DFL)
        yield
