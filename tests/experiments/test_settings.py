"""The config: conversion, refusals, and the jobs planned from it."""

import pytest
from project import ROOT

from uncoupled.experiments import paper
from uncoupled.experiments.common import WorkflowProblem, resolve
from uncoupled.experiments.config.checks import check, check_method
from uncoupled.experiments.config.design import conditions_of
from uncoupled.experiments.config.plan import Plan, seeds_in, slugs
from uncoupled.experiments.config.settings import load_settings
from uncoupled.experiments.config.sources import sources
from uncoupled.experiments.report.catalog import Catalog


def load(**given):
    return load_settings(ROOT, given, ["."])


def test_the_defaults_are_the_papers_protocol():
    assert paper.departures(load()) == []
    assert tuple(load()["datasets"]) == paper.DATASETS
    assert tuple(load()["experiments"]["table1"]["methods"]) == paper.METHODS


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
    assert all(("2020" in e["methods"]) != ("study" in e) for e in settings["experiments"].values())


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
        ({"experiments": {"flips": {"vary": {"n_pair": [1]}}}}, r"experiments\.flips\.vary.*'n_pairs'"),
        ({"experiments": {"x": {"methods": ["RA"], "vary": {"alpha": [1]}}}}, r"x\.vary.*params\.NAME"),
        ({"experiments": {"x": {"methods": ["RA"], "vary": {"blur": [-1]}}}}, r"x\.vary\.blur"),
        ({"experiments": {"x": {"methods": ["RAA"]}}}, r"x\.methods: 'RAA'"),
        ({"experiments": {"x": {"methods": ["RA"], "vary": {"window": [0.1]}}}}, "unless pairing is close"),
        ({"experiments": {"x": {}}}, r"x\.methods: name at least one"),
        ({"experiments": {"Table1": {"methods": ["RA"]}}}, "has that name"),
        ({"experiments": {"fit": {"methods": ["RA"]}}}, "has that name"),
        ({"experiments": {"my sweep": {"methods": ["RA"]}}}, "'my sweep' is not a name"),
        ({"experiments": {"replay": {"vary": {"flip": [0.1]}}}}, "a study"),
        ({"experiments": {"replication": {"vary": {"flip": [0, 0.1]}}}}, "a single setting"),
        ({"experiments": {"robustness": {"settings": {"coverage": 0.5}}}}, r"robustness\.settings: a study"),
        ({"experiments": {"adaptive": {"params": {"budget": [9]}}}}, "Did you mean 'budgets'"),
        ({"experiments": {"x": {"study": "uncoupled.experiments.studies.adaptive"}}}, "only as adaptive"),
        ({"methods": {"CR": {"experiments": ["replay"]}}}, r"replay\.methods: 'CR'"),
        ({"experiments": {"x": {"methods": ["RA"], "figure": "table1_seeds"}}}, r"x\.figure.*has that name"),
        ({"experiments": {"x": {"methods": ["RA"], "figure": "lemma1"}}}, r"x\.figure.*has that name"),
        ({"experiments": {"x": {"methods": ["RA"], "metrics": ["rmse"]}}}, r"x\.metrics: 'rmse'"),
        (
            {"experiments": {"x": {"methods": ["RA"], "settings": {"groups": 3}}}},
            r"settings\.groups: it has no",
        ),
        ({"window": 0.3}, "key window: it has no effect unless pairing is close"),
        ({"pairing": "close", "per_item": 2}, "key pairing: it has no effect while per_item"),
        ({"blur": 1, "judge": {"import": "a.b"}}, "key blur: it has no effect while judge"),
        ({"ranks": {"reference": "SVMRank"}}, "SVMRank has no part in beyond"),
        ({"metrics": ["rmse"]}, "'rmse' is not mse, mae"),
        ({"metrics": ["mine.mse"]}, "already called 'mse'"),
        ({"judge": "blurred"}, "set by flip, blur"),
        ({"ranks": {"reference": "Catboost"}}, r"ranks\.reference"),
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
    blocks = [seeds_in(block, settings["seeds"]) for block in Plan(settings).blocks("protocol", "mpg", "CR")]
    assert len(blocks) == min(most, n_seeds)
    assert all(blocks)
    assert [seed for block in blocks for seed in block] == list(range(n_seeds))


def test_lists_on_the_command_line():
    settings = load(seeds="1,2", only_datasets=None, only_methods="CR")
    assert (settings["seeds"], len(settings["datasets"])) == ([1, 2], 9)
    assert settings["experiments"]["table1"]["methods"] == ["CR"]


def test_a_users_method_depends_on_the_estimators_that_it_uses(tmp_path):
    (tmp_path / "mine.py").write_text("import numpy, uncoupled\nclass Mine(uncoupled.SVMRank): ...\n")
    names = {file.name for file in sources("mine.Mine", (str(tmp_path),))}
    assert {"mine.py", "svm_rank.py"} <= names
    assert "risk_approximation.py" not in names


def test_names_that_differ_get_different_safe_paths_on_any_disk():
    paths = slugs(["a b", "a-b", "a&b", "a/../b", "a'b", "数据", "данные", "Ra", "RA", "ra"])
    assert len(set(map(str.lower, paths))) == 10
    assert all(slug.replace("-", "").isalnum() and slug.isascii() and slug[0] != "-" for slug in paths)


