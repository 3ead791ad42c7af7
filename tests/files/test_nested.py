"""Paths into JSON, against plain loops over the same records."""

import json
import random

import pandas as pd
import pytest

from uncoupled import read_comparisons
from uncoupled.files.errors import InputError

PATHS = {
    "left": "options[0].name",
    "right": "options[1].name",
    "outcome": "votes[].answer.side",
    "judge": "votes[].by",
}


def tasks(seed):
    rng = random.Random(seed)
    return [
        {
            "options": [{"name": name} for name in rng.sample(range(2**60, 2**60 + 4), 2)],
            "votes": [
                {"by": judge, "answer": {"side": rng.choice(["left", "right"])}}
                for judge in rng.sample(["Ana", "Ben", "Cy"], rng.randrange(4))
            ],
        }
        for _ in range(12)
    ]


WRITERS = {
    "JSON": lambda records, path: path.write_text(json.dumps(records)),
    "JSON Lines": lambda records, path: path.write_text("\n".join(map(json.dumps, records))),
    "keyed": lambda records, path: path.write_text(
        json.dumps({"people": [{"name": "Ana"}], "tasks": records})
    ),
    "CSV": lambda records, path: pd.DataFrame(records).map(json.dumps).to_csv(path, index=False),
    "pandas' CSV": lambda records, path: pd.DataFrame(records).to_csv(path, index=False),
    "Parquet": lambda records, path: pd.DataFrame(records).to_parquet(path),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", [*WRITERS, "DataFrame"])
def test_each_entry_of_a_list_is_a_row(tmp_path, seed, form):
    if form == "Parquet":
        pytest.importorskip("pyarrow")
    records = tasks(seed)
    if form == "DataFrame":
        source = pd.DataFrame(records)
    else:
        source = tmp_path / "tasks"
        WRITERS[form](records, source)
    prefix = "tasks[]." if form == "keyed" else ""
    paths = {flag: prefix + path for flag, path in PATHS.items()}

    expected = []
    for task in records:
        left, right = (str(option["name"]) for option in task["options"])
        for vote in task["votes"]:
            pair = [left, right] if vote["answer"]["side"] == "left" else [right, left]
            expected.append((pair, vote["by"]))
    found = read_comparisons(source, **paths)
    assert list(zip(found.ids[found.pairs].tolist(), found.judges, strict=True)) == expected


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        ({}, r"path into the JSON: 'options\[\].name', 'votes\[\].by'"),
        (PATHS | {"outcome": "votes[].side"}, r"no column 'votes\[\].side'.*'votes\[\].answer'"),
        (PATHS | {"left": "options.0.name"}, r"no column.*path into the JSON: 'options\[\].name'"),
        ({"order": "options[].name", "rank_one": "highest"}, r"'options\[0\].name', 'options\[1"),
        (PATHS | {"left": "options[].name"}, "separate lists"),
    ],
)
def test_a_wrong_path_is_told_the_right_ones(paths, message):
    records = [task for task in tasks(0) if task["votes"]]
    with pytest.raises(InputError, match=message):
        read_comparisons(pd.DataFrame(records), **paths)


def test_answers_to_several_questions_in_one_list_are_pointed_out(notes):
    answers = [{"about": "height", "side": "left"}, {"about": "age", "side": "right"}]
    frame = pd.DataFrame([{"left": "x", "right": "y", "answers": answers}])
    found = read_comparisons(frame, outcome="answers[].side", where="answers[].about=age")
    assert found.ids[found.pairs].tolist() == [["y", "x"]]
    assert not notes()
    read_comparisons(frame, outcome="answers[].side")
    assert "every 'answers[].about' are pooled ('height', 'age')" in notes()


def test_a_cell_of_broken_json_is_named():
    frame = pd.DataFrame({"left": "x", "right": "y", "answer": ['{"side": "left"}', '{"side": ']})
    with pytest.raises(InputError, match=r"row 1, column 'answer'.*is not JSON"):
        read_comparisons(frame, outcome="answer.side")
