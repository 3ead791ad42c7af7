"""A saved model gives its fit's predictions, holds nobody's answers, and is refused if damaged."""

import json
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from uncoupled import CalibratedRanking, EmpiricalMarginal, load_model

STORED = Path(__file__).parent / "format_1"
FIT = "estimate --items items.csv --comparisons pairs.csv --marginal sample.csv"
PREDICT = "predict --model model.json --items new.csv --out out.csv"
QUESTIONS = "--below 900 1100 --with-ranks --coverage 0.8"


def households(n, seed=0):
    """Items with every kind of feature, and their targets."""
    rng = np.random.default_rng(seed)
    items = pd.DataFrame(
        {
            "area": rng.normal(60, 15, n).round(4),
            "savings": rng.lognormal(8, 0.3, n).round(2),
            "roof": rng.choice(["tile", "tin", "thatch"], n),
            "visited": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=n), "D"),
        },
        index=pd.Index([f"household{seed}-{row}" for row in range(n)], name="id"),
    )
    y = 400 + 10 * items.area - 150 * (items.roof == "thatch") + rng.normal(0, 50, n)
    items.loc[items.index[1::10], "savings"] = np.nan
    return items, y.round(4)


def larger_first(y, seed=0):
    rng = np.random.default_rng(seed)
    first, second = rng.integers(len(y), size=(2, 5 * len(y)))
    first_wins = y.to_numpy()[first] - y.to_numpy()[second] > rng.normal(0, 50, len(first))
    return np.where(first_wins, [first, second], [second, first]).T


def write_study(n=200):
    """Write a study that has a wild cell, a rare category, free text and known values."""
    items, y = households(n)
    items.loc[items.index[0], "area"] = 123456.0
    items.loc[items.index[2:6], "roof"] = "marble"
    items["remark"] = [f"widow number {row // 2}" for row in range(n)]
    items.to_csv("items.csv")
    pairs = pd.DataFrame(items.index.to_numpy()[larger_first(y)], columns=["winner", "loser"])
    pairs["judge"] = np.resize(["Anneliese", "Benedikt"], len(pairs))
    pairs.to_csv("pairs.csv", index=False)
    y.sort_values().rename("y").to_csv("sample.csv", index=False)
    y[10:30].rename("value").to_csv("known.csv")
    new_items, _ = households(30, seed=1)
    new_items.loc[new_items.index[0], "area"] = 500.0
    new_items.to_csv("new.csv")
    return items, y, new_items


def read(path="out.csv"):
    return pd.read_csv(path, index_col="id")


@pytest.fixture
def stored(run):
    """The stored model and its items, in the working folder."""
    for name in ("model.json", "new.csv"):
        Path(name).write_bytes((STORED / name).read_bytes())


def test_a_stored_file_of_format_1_gives_its_stored_predictions(run, stored):
    """Never write these files again: users' files must open in every later release."""
    expected = read(STORED / "expected.csv")
    assert run(f"{PREDICT} --below 1000").code == 0
    pd.testing.assert_frame_equal(read().iloc[:, :3], expected.iloc[:, :3], rtol=1e-6)
    assert_allclose(read().p_below, expected.p_below, atol=0.08)  # The draws may be other ones.


@pytest.mark.parametrize(
    "fit", [FIT, f"{FIT} --known known.csv", FIT.replace("--marginal sample", "--known known")]
)
def test_the_command_predicts_what_its_fit_did(run, fit):
    _, _, new_items = write_study()
    summary = run(f"{fit} --save-model model.json --predict new.csv {QUESTIONS} --out fit.csv").out
    assert "CR-linear" in summary
    assert run(f"{PREDICT} {QUESTIONS}").code == 0
    pd.testing.assert_frame_equal(read(), read("fit.csv"), rtol=1e-9)

    with pytest.warns(UserWarning, match="'area'.* far outside"):
        from_python = load_model("model.json").predict(new_items.iloc[:, ::-1])
    assert_allclose(from_python, read().estimate, rtol=1e-9)


@pytest.mark.parametrize("kind", ["sample", "census", "figures", "two values", "none"])
def test_python_predicts_what_its_fit_did(run, kind):
    items, y = households(150)
    X = pd.get_dummies(items[["area", "roof"]])
    marginal = {
        "sample": y.to_numpy(),
        "census": EmpiricalMarginal(y, census=True),
        "figures": "p10=750,p50=950,p90=1150",
        "two values": (y > 950).to_numpy(float),
        "none": None,
    }[kind]
    fit = CalibratedRanking(regressor="linear")
    fit.fit(X, comparisons=larger_first(y), marginal=marginal).save("model.json")
    model = load_model(Path("model.json"))
    assert list(model.feature_names_in_) == list(X.columns)
    assert_allclose(model.predict(X), fit.predict(X), atol=1e-9)
    assert_allclose(model.predict_interval(X, 0.5), fit.predict_interval(X, 0.5), atol=1e-9)
    assert_allclose(model.sample_y(X, 5, random_state=1), fit.sample_y(X, 5, 1), rtol=1e-6)

    X.to_csv("new.csv")
    assert run(PREDICT).code == 0
    assert_allclose(read().estimate, fit.predict(X), atol=1e-6)


