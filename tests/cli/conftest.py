import shlex
from typing import NamedTuple

import pytest

from uncoupled.cli import main


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """A function that runs a command line in an empty folder, and gives its `Result`."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        code = main(shlex.split(line))
        return Result(code, *capsys.readouterr())

    return run
