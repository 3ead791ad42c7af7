"""The file of a saved model is written and opened here.

It is only ever parsed as JSON, so opening one runs no code, whoever made it.
"""

import json
from os import PathLike
from pathlib import Path
from typing import Any

from uncoupled import __version__
from uncoupled.atomic import write_text
from uncoupled.estimators.ranking.saved import FORMAT_NAME, format_1
from uncoupled.estimators.ranking.saved.contents import Contents
from uncoupled.estimators.ranking.saved.document import FieldError, Fields, to_json
from uncoupled.files import limits
from uncoupled.files.errors import InputError

_PICKLE_START = b"\x80"
_HOW_TO_MAKE = "Write one with uncoupled estimate --save-model, or with CalibratedRanking.save."
_HOW_TO_MEND = "Get another copy, or save the model again."


def write_model(contents: Contents, path: str | PathLike) -> None:
    """Write the file, whole or not at all."""
    document = {
        "format": FORMAT_NAME,
        "format_version": format_1.VERSION,
        "written_by": f"uncoupled {__version__}",
        **format_1.to_fields(contents),
    }
    write_text(Path(path).resolve(), to_json(document) + "\n")


def read_model(path: str | PathLike) -> Contents:
    """Open the file, or raise an `InputError` that names it and says what is wrong."""
    document = _parse(_read_bytes(path), path)
    if not isinstance(document, dict) or document.get("format") != FORMAT_NAME:
        raise InputError(f"{path} is JSON, but it is not a saved model. {_HOW_TO_MAKE}")
    fields = Fields(document)
    try:
        version = fields.number("format_version", low=1)
        if version > format_1.VERSION:
            raise InputError(
                f"{path} is a model in format {version:g}, but uncoupled {__version__} reads only"
                f" format {format_1.VERSION}. Install a newer version of uncoupled."
            )
        return format_1.from_fields(fields)
    except FieldError as error:
        raise InputError(f"{path} is a damaged model: {error}. {_HOW_TO_MEND}") from None


def _read_bytes(path: str | PathLike) -> bytes:
    try:
        size = Path(path).stat().st_size
        limits.check(size, limits.BYTES, str(path), "bytes", "No saved model is so large.")
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def _parse(data: bytes, path: str | PathLike) -> Any:
    if data.startswith(_PICKLE_START):
        raise InputError(
            f"{path} is a pickle, and not a saved model. It was not opened, because a pickle can"
            f" run code. {_HOW_TO_MAKE}"
        )
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        if FORMAT_NAME.encode() in data:
            raise InputError(
                f"{path} is a damaged model: it was cut short or changed, and is no longer JSON"
                f" ({error}). {_HOW_TO_MEND}"
            ) from None
        raise InputError(f"{path} is not a saved model, which is JSON. {_HOW_TO_MAKE}") from None