def test_a_model_of_an_array_takes_arrays_and_needs_every_cell(run):
    items, y = households(100)
    X = items[["area"]].to_numpy()
    fit = CalibratedRanking(regressor="linear").fit(X, comparisons=larger_first(y), marginal=y)
    fit.save("model.json")
    model = load_model("model.json")
    assert_allclose(model.predict(X.tolist()), fit.predict(X))
    with pytest.raises(ValueError, match=r"row 1, column 'x0'.*Fill it in"):
        model.predict([[50], [np.nan]])
    with pytest.raises(ValueError, match=r"shape \(1, 2\)"):
        model.predict([[50, 1]])


def test_a_row_of_empty_cells_keeps_its_place(stored):
    items = read("new.csv")[1:4]
    items.iloc[1] = None
    with pytest.warns(UserWarning) as caught:
        predictions = load_model("model.json").predict(items)
    messages = " ".join(str(warning.message) for warning in caught)
    assert "'area': the median was put in 1 empty cell, first at row 1" in messages
    assert "'roof': the model does not know" in messages
    assert_allclose(predictions[::2], read(STORED / "expected.csv").estimate[1:4:2], rtol=1e-6)


@pytest.mark.parametrize("sample", [[1, 2, 3], [0] * 99 + [123456.78], [1234.56] + [5000] * 99])
def test_a_sample_that_would_give_a_value_away_is_not_saved(sample, tmp_path):
    X = np.arange(20.0)[:, None]
    pairs = [(i, j) for i in range(20) for j in range(i)]
    model = CalibratedRanking(regressor="linear").fit(X, comparisons=pairs, marginal=sample)
    with pytest.raises(ValueError, match="give them away"):
        model.save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


def test_the_command_refuses_such_a_sample_and_writes_nothing(run):
    Path("items.csv").write_text("id,x\n" + "".join(f"i{k},{k}\n" for k in range(20)))
    Path("pairs.csv").write_text("winner,loser\n" + "".join(f"i{k + 2},i{k}\n" for k in range(18)))
    Path("sample.csv").write_text("value\n1\n2\n3\n")
    files = "--items items.csv --comparisons pairs.csv --marginal sample.csv"
    code, _, error = run(f"estimate {files} --save-model tiny.json --out tiny.csv")
    assert code == 1
    assert "tiny.json" in error
    assert not list(Path().glob("tiny.*"))


def test_the_file_holds_nobodys_name_or_value_and_does_not_grow(run):
    sizes = []
    for n in (1600, 400):
        items, y, _ = write_study(n)
        before = set(Path().iterdir())
        assert run(f"{FIT} --known known.csv --save-model model.json").code == 0
        assert set(Path().iterdir()) - before <= {Path("model.json")}
        text = Path("model.json").read_text("utf-8")
        assert not re.search("household|anneliese|benedikt|marble|widow", text, re.IGNORECASE)
        numbers = {float(number) for number in re.findall(r"\d+\.\d+(?:e-?\d+)?", text)}
        values = {*y, *items.area, *items.savings.dropna()}
        assert all(value.is_integer() for value in numbers & values)
        sizes.append(len(text))
    large_study, small_study = sizes
    assert large_study < 1.05 * small_study


def test_the_reasons_are_the_features_that_move_an_item_most(run, stored):
    Path("new.csv").write_text(
        "id,area,savings,roof,visited\n"
        "large,90,3000,tin,2024-06-01\n"
        "thatched,60,3000,Thatch,2024-06-01\n"
        "average,60,3000,tin,2024-06-01\n"
    )
    assert run(f"{PREDICT} --reasons").code == run(f"{PREDICT} --reasons").code == 0
    out = read()
    assert list(out.reason_1[:2]) == ["area: 90", "roof: Thatch"]
    gain = out.estimate["large"] - out.estimate["average"]
    assert out.effect_1["large"] == pytest.approx(gain, rel=0.05)
    assert out.effect_1["thatched"] == pytest.approx(-100, abs=25)
    assert (out.filter(like="effect").abs().diff(axis=1).iloc[:, 1:] <= 0).all(axis=None)
    from_python = load_model("model.json").reasons(read("new.csv"))
    pd.testing.assert_frame_equal(from_python, out.iloc[:, 3:], check_dtype=False)


def test_only_a_linear_fit_with_features_is_saved(run):
    items, y, _ = write_study(60)
    code, _, error = run(f"{FIT} --method CR --save-model model.json")
    assert code == 1
    X = items[["area"]].clip(upper=100)
    with pytest.raises(ValueError, match="regressor='linear'"):
        CalibratedRanking().fit(X, comparisons=larger_first(y)).save("model.json")
    with pytest.raises(ValueError, match="to_frame"):
        CalibratedRanking().fit(None, comparisons=larger_first(y)).save("model.json")
    assert not Path("model.json").exists()
    offered_command = error.splitlines()[-1].strip().removeprefix("uncoupled ")
    assert run(offered_command).code == 0


