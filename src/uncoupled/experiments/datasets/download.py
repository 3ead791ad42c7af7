"""The download step, which fills data/raw with the original files, verified by their checksums.

No rule lists those files as its outputs, since Snakemake would delete them before a rerun.
"""

import io
import logging
import os
import re
import sys
import zipfile
import zlib
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

from uncoupled.atomic import replacing, write_text
from uncoupled.experiments.common import Record, WorkflowProblem, sha256
from uncoupled.experiments.datasets.fetch import (
    MAX_BYTES,
    HostDown,
    Unavailable,
    fetch,
    is_url,
    may_fetch,
)
from uncoupled.experiments.settings.model import RAW_DIR, Dataset, File, Limits

HOSTS_DOWN_DIR = Path("data/downloads/hosts-down")
# Colons separate the mirrors, as in PATH, except for those after a URL's scheme and its host.
MIRROR_PATTERN = r"(?:https?://[^/:]*(?::\d+)?|file:)?[^:]*"

log = logging.getLogger(__name__)


def download(name: str, dataset: Dataset, limits: Limits, run_id: str = "") -> Record:
    """Get a dataset's files, and return the record of the download.

    Its `files` has the checksum of each file that could be had, and its `failures` the reasons for
    the others. A host that is down is asked only once under the same `run_id`.
    """
    files = {}
    failures = {}
    if dataset.path:
        files[dataset.path] = _checksum(dataset.path)
        if dataset.sha256 and dataset.sha256 != files[dataset.path]:
            raise WorkflowProblem(
                f"Config key datasets.{name}.sha256: {dataset.path} has another checksum."
            )
    for file in dataset.downloads:
        try:
            path = obtain(file, limits, run_id)
        except Unavailable as reason:
            _refuse_if_needed(name, dataset, file, reason)
            failures[file.file] = str(reason)
        else:
            files[str(path)] = _checksum(path)
    return {"files": files, "failures": failures}


def _refuse_if_needed(name: str, dataset: Dataset, file: File, reason: Unavailable) -> None:
    """Only a built-in survey, or a table with a `package` to fall back on, can lack its file."""
    if dataset.url:
        raise WorkflowProblem(
            f"Config key datasets.{name}.url: {reason}."
            " Mend it, or save the file and give its path."
        ) from None
    if not (dataset.is_survey or dataset.package):
        raise WorkflowProblem(
            f"{name} cannot be had: {reason}."
            f" Install the packages in requirements.txt, or put {file.file} in {RAW_DIR}."
        ) from None


def is_intact(record: Record) -> bool:
    """Whether the files are still those that a download recorded."""
    files = record.get("files", {})
    return all(Path(path).is_file() and _checksum(path) == files[path] for path in files)


def can_obtain(dataset: Dataset) -> bool:
    """Whether each file is there, or has a place to try. Nothing is written or sent."""
    for file in dataset.downloads:
        places = [str(RAW_DIR / file.file), *_places(file)]
        if not any(may_fetch(place) for place in places):
            return False
    return True


def missing_note(statuses: dict[str, Record]) -> str:
    """A note on the datasets that could not be downloaded. It is empty if there are none."""
    missing = {name: status["missing"] for name, status in statuses.items() if "missing" in status}
    if not missing:
        return ""
    files = ", ".join(file for failures in missing.values() for file in failures)
    return (
        f"Missing datasets: {', '.join(missing)}. To add them, run again with a network, or put"
        f" {files} in data/raw, or set UNCOUPLED_MIRROR to a folder or URL that has them."
    )


def dropped_note(statuses: dict[str, Record]) -> str:
    """A note on the rows that the datasets have lost. It is empty if there are none."""
    counts = [
        f"{status['dropped']:,} of {status['dropped'] + status['rows']:,} in {name}"
        for name, status in statuses.items()
        if status.get("dropped")
    ]
    if not counts:
        return ""
    return f"Rows with a missing value were dropped: {'; '.join(counts)}."


