"""The config: conversion, refusals, and the jobs planned from it."""

import pytest
from project import ROOT

from uncoupled.experiments import paper, plan
from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.manifest import check_method
from uncoupled.experiments.settings import load_settings
from uncoupled.experiments.sources import sources


def load(**given):
    return load_settings(ROOT, given, ["."])


def test_the_defaults_are_the_papers_protocol():
    assert paper.departures(load()) == []
    assert tuple(load()["datasets"]) == paper.DATASETS
    assert tuple(plan.methods_of(load(), "table1")) == paper.METHODS


def test_text_from_the_command_line_is_converted():
    method = {"import": "uncoupled.SVMRank", "params": {"alpha": "1e-3", "max_iter": "7"}}
    settings = load(
        require_all_data="true",
        seeds=["4", "2"],
        flip="0.1",
        only_datasets="mpg, housing",
        methods={2020: method},
    )
    assert (settings["require_all_data"], settings["seeds"], settings["flip"]) == (True, [4, 2], 0.1)
    assert list(settings["datasets"]) == ["housing", "mpg"]
    assert settings["methods"]["2020"]["params"] == {"alpha": 0.001, "max_iter": 7}
    assert settings["methods"]["2020"]["experiments"] == list(settings["experiments"])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"seedz": 3}, "'seedz'. Did you mean 'seeds'"),
        ({"synthetic": {"nosie": 1}}, "synthetic: 'nosie'.*'noise'"),
        ({"methods": {"RA": {"param": {}}}}, r"methods\.RA: 'param'"),
        ({"methods": {"new": {}}}, r"methods\.new.*'import'"),
        ({"methods": {"new": {"import": "rm -rf"}}}, r"methods\.new\.import"),
        ({"methods": {"RA": {"experiments": ["table3"]}}}, r"methods\.RA\.experiments: 'table3'"),
        ({"methods": {"=1+1": {"import": "a.b"}}}, r"'=1\+1' is not a name"),
        ({"methods": {"two\nlines": {"import": "a.b"}}}, "is not a name"),
        ({"theorems": {"lemma1": {"n_pair": 1}}}, r"theorems\.lemma1: 'n_pair'"),
        ({"theorems": {"lemma1": {"n_pairs": "many"}}}, r"theorems\.lemma1\.n_pairs"),
        ({"experiments": {"flips": {"vary": {"n_pairs": [1]}}}}, r"experiments\.flips\.vary"),
        ({"seeds": 0}, "seeds"),
        ({"seeds": [1, 1]}, "seeds"),
        ({"n_pairs": "many"}, "n_pairs"),
        ({"flip": 0.7}, "flip"),
        ({"flip": float("nan")}, "flip"),
        ({"only_datasets": ["hosing"]}, "Did you mean 'housing'"),
        ({"datasets": {"housing": {"drop": ["B"]}}}, r"datasets\.housing\.drop: a built-in"),
        ({"datasets": ["mpg"]}, "only_datasets"),
        ({"datasets": {"x": {"target": "y"}}}, r"datasets\.x: give either path or url"),
        ({"datasets": {"x": {"target": "y", "path": "nowhere.csv"}}}, r"datasets\.x\.path.*nowhere"),
    ],
)
def test_a_mistake_is_refused_by_name(given, message):
    with pytest.raises(WorkflowProblem, match=message):
        load(**given)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ({"import": "nowhere.Thing"}, r"x\.import: cannot load nowhere"),
        ({"import": "uncoupled.Nothing"}, r"x\.import: cannot load"),
        ({"import": "pathlib.Path"}, r"x\.import.*no fit"),
        ({"import": "sklearn.linear_model.Ridge"}, r"x\.supervised to true"),
        ({"import": "uncoupled.SVMRank", "supervised": True}, r"x\.supervised"),
        ({"import": "uncoupled.SVMRank", "params": {"alhpa": 1}}, r"x\.params.*alhpa"),
        ({"import": "uncoupled.SVMRank", "params": {"C": -1}}, r"x\.params: C"),
        ({"import": "uncoupled.TargetTransformation", "params": {"loss": "l2"}}, r"x\.params: loss"),
        ({"import": "sklearn.linear_model.Ridge", "supervised": True, "params": {"alpha": -1}}, r"x\.params"),
    ],
)
def test_a_wrong_method_is_refused_by_key(method, message):
    with pytest.raises(WorkflowProblem, match=message):
        check_method("methods.x", load(methods={"x": method})["methods"]["x"])


@pytest.mark.parametrize("n_seeds", [1, 7, 30, 1000])
@pytest.mark.parametrize("most", [1, 4, 50])
def test_blocks_are_bounded_and_hold_each_seed_once(n_seeds, most):
    settings = load(seeds=n_seeds, blocks={"seconds": 0.001, "max": most})
    blocks = [
        plan.seeds_in(block, settings["seeds"]) for block in plan.blocks_of(settings, "protocol", "CR", 500)
    ]
    assert len(blocks) == min(most, n_seeds)
    assert all(blocks)
    assert [seed for block in blocks for seed in block] == list(range(n_seeds))


def test_lists_on_the_command_line():
    settings = load(seeds="1,2", only_datasets=None, only_methods="CR")
    assert (settings["seeds"], len(settings["datasets"])) == ([1, 2], 9)
    assert plan.methods_of(settings, "table1") == ["CR"]


def test_a_users_method_depends_on_the_estimators_that_it_uses(tmp_path):
    (tmp_path / "mine.py").write_text("import numpy, uncoupled\nclass Mine(uncoupled.SVMRank): ...\n")
    names = {file.split("/")[-1] for file in sources("mine.Mine", (str(tmp_path),))}
    assert {"mine.py", "svm_rank.py"} <= names
    assert "risk_approximation.py" not in names


def test_names_that_differ_get_different_safe_paths():
    slugs = {plan.slug(name) for name in ["a b", "a-b", "a&b", "a/../b", "a'b", "数据", "данные"]}
    assert len(slugs) == 7
    assert all(slug.replace("-", "").isalnum() and slug.isascii() and slug[0] != "-" for slug in slugs)


def test_a_fit_depends_on_its_own_estimator_and_on_no_table():
    files = {name.split("uncoupled/")[-1] for name in sources("uncoupled.RiskApproximation")}
    assert {"estimators/risk_approximation.py", "estimators/whitening.py", "marginals/empirical.py"} <= files
    files |= set(sources("uncoupled.experiments.fit.run"))
    assert not [
        name for name in files if any(word in name for word in ("svm", "latent", "tables", "figures"))
    ]


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"seeds": 29}, "seeds"),
        ({"synthetic": {"seeds": 99}}, "fewer seeds"),
        ({"experiments": {"pairs": {"max_seeds": 1}}}, "experiments"),
        ({"only_datasets": ["mpg"]}, "housing"),
        ({"banner": "draft"}, "banner"),
        ({"methods": {"RA": {"params": {"lam": "released"}}}}, "methods.RA"),
        ({"methods": {"CR": {"experiments": []}}}, "methods.CR.experiments"),
        ({"replication_tolerance": 0.5}, "replication_tolerance"),
    ],
)
def test_only_a_complete_run_may_be_published(given, reason):
    assert paper.reasons_not_to_publish(load(), load()) == []
    assert reason in " ".join(paper.reasons_not_to_publish(load(**given), load()))