def test_a_model_replaces_only_a_model(run):
    write_study(60)
    Path("notes.json").write_text('{"mine": 1}')
    assert "not a saved model" in run(f"{FIT} --save-model notes.json").err
    assert run(f"{FIT} --save-model model.json").code == 0
    assert run(f"{FIT} --save-model model.json").code == 0


@pytest.mark.parametrize(
    ("items", "flags", "message"),
    [
        ("id,area\na,1\n", "", "no column 'savings'"),
        ("area,savings,roof,visited\n60,1,tin,2024-06-01\n", "", "column of ids"),
        ("id,area,savings,roof,visited\na,big,1,tin,2024-06-01\n", "", "line 2, column 'area'"),
        (None, "--out model.json", "would overwrite"),
        (None, "--model absent.json", "absent.json cannot be read"),
        (None, "--by roof", "--by needs --groups-out"),
        (None, "--below 0 --coverage 0.999", "0.99 or less"),
    ],
)
def test_a_refusal_to_predict_changes_no_file(run, stored, items, flags, message):
    if items:
        Path("new.csv").write_text(items)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    code, _, error = run(f"{PREDICT} {flags}")
    assert code == 1
    assert message in error
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


class Trap:
    def __reduce__(self):
        return Path("sprung").touch, ()


GOOD = (STORED / "model.json").read_bytes()
FOREIGN = {
    "cut short": (GOOD[: len(GOOD) // 2], "damaged model"),
    "empty": (b"", "not a saved model"),
    "a table": (b"id,x\n1,2\n", "not a saved model"),
    "not text": (bytes(range(256)), "not a saved model"),
    "other JSON": (b'{"weights": [1, 2]}', "not a saved model"),
    "a list": (b"[]", "not a saved model"),
    "deep": (b"[" * 100_000, "not a saved model"),
    "a pickle": (pickle.dumps(Trap()), "is a pickle"),
    "an old pickle": (pickle.dumps(Trap(), protocol=0), "not a saved model"),
    "newer": (GOOD.replace(b'"format_version": 1', b'"format_version": 2'), "format 2.*newer"),
}


@pytest.mark.parametrize("kind", FOREIGN)
def test_a_foreign_file_is_refused_by_name(run, stored, kind):
    content, message = FOREIGN[kind]
    Path("model.json").write_bytes(content)
    code, _, error = run(PREDICT)
    assert code == 1
    assert re.search(rf"model\.json is.*{message.removeprefix('is ')}", error)
    assert not Path("sprung").exists()


def places(value, path=()):
    """The path of every field, and of the first entry of every list."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value))[:1]:
            yield (*path, key)
            yield from places(value[key], (*path, key))


@pytest.mark.parametrize("damage", ["deleted", float("nan"), float("inf"), {}, [[["deep"]]]])
def test_damage_to_any_field_is_refused_by_name(run, damage):
    all_places = [path for path in places(json.loads(GOOD)) if path != ("written_by",)]
    for *parents, key in all_places:
        document = parent = json.loads(GOOD)
        for step in parents:
            parent = parent[step]
        if damage != "deleted":
            parent[key] = damage
        elif parents == ["calibration", "knots"]:
            continue  # Any number of knots is a model.
        else:
            del parent[key]
        Path("model.json").write_text(json.dumps(document))
        with pytest.raises(ValueError, match=r"^model\.json is (a damaged|JSON, but)"):
            load_model("model.json")


@pytest.mark.parametrize(
    ("section", "key", "value"),
    [
        ("trend", "residual_variance", -1),
        ("validity", "mean", 1.5),
        ("calibration", "knots", [2, 1, 3]),
        ("marginal", "n_items", 0),
        ("marginal", "shifts", []),
    ],
)
def test_an_impossible_value_is_refused_with_its_place(run, section, key, value):
    document = json.loads(GOOD)
    document[section][key] = value
    Path("model.json").write_text(json.dumps(document))
    with pytest.raises(ValueError, match=rf"damaged model: {section}\.\w+ must be"):
        load_model("model.json")


def test_a_model_may_have_no_error_in_its_trend_as_those_of_large_studies_do(run, stored):
    Path("model.json").write_text(json.dumps(json.loads(GOOD) | {"trend_error": None}))
    assert run(f"{PREDICT} --reasons").code == 0
    assert_allclose(read().estimate, read(STORED / "expected.csv").estimate, rtol=0.01)


def test_the_docs_name_every_field():
    page = (Path(__file__).parents[2] / "docs/saved-models.md").read_text("utf-8")
    keys = {path[-1] for path in places(json.loads(GOOD))} - {0}
    assert not {key for key in keys if f"`{key}`" not in page}