def obtain(file: File, limits: Limits, run_id: str = "") -> Path:
    """Return the file's path in data/raw, after trying each of its places if it is not there."""
    path = RAW_DIR / file.file
    failures = []
    if path.is_file():
        if _is_the_file(path.read_bytes(), file):
            return path
        failures.append(_set_aside(path))
    for place in _places(file):
        try:
            served = _fetch_unless_down(place, limits, run_id)
            content = _original_in(served, file)
        except Unavailable as reason:
            failures.append(f"{place}: {reason}")
            log.info("%s: %s", place, reason)
            continue
        with replacing(path) as scratch:
            scratch.write_bytes(content)
        log.info("Fetched %s from %s.", path, place)
        return path
    raise Unavailable("; ".join(failures))


def _checksum(path: str | Path) -> str:
    return sha256(Path(path).read_bytes())


def _set_aside(path: Path) -> str:
    """Rename a damaged file, tell the user, and return what was said."""
    aside = path.rename(path.with_name(f"{path.name}.damaged-{_checksum(path)[:8]}"))
    message = f"{path} had the wrong checksum, and was set aside as {aside}"
    print(f"{message}.", file=sys.stderr)
    return message


def _fetch_unless_down(place: str, limits: Limits, run_id: str) -> bytes:
    """A job leaves a note on a host that is down, so that no other job waits for it again."""
    _credentials, _, host = urlsplit(place).netloc.rpartition("@")
    note = HOSTS_DOWN_DIR / quote(host, safe="")
    if run_id and note.is_file() and note.read_text(encoding="utf-8") == run_id:
        raise Unavailable("not tried, as its host was down earlier in this run")
    try:
        return fetch(place, limits.timeout, limits.attempts)
    except HostDown:
        write_text(note, run_id)
        raise


def _places(file: File) -> list[str]:
    """The paths and URLs at which the file may be, in the order in which they are tried."""
    return [*_in_mirrors(file.file), *file.urls, *_in_package(file.carried)]


def _in_mirrors(name: str) -> list[str]:
    places = []
    for mirror in re.findall(MIRROR_PATTERN, os.environ.get("UNCOUPLED_MIRROR", "")):
        if is_url(mirror):
            places.append(f"{mirror.rstrip('/')}/{quote(name)}")
        elif mirror:
            folder = url2pathname(urlsplit(mirror).path) if mirror.startswith("file:") else mirror
            places.append(str(Path(folder, name).expanduser()))
    return places


def _in_package(path: str | None) -> list[str]:
    """Where a package has put a file, if it is installed. None of the package's code runs."""
    package, _, inner_path = (path or "").partition("/")
    spec = find_spec(package) if package else None
    if spec is None:
        return []
    return [str(Path(folder, inner_path)) for folder in spec.submodule_search_locations or ()]


def _original_in(served: bytes, file: File) -> bytes:
    """Recover the original file from what a place has served.

    That may be the file as it is, with Unix line ends, or inside a zip. If the original is itself
    a zip, it may be just the member that we read.
    """
    if served[:1024].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise Unavailable("it answered with a web page, not the file")
    with_windows_line_ends = served.replace(b"\n", b"\r\n")
    for candidate in (served, with_windows_line_ends, *_zip_members(served, file.file)):
        if _is_the_file(candidate, file):
            return candidate
    if file.member and sha256(served) == file.member_sha256:
        return _zipped(file.member, served)
    raise Unavailable("its content does not have the expected SHA-256")


def _is_the_file(content: bytes, file: File) -> bool:
    """Whether it has the file's checksum, or is a zip whose member has the member's checksum."""
    if file.sha256 is None or sha256(content) == file.sha256:
        return True
    if not file.member:
        return False
    members = _zip_members(content, PurePosixPath(file.member).name)
    return any(sha256(member) == file.member_sha256 for member in members)


def _zipped(name: str, content: bytes) -> bytes:
    """A zip with one member. It has no date, so its bytes are always the same."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def _zip_members(content: bytes, name: str) -> list[bytes]:
    """The members of this name, in any folder. There are none if the content is no sound zip."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return [
                archive.read(member)
                for member in archive.infolist()
                if PurePosixPath(member.filename).name == name and member.file_size <= MAX_BYTES
            ]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        return []
