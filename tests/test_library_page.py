"""The code on the library's pages runs, and gives what the pages say."""

import doctest
import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"

pytestmark = pytest.mark.filterwarnings("error")


def code_blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_examples_run_and_choose_a_penalty_that_keeps_the_scale():
    names = {}
    for example in code_blocks("library.md", "python"):
        exec(example, names)
    assert names["search"].best_estimator_.score(names["houses"], names["y"]) > 0.95


def test_the_worked_example_gives_the_numbers_that_it_shows():
    session = "\n".join(code_blocks("idea.md", "pycon"))
    example = doctest.DocTestParser().get_doctest(session, {}, "idea.md", None, 0)
    assert doctest.DocTestRunner(verbose=False).run(example, clear_globs=False).failed == 0

    names = example.globs
    model = names["model"]
    assert [2 * model.w2_, 2 * model.w1_] == pytest.approx([500, 1500])
    rents = dict(zip(names["flats"].index, names["rents"], strict=True))
    assert all(rents[winner] > rents[loser] for winner, loser in names["pairs"].to_numpy())