def test_a_fit_depends_on_its_own_estimator_and_on_no_table():
    files = {str(name).split("uncoupled/")[-1] for name in sources("uncoupled.RiskApproximation")}
    assert {"estimators/risk_approximation.py", "estimators/whitening.py", "marginals/empirical.py"} <= files
    files |= {str(name).split("uncoupled/")[-1] for name in sources("uncoupled.experiments.protocol.fit.fit")}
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
        ({"methods": {"CR": {"experiments": []}}}, "experiments.beyond"),
        ({"replication_tolerance": 0.5}, "replication_tolerance"),
    ],
)
def test_only_a_complete_run_may_be_published(given, reason):
    assert paper.reasons_not_to_publish(load(), load()) == []
    assert reason in " ".join(paper.reasons_not_to_publish(load(**given), load()))


def fits(experiment="table1", **given):
    return {file for files in Plan(load(**given)).fits(experiment).values() for file in files}


def test_an_experiments_methods_and_a_methods_experiments_combine():
    methods = {"A": {"import": "a.b", "experiments": ["sweep"]}, "B": {"import": "a.b"}}
    settings = load(methods=methods, experiments={"sweep": {"methods": ["TT"]}, "open": {}})
    assert [settings["experiments"][name]["methods"] for name in ("sweep", "open")] == [["TT", "A"], ["B"]]
    scope = Catalog(settings).scope(full=False)
    assert "sweep" in scope["tables"] and "sweep" in scope["figures"] and "beyond" not in scope["tables"]


@pytest.mark.parametrize(
    "given",
    [
        {"metrics": ["mae", "r2", "spearman"]},
        {"methods": {"Mine": {"import": "uncoupled.SVMRank"}}},
        {"datasets": {"mine": {"path": str(ROOT / "LICENSE"), "target": "y"}}},
        {"experiments": {"mine": {"methods": ["RA", "CR"]}}},
        {"datasets": {"mpg": {"credit": "reworded"}}, "significance": 0.01, "banner": "draft"},
    ],
)
def test_these_rerun_no_fit(given):
    assert fits() <= fits(**given)


@pytest.mark.parametrize(
    "given",
    [
        *({key: 0.3} for key in ("test_share", "flip", "blur", "tie_gap", "shared_error", "coverage")),
        {"seeds": list(range(1, 31))},
        {"bandwidths": {"low": 1}},
        {"methods": {"TT": {"marginal": "sample"}}},
        {"metrics": ["sklearn.metrics.max_error"]},
    ],
)
def test_these_rerun_every_fit(given):
    assert not fits() & fits(**given)


def test_a_parameter_that_no_method_has_is_refused():
    check(load(experiments={"x": {"methods": ["LR", "RA"], "vary": {"params.alpha": [0, 1]}}}))
    with pytest.raises(WorkflowProblem, match=r"params\.alhpa: none of LR, RA"):
        check(load(experiments={"x": {"methods": ["LR", "RA"], "vary": {"params.alhpa": [0, 1]}}}))
    with pytest.raises(WorkflowProblem, match=r"x\.vary, for RA.*alpha"):
        check(load(experiments={"x": {"methods": ["RA"], "vary": {"params.alpha": [-1]}}}))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"experiments": {"x": {"methods": ["RA"], "table": "nowhere.table"}}}, "x: cannot load nowhere"),
        ({"experiments": {"x": {"methods": ["RA"], "study": "nowhere"}}}, "x: cannot load nowhere"),
        ({"metrics": [{"import": "sklearn.metrics.max_error", "params": {"p": 1}}]}, r"metrics\.params.*'p'"),
    ],
)
def test_a_users_function_is_tried_before_any_fit(given, message):
    with pytest.raises(WorkflowProblem, match=message):
        check(load(**given))


def test_a_key_that_matters_in_some_condition_is_accepted():
    sweep = {"methods": ["RA"], "vary": {"pairing": ["random", "close"]}}
    assert load(window=0.3, experiments={"x": sweep})["window"] == 0.3
    assert load(experiments={"x": sweep | {"settings": {"window": 0.3}}})["window"] == 0.1


def test_rounds_for_the_whole_run_leave_the_curves_their_numbers_of_pairs():
    settings = load(per_item=4, pairing="rounds")
    assert conditions_of(settings, "table1")["protocol"]["per_item"] == 4
    condition = conditions_of(settings, "pairs")["n_pairs=20"]
    assert (condition["pairing"], condition["per_item"]) == ("rounds", None)


def test_a_changed_table1_cannot_judge_the_paper():
    settings = load(experiments={"table1": {"settings": {"blur": 1}}, "replay": {"max_seeds": 2}})
    assert paper.departures(settings) == ["experiments.replay.max_seeds", "experiments.table1.settings"]


def test_the_built_in_methods_pass_the_check():
    for label, method in load()["methods"].items():
        check_method(label, method)


def test_a_dataset_that_the_workflow_would_overwrite_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data/processed").mkdir(parents=True)
    (tmp_path / "data/processed/mine.csv").touch()
    with pytest.raises(WorkflowProblem, match="would overwrite"):
        load(datasets={"mine": {"path": "data/processed/mine.csv", "target": "y"}})


@pytest.mark.parametrize(
    "path", ["baselines.LogisticRanking", "variants.UpperRankMarginal", "variants.ArgsortSVMRank"]
)
def test_the_first_releases_import_paths_work(path):
    assert resolve(f"uncoupled.experiments.{path}").__name__ == path.split(".")[1]


def test_a_method_under_its_earlier_import_path_is_unchanged():
    settings = load(methods={"Logistic": {"import": "uncoupled.experiments.baselines.LogisticRanking"}})
    assert paper.departures(settings) == []
