"""data/raw, a cache of verified files. No rule lists them, since Snakemake deletes a rule's outputs."""

import hashlib
import io
import logging
import os
import sys
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

from uncoupled.atomic import replacing
from uncoupled.experiments.common import Config
from uncoupled.experiments.datasets.fetch import MAX_BYTES, Unavailable, fetch, is_url, may_fetch

RAW_DIR = Path("data/raw")

log = logging.getLogger(__name__)


def raw_path(dataset: Config) -> Path | None:
    """Where the dataset's file is kept; None if only a package has it."""
    if "path" in dataset:
        return Path(dataset["path"])
    if "url" in dataset:
        suffix = PurePosixPath(urlsplit(dataset["url"]).path).suffix
        return RAW_DIR / f"{sha256(dataset['url'].encode())[:12]}{suffix if suffix[1:].isalnum() else '.csv'}"
    return RAW_DIR / dataset["file"] if "file" in dataset else None


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def is_intact(path: Path, checksum: str | None) -> bool:
    return path.is_file() and checksum in (None, sha256(path.read_bytes()))


def can_obtain(dataset: Config) -> bool:
    """Whether the dataset's file is there, or `obtain` has a place to try. Nothing is written or sent."""
    path = raw_path(dataset)
    if path is None:
        return False
    return path.is_file() or ("path" not in dataset and any(map(may_fetch, _places(dataset, path))))


def obtain(dataset: Config, path: Path, *, timeout: float, attempts: int) -> None:
    """See that `path` holds the file: as it is, from the mirror, or from the dataset's addresses."""
    if path.is_file() and _is_the_file(path.read_bytes(), dataset):
        log.info("%s is already there.", path)
        return
    failures = [f"{path} had the wrong checksum, and is now {set_aside(path)}"] if path.exists() else []
    for place in _places(dataset, path):
        try:
            content = _verified(fetch(place, timeout, attempts), path.name, dataset)
        except Unavailable as reason:
            failures.append(f"{place}: {reason}")
            log.info(failures[-1])
            continue
        with replacing(path) as scratch:
            scratch.write_bytes(content)
        log.info("Fetched %s from %s.", path, place)
        return
    raise Unavailable("; ".join(failures))


def set_aside(path: Path) -> Path:
    aside = path.rename(path.with_name(f"{path.name}.damaged-{sha256(path.read_bytes())[:8]}"))
    notice = f"{path} is damaged or is another file. It was set aside as {aside}."
    log.info(notice)
    print(notice, file=sys.stderr)
    return aside


def _places(dataset: Config, path: Path) -> list[str]:
    addresses = dataset.get("urls", []) if "file" in dataset else [dataset["url"]]
    mirror = os.environ.get("UNCOUPLED_MIRROR", "")
    if not mirror:
        return addresses
    if is_url(mirror):
        return [f"{mirror.rstrip('/')}/{quote(path.name)}", *addresses]
    folder = url2pathname(urlsplit(mirror).path) if mirror.startswith("file:") else mirror
    return [str(Path(folder, path.name).expanduser()), *addresses]


def _verified(content: bytes, name: str, dataset: Config) -> bytes:
    """The file, from a place that may serve it as it is, inside a zip, or as the one member that we read."""
    if content[:1024].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise Unavailable("it answered with a web page, not the file")
    for candidate in (content, *_zip_members(content, name).values()):
        if _is_the_file(candidate, dataset):
            return candidate
    layout = dataset.get("layout", {})
    if sha256(content) == layout.get("member_sha256"):
        return _zipped(content, layout["member"])
    raise Unavailable("its content does not have the expected SHA-256")


def _is_the_file(content: bytes, dataset: Config) -> bool:
    """By its own checksum or, of a zip, by that of the member that we read."""
    if dataset.get("sha256") in (None, sha256(content)):
        return True
    layout = dataset.get("layout", {})
    if "member_sha256" not in layout:
        return False
    member = _zip_members(content, PurePosixPath(layout["member"]).name).get(layout["member"], b"")
    return sha256(member) == layout["member_sha256"]


def _zip_members(content: bytes, name: str) -> dict[str, bytes]:
    """The members called `name`, by their paths, if the content is a zip."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [info for info in archive.infolist() if PurePosixPath(info.filename).name == name]
            return {info.filename: archive.read(info) for info in members if info.file_size <= MAX_BYTES}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        return {}


def _zipped(content: bytes, member: str) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo(member), content)  # With no date, so always the same bytes.
    return buffer.getvalue()
