"""`help()` is the reference: all that `uncoupled` exports is documented, and its examples run."""

import doctest
import inspect
import re
from importlib import metadata
from pathlib import Path

import pytest

import uncoupled

each_export = pytest.mark.parametrize("name", uncoupled.__all__)


def public_methods(cls):
    """Those that this package defines, as opposed to those that come from scikit-learn."""
    for name, member in inspect.getmembers(cls, inspect.isroutine):
        defined = inspect.getattr_static(cls, name)
        # scikit-learn generates these for metadata routing.
        is_generated = type(defined).__name__ == "RequestMethod"
        is_ours = (getattr(member, "__module__", None) or "").startswith("uncoupled")
        if is_ours and not is_generated and not name.startswith("_"):
            yield member


def section(documented, title):
    """The text under one heading of a NumPy docstring, or "" if there is no such heading."""
    parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(documented) or "", flags=re.MULTILINE)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    return sections.get(title, "")


def documented_parameters(documented):
    """The names in the Parameters section. Several may share an entry, as in `a, b : int`."""
    names = set()
    for line in section(documented, "Parameters").splitlines():
        if line and not line.startswith(" "):
            listed, _, _ = line.partition(" :")
            names.update(name.strip(" *") for name in listed.split(","))
    return names


def faults_of(documented):
    """What the docstring of a class, a method or a function lacks."""
    if not inspect.getdoc(documented):
        yield "has no docstring"
    signature = inspect.signature(documented)
    mismatched = documented_parameters(documented) ^ (set(signature.parameters) - {"self"})
    if mismatched:
        yield f"has a Parameters section that differs from its signature in {sorted(mismatched)}"
    if inspect.isclass(documented):
        if ">>>" not in section(documented, "Examples"):
            yield "has no example"
    elif signature.return_annotation not in (None, "None") and not section(documented, "Returns"):
        yield "has no Returns section"


@each_export
def test_every_parameter_and_result_is_documented(name):
    export = getattr(uncoupled, name)
    methods = public_methods(export) if inspect.isclass(export) else []
    faults = [
        f"{documented.__qualname__} {fault}"
        for documented in [export, *methods]
        for fault in faults_of(documented)
    ]
    assert not faults


@each_export
def test_the_examples_give_what_they_show(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # An example may write a file.
    runner = doctest.DocTestRunner(
        verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )
    for example in doctest.DocTestFinder().find(getattr(uncoupled, name), name):
        runner.run(example)
    assert runner.failures == 0


def test_the_version_is_the_same_everywhere():
    citation = (Path(__file__).parents[1] / "CITATION.cff").read_text(encoding="utf-8")
    assert uncoupled.__version__ == metadata.version("uncoupled")
    assert f"version: {uncoupled.__version__}" in citation.splitlines()
