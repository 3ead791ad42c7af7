"""data/raw, a cache of verified files. No rule lists them, since Snakemake deletes a rule's outputs."""

import hashlib
import logging
import os
import sys
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

from uncoupled.atomic import replacing
from uncoupled.experiments.common import Config
from uncoupled.experiments.datasets.fetch import Unavailable, fetch, zip_members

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


def obtain(dataset: Config, path: Path, *, timeout: float, attempts: int) -> None:
    """See that `path` holds the file: as it is, from the mirror, or from the dataset's addresses."""
    checksum = dataset.get("sha256")
    if is_intact(path, checksum):
        log.info("%s is already there.", path)
        return
    failures = [f"{path} had the wrong checksum, and is now {set_aside(path)}"] if path.exists() else []
    for place in _places(dataset, path.name):
        try:
            content = _verified(fetch(place, timeout, attempts), path.name, checksum)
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


def _places(dataset: Config, name: str) -> list[str]:
    addresses = dataset.get("urls", []) if "file" in dataset else [dataset["url"]]
    mirror = os.environ.get("UNCOUPLED_MIRROR", "")
    if not mirror:
        return addresses
    if mirror.startswith(("http://", "https://")):
        return [f"{mirror.rstrip('/')}/{quote(name)}", *addresses]
    folder = url2pathname(urlsplit(mirror).path) if mirror.startswith("file:") else mirror
    return [str(Path(folder, name)), *addresses]


def _verified(content: bytes, name: str, checksum: str | None) -> bytes:
    if content[:1024].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise Unavailable("it answered with a web page, not the file")
    for candidate in (content, *zip_members(content, name)):
        if checksum in (None, sha256(candidate)):
            return candidate
    raise Unavailable("its content does not have the expected SHA-256")
