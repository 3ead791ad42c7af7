import re
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from uncoupled.files import limits

DOCS = Path(__file__).parents[2] / "docs"


def test_help_has_an_example_and_every_command(run):
    code, text, _ = run("--help")
    assert code == 0
    assert all(word in text for word in ("estimate", "suggest", "replicate", "uncoupled example demo"))
    assert "uncoupled example demo" in run("estimate --help")[1]
    assert run("")[0] == 2


def test_help_does_not_wait_for_the_numerical_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "uncoupled", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "uncoupled.cli" in imports
    assert "numpy" not in imports


def test_replicate_gets_its_arguments_untouched(run, monkeypatch):
    calls = []
    stand_in = SimpleNamespace(replicate=lambda arguments: calls.append(arguments) or 7)
    monkeypatch.setitem(sys.modules, "uncoupled.cli.replicate", stand_in)
    assert run("replicate --help -- 'a b'")[0] == 7
    assert calls == [["--help", "--", "a b"]]


@pytest.mark.parametrize("folder", ["it's a $demo", "./-demo"])
def test_the_example_prints_a_command_that_works(run, folder):
    code, text, _ = run(f"example {shlex.quote(folder)}")
    assert code == 0
    assert "simulated" in text
    assert run(text.splitlines()[-1].replace("uncoupled", "", 1) + " --method CR-linear")[0] == 0
    estimates, truth = (pd.read_csv(Path(folder, name)) for name in ("estimates.csv", "truth.csv"))
    assert estimates.estimate.corr(truth.progression) > 0.9


def test_the_example_overwrites_nothing_but_itself(run):
    assert run("example demo")[0] == run("example demo")[0] == 0
    Path("demo/marginal.csv").write_text("mine")
    assert run("example demo")[0] == 1
    assert Path("demo/marginal.csv").read_text() == "mine"


def test_the_guides_commands_run(run):
    script = "".join(re.findall(r"```sh\n(.*?)```", (DOCS / "analysts.md").read_text("utf-8"), re.DOTALL))
    step = r"cat > (\S+) <<'END'\n(.*?)END\n|uncoupled ([^\n]*)\n"
    script = script.replace("\\\n", "")
    assert re.sub(step, "", script, flags=re.DOTALL).strip() == ""
    steps = re.findall(step, script, re.DOTALL)
    assert len(steps) > 4
    widths = []
    for name, content, command in steps:
        if name:
            Path(name).write_text(content)
        else:
            code, summary, error = run(command)
            assert code == 0, error
            if "round1.csv" in command:
                widths += map(float, re.findall(r"interval is ([\d.]+) wide", summary))
                assert ("closer than random ones" in summary) == ("after-two-rounds" in command)
    assert widths[1] < 0.85 * widths[0]


def test_the_docs_give_every_flag_and_limit(run):
    docs = "".join((DOCS / name).read_text("utf-8") for name in ("analysts.md", "file-formats.md"))
    helps = "".join(run(f"{command} --help")[1] for command in ("estimate", "suggest", "example"))
    flags = set(re.findall(r"--[a-z-]+", helps)) - {"--help"}
    assert flags <= set(re.findall(r"--[a-z-]+", docs))
    assert all(f"{value:,}" in docs for name, value in vars(limits).items() if name.isupper())
