"""No output destroys other work, exposes a private file, or leaves a part of itself behind."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from uncoupled.atomic import replacing, write_text

ESTIMATE = "estimate --comparisons pairs.csv"


@pytest.fixture
def pairs(run):
    Path("pairs.csv").write_text("winner,loser,judge\n" + "a,b,Ana\nb,c,Ben\na,c,Ben\n" * 3)


@pytest.mark.parametrize(
    ("flag", "name", "content"),
    [
        ("--out", "round2.csv", b"left,right,winner\na,b,a\n"),
        ("--out", "blank.csv", b"left,right,winner\na,b,\n"),
        ("--out", "annotated.csv", b"id,estimate,lower,upper,remark\na,1,0,2,visit\n"),
        ("--out", "wide.csv", "id,estimate\n".encode("utf-16")),
        ("--judges-out", "estimates.csv", b"id,estimate\na,1\n"),
        ("--judges-out", "roster.csv", b"judge,comparisons\nAna,30\n"),
        ("--plot", "photo.png", b"\x89PNG\r\n\x1a\n"),
    ],
)
def test_a_file_of_another_kind_is_kept(run, pairs, flag, name, content):
    Path(name).write_bytes(content)
    code, _, error = run(f"{ESTIMATE} --out out.csv {flag} {name}")
    assert code == 1
    assert f"{name} exists and is not a" in error
    assert Path(name).read_bytes() == content
    assert not Path("out.csv").exists()


@pytest.mark.slow
@pytest.mark.parametrize("plot", ["plot.pdf", "plot.png", "plot.svg"])
def test_earlier_outputs_are_replaced_and_keep_their_permissions(run, pairs, plot):
    line = f"{ESTIMATE} --out out.tsv --judges-out judges.csv"
    Path("pairs.csv").write_text(Path("pairs.csv").read_text().replace("Ana", "'Ana; Jr'"))
    modes = {Path("out.tsv"): 0o600, Path("judges.csv"): 0o664, Path(plot): 0o640}
    for path, mode in modes.items():
        path.touch()
        path.chmod(mode)
    assert run(f"{line} --plot {plot}").code == 0
    # The outputs are checked first, so this error shows that all three may be replaced.
    assert "absent.csv cannot be read" in run(f"{line} --plot {plot} --known absent.csv").err
    before = Path("out.tsv").read_text()
    assert run(f"{line} --coverage 0.5").code == 0
    assert Path("out.tsv").read_text() != before
    assert {path: path.stat().st_mode & 0o777 for path in modes} == modes


def test_a_private_file_is_private_while_it_is_written_and_gets_a_new_date(tmp_path):
    path = tmp_path / "incomes.csv"
    path.touch(0o600)
    os.utime(path, (0, 0))
    with replacing(path) as scratch:
        scratch.write_text("new")
        assert scratch.stat().st_mode & 0o777 == 0o600
    assert path.stat().st_mode & 0o777 == 0o600
    assert path.stat().st_mtime > 0
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


def test_a_thread_can_write(tmp_path):
    with ThreadPoolExecutor() as pool:
        pool.submit(write_text, tmp_path / "out", "new").result()
    assert (tmp_path / "out").read_text() == "new"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_partial_file(tmp_path, number):
    path = tmp_path / "out.csv"
    path.write_text("old")
    script = f"""
import signal
from uncoupled.atomic import replacing
signal.signal({number}, signal.SIG_DFL)
with replacing({str(path)!r}) as outer, replacing(outer) as inner:
    inner.write_text("half")
    signal.raise_signal({number})
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 128 + number
    assert {file: file.read_text() for file in tmp_path.iterdir()} == {path: "old"}
