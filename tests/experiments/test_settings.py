"""The config: conversion, refusals, and the jobs planned from it."""

import pytest
from project import ROOT
from steps import USUAL, load

from uncoupled.experiments import paper
from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.manifest import check_method, check_user_code
from uncoupled.experiments.plan import Plan, slugs
from uncoupled.experiments.settings.consistency import departures, reasons_not_to_publish
from uncoupled.experiments.settings.model import MEASURE, Settings


def test_the_defaults_are_the_papers_protocol():
    assert (USUAL.seeds, USUAL.n_pairs, USUAL.test_share) == (list(range(paper.N_SEEDS)), 5000, 0.2)
    assert (USUAL.pairing, USUAL.flip, USUAL.n_known) == ("random", 0, 0)
    assert len(USUAL.synthetic.seeds) == 100
    assert tuple(USUAL.datasets_of("table1")) == paper.DATASETS
    assert tuple(USUAL.experiments["table1"].methods) == paper.METHODS


def test_text_from_the_command_line_is_converted():
    method = {"import": "uncoupled.SVMRank", "params": {"alpha": "1e-3", "max_iter": "7"}}
    texts = {
        "require_all_data": "true",
        "flip": "0.1",
        "only_datasets": "mpg, housing",
        "per_item": "null",
    }
    sweep = {"vary": {"blur": ["0", "0.5"], "pairing": "close"}, "figure": "false"}
    settings = load(seeds=["4", "2"], methods={2020: method}, experiments={"x": sweep}, **texts)
    assert (settings.require_all_data, settings.seeds, settings.flip) == (True, [4, 2], 0.1)
    assert list(settings.datasets) == ["housing", "mpg"]
    assert settings.methods["2020"].params == {"alpha": 0.001, "max_iter": 7}
    assert list(settings.conditions_of("x")) == ["blur=0", "blur=0.5", "pairing=close"]
    assert settings.figures_of("x") == []
    assert all(
        ("2020" in e.methods) == (e.measure == MEASURE) for e in settings.experiments.values()
    )
    assert Settings(**settings.model_dump()).model_dump() == settings.model_dump()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"seedz": 3}, "'seedz' is unknown. Did you mean 'seeds'"),
        ({"synthetic": {"nosie": 1}}, "synthetic: 'nosie'.*'noise'"),
        ({"methods": {"RA": {"param": {}}}}, r"methods\.RA: 'param'"),
        ({"methods": {"new": {}}}, r"methods\.new.*'import'"),
        ({"methods": {"new": {"import": "rm -rf"}}}, r"methods\.new\.import"),
        ({"methods": {"RA": {"experiments": ["table3"]}}}, r"methods\.RA\.experiments: 'table3'"),
        ({"methods": {"=1+1": {"import": "a.b"}}}, r"'=1\+1' is not a name"),
        ({"methods": {"two\nlines": {"import": "a.b"}}}, "is not a name"),
        ({"theorems": {"lemma1": {"n_pair": 1}}}, r"theorems\.lemma1: 'n_pair'"),
        ({"theorems": {"lemma1": {"n_pairs": "many"}}}, r"theorems\.lemma1\.n_pairs"),
        (
            {"experiments": {"judges": {"vary": {"n_pair": [1]}}}},
            r"experiments\.judges\.vary.*'n_pairs'",
        ),
        (
            {"experiments": {"x": {"methods": ["RA"], "vary": {"alpha": [1]}}}},
            r"x\.vary.*params\.NAME",
        ),
        ({"experiments": {"x": {"methods": ["RA"], "vary": {"blur": [-1]}}}}, r"x\.vary\.blur"),
        ({"experiments": {"x": {"methods": ["RAA"]}}}, r"x\.methods: 'RAA'"),
        (
            {"experiments": {"x": {"methods": ["RA"], "vary": {"window": [0.1]}}}},
            "unless pairing is close",
        ),
        ({"experiments": {"x": {}}}, r"x\.methods: name at least one"),
        ({"experiments": {"Table1": {"methods": ["RA"]}}}, "has that name"),
        ({"experiments": {"fit": {"methods": ["RA"]}}}, "has that name"),
        ({"experiments": {"my sweep": {"methods": ["RA"]}}}, "'my sweep' is not a name"),
        ({"experiments": {"replay": {"vary": {"flip": [0.1]}}}}, "a single setting"),
        ({"experiments": {"table1": {"vary": {"flip": [0, 0.1]}}}}, "a single setting"),
        (
            {"experiments": {"surveys": {"settings": {"blur": 0.5}}}},
            r"settings\.blur: it has no effect on a survey",
        ),
        ({"experiments": {"adaptive": {"params": {"budget": [9]}}}}, "a measure of your own"),
        (
            {"experiments": {"x": {"study": "uncoupled.experiments.studies.adaptive"}}},
            "'study' is unknown",
        ),
        ({"methods": {"CR": {"experiments": ["replay"]}}}, r"replay\.methods: 'CR'"),
        (
            {"experiments": {"x": {"methods": ["RA"], "figure": "table1_seeds"}}},
            r"x\.figure.*has that name",
        ),
        (
            {"experiments": {"x": {"methods": ["RA"], "figure": "lemma1"}}},
            r"x\.figure.*has that name",
        ),
        ({"experiments": {"x": {"methods": ["RA"], "metrics": ["rmse"]}}}, r"x\.metrics: 'rmse'"),
        (
            {"experiments": {"x": {"methods": ["RA"], "settings": {"groups": 3}}}},
            r"settings\.groups: it has no",
        ),
        ({"window": 0.3}, "key window: it has no effect unless pairing is close"),
        ({"pairing": "close", "per_item": 2}, "key pairing: it has no effect while per_item"),
        ({"blur": 1, "judge": {"import": "a.b"}}, "key blur: it has no effect while judge"),
        ({"ranks": {"reference": "SVMRank"}}, "SVMRank has no part in beyond"),
        ({"metrics": ["rmse"]}, "metrics: 'rmse' is unknown"),
        ({"metrics": ["mine.mse"]}, "already called 'mse'"),
        ({"judge": "blurred"}, "key judge: "),
        ({"ranks": {"reference": "Catboost"}}, r"ranks\.reference"),
        ({"experiments": {"table1": {"settings": {"batches": 3}}}}, "unless pairing is chosen"),
        ({"pairing": "nearest"}, "key pairing: .*'close'"),
        ({"groups": 0, "pairing": "groups"}, "key groups"),
        ({"ranks": {"experiment": "surveys"}}, "no test over a survey's seeds"),
        ({"seeds": 0}, "seeds"),
        ({"seeds": [1, 1]}, "seeds"),
        ({"n_pairs": "many"}, "n_pairs"),
        ({"flip": 0.7}, "flip"),
        ({"flip": float("nan")}, "flip"),
        ({"only_datasets": ["hosing"]}, "Did you mean 'housing'"),
        ({"datasets": {"housing": {"drop": ["B"]}}}, r"datasets\.housing\.drop: a built-in"),
        ({"datasets": ["mpg"]}, "only_datasets"),
        ({"datasets": {"x": {"target": "y"}}}, r"datasets\.x: give either path or url"),
        (
            {"datasets": {"x": {"target": "y", "path": "nowhere.csv"}}},
            r"datasets\.x\.path.*nowhere",
        ),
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
        (
            {"import": "uncoupled.TargetTransformation", "params": {"loss": "l2"}},
            r"x\.params: loss",
        ),
        (
            {"import": "sklearn.linear_model.Ridge", "supervised": True, "params": {"alpha": -1}},
            r"x\.params",
        ),
    ],
)
def test_a_wrong_method_is_refused_by_key(method, message):
    with pytest.raises(WorkflowProblem, match=message):
        check_method("methods.x", load(methods={"x": method}).methods["x"])


@pytest.mark.parametrize("n_seeds", [1, 7, 30, 1000])
@pytest.mark.parametrize("most", [1, 4, 50])
def test_blocks_are_bounded_and_hold_each_seed_once(n_seeds, most):
    plan = Plan(load(seeds=n_seeds, blocks={"seconds": 0.001, "max": most}))
    blocks = [
        plan.job("protocol", "mpg", "CR", block).seeds
        for block in plan.blocks("protocol", "mpg", "CR")
    ]
    assert len(blocks) == min(most, n_seeds)
    assert all(blocks)
    assert [seed for block in blocks for seed in block] == list(range(n_seeds))


def test_lists_on_the_command_line():
    settings = load(seeds="1,2", only_datasets=None, only_methods="CR")
    assert (settings.seeds, list(settings.datasets)) == ([1, 2], list(USUAL.datasets))
    assert settings.experiments["table1"].methods == ["CR"]


def test_a_grid_crosses_its_keys_with_each_other_and_with_vary():
    grid = {"flip": [0, 0.1], "params.alpha": [1, 2]}
    sweep = {"methods": ["RA"], "grid": grid, "vary": {"n_pairs": [20], "blur": [0.5]}}
    conditions = load(experiments={"x": sweep}).conditions_of("x")
    found = [(c.n_pairs, c.blur, c.flip, c.params["alpha"]) for c in conditions.values()]
    singles = [(20, 0), (5000, 0.5)]
    assert found == [(*s, flip, alpha) for s in singles for flip in (0, 0.1) for alpha in (1, 2)]
    assert next(iter(conditions)) == "n_pairs=20, flip=0, params.alpha=1"


def test_in_a_grid_one_key_can_give_another_its_effect():
    grid = {"pairing": ["random", "close"], "window": [0.1, 0.2]}
    assert len(load(experiments={"x": {"methods": ["RA"], "grid": grid}}).conditions_of("x")) == 4


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ({"grid": {"flips": [0]}}, r"x\.grid: 'flips' is unknown"),
        ({"grid": {"flip": [0, 2]}}, r"x\.grid\.flip"),
        ({"grid": {"flip": [0], "window": [0.1, 0.2]}}, r"x\.grid\.window: it has no effect"),
        ({"grid": {"flip": [0]}, "vary": {"flip": [0.1]}}, r"x\.grid\.flip: it is under vary"),
        ({"grid": {key: list(range(1, 200)) for key in ("n_pairs", "n_known")}}, "fewer values"),
        ({"grid": {"params.alpha": [1], "params.beta": [1]}}, r"grid\.params\.beta: none of RA"),
    ],
)
def test_a_wrong_grid_is_refused_by_key(sweep, message):
    with pytest.raises(WorkflowProblem, match=message):
        check_user_code(load(experiments={"x": {"methods": ["RA"]} | sweep}), USUAL)


def test_a_timeout_refits_its_method_and_on_failure_refits_nothing():
    def digest(**given):
        return Plan(load(**given)).fit_digest("protocol", ("mpg",), "CR")

    assert digest(on_failure="record") == digest() != digest(methods={"CR": {"timeout": 60}})


def test_names_that_differ_get_different_safe_paths_on_any_disk():
    paths = slugs(["a b", "a-b", "a&b", "a/../b", "a'b", "数据", "данные", "Ra", "RA", "ra"])
    assert len(set(map(str.lower, paths))) == 10
    assert all(
        slug.replace("-", "").isalnum() and slug.isascii() and slug[0] != "-" for slug in paths
    )


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"seeds": 29}, "seeds"),
        ({"synthetic": {"seeds": 99}}, "synthetic"),
        ({"experiments": {"pairs": {"max_seeds": 1}}}, "experiments"),
        ({"only_datasets": ["mpg"]}, "housing"),
        ({"banner": "draft"}, "banner"),
        ({"methods": {"RA": {"params": {"lam": "released"}}}}, "methods.RA"),
        ({"methods": {"CR": {"experiments": []}}}, "experiments.beyond"),
        ({"replication_tolerance": 0.5}, "replication_tolerance"),
    ],
)
def test_only_a_complete_run_may_be_published(given, reason):
    assert reasons_not_to_publish(load(), USUAL) == []
    assert reason in " ".join(reasons_not_to_publish(load(**given), USUAL))


def fits(experiment="table1", **given):
    """The files of an experiment's fit jobs, whose names hold their digests."""
    return {file for files in Plan(load(**given)).fits(experiment).values() for file in files}


def test_an_experiments_methods_and_a_methods_experiments_combine():
    methods = {"A": {"import": "a.b", "experiments": ["sweep"]}, "B": {"import": "a.b"}}
    settings = load(methods=methods, experiments={"sweep": {"methods": ["TT"]}, "open": {}})
    assert settings.experiments["sweep"].methods == ["TT", "A"]
    assert settings.experiments["open"].methods == ["B"]
    built_in = ["table1", "replay", "table2", "pairs"]
    assert Plan(settings).scope(full=False) == [*built_in, "sweep", "open"]


@pytest.mark.parametrize(
    "given",
    [
        {"metrics": ["mae", "r2", "spearman"]},
        {"methods": {"Mine": {"import": "uncoupled.SVMRank"}}},
        {"datasets": {"mine": {"path": str(ROOT / "LICENSE"), "target": "y"}}},
        {"experiments": {"mine": {"methods": ["RA", "CR"]}}},
        {"experiments": {"mine": {"methods": ["CR"], "save_predictions": True}}},
        {"datasets": {"mpg": {"credit": "reworded"}}, "significance": 0.01, "banner": "draft"},
    ],
)
def test_these_rerun_no_fit(given):
    assert fits() <= fits(**given)


@pytest.mark.parametrize(
    "given",
    [
        *(
            {key: 0.3}
            for key in ("test_share", "flip", "blur", "tie_gap", "shared_error", "coverage")
        ),
        {"seeds": list(range(1, 31))},
        {"bandwidths": {"low": 1}},
        {"methods": {"TT": {"marginal": "sample"}}},
        {"metrics": ["sklearn.metrics.max_error"]},
    ],
)
def test_these_rerun_every_fit(given):
    assert not fits() & fits(**given)


def test_the_nine_share_their_quick_jobs_and_no_others():
    assert len(fits()) == 1 < len(fits("replay")) < len(paper.DATASETS)
    assert len(fits(only_datasets=["mpg", "housing"])) == 2
    unbatched = {"Mine": {"import": "uncoupled.SVMRank"}}
    assert len(fits(methods=unbatched, only_methods=["Mine"])) == len(paper.DATASETS)
    assert len(fits(blocks={"seconds": 0.01, "max": 2})) == 2 * len(paper.DATASETS)
    own_measure = {
        "x": {"measure": "mine.measure", "data": "paper", "methods": ["RA"], "cost": 0.1}
    }
    assert len(fits("x", experiments=own_measure)) == len(paper.DATASETS)


def test_a_parameter_that_no_method_has_is_refused():
    def check_sweep(methods, vary):
        check_user_code(load(experiments={"x": {"methods": methods, "vary": vary}}), USUAL)

    check_sweep(["LR", "RA"], {"params.alpha": [0, 1]})
    with pytest.raises(WorkflowProblem, match=r"params\.alhpa: none of LR, RA"):
        check_sweep(["LR", "RA"], {"params.alhpa": [0, 1]})
    with pytest.raises(WorkflowProblem, match=r"x\.vary, for RA.*alpha"):
        check_sweep(["RA"], {"params.alpha": [-1]})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (
            {"experiments": {"x": {"methods": ["RA"], "present": "nowhere.table"}}},
            "x.present.*cannot load nowhere",
        ),
        (
            {"experiments": {"x": {"methods": ["RA"], "measure": "nowhere.f"}}},
            "x.measure.*cannot load nowhere",
        ),
        (
            {"metrics": [{"import": "sklearn.metrics.max_error", "params": {"p": 1}}]},
            r"metrics\.params.*'p'",
        ),
    ],
)
def test_a_users_function_is_tried_before_any_fit(given, message):
    with pytest.raises(WorkflowProblem, match=message):
        check_user_code(load(**given), USUAL)


def test_a_key_that_matters_in_some_condition_is_accepted():
    sweep = {"methods": ["RA"], "vary": {"pairing": ["random", "close"]}}
    assert load(window=0.3, experiments={"x": sweep}).window == 0.3
    assert load(experiments={"x": sweep | {"settings": {"window": 0.3}}}).window == 0.1


def test_rounds_for_the_whole_run_leave_the_curves_their_numbers_of_pairs():
    settings = load(per_item=4, pairing="rounds")
    assert settings.protocol_of("table1").per_item == 4
    condition = settings.conditions_of("pairs")["n_pairs=20"]
    assert (condition.pairing, condition.per_item) == ("rounds", None)


def test_a_changed_table1_cannot_judge_the_paper():
    settings = load(experiments={"table1": {"settings": {"blur": 1}}, "replay": {"max_seeds": 2}})
    assert departures(settings, USUAL) == [
        "experiments.table1.settings",
        "experiments.replay.max_seeds",
    ]
    assert departures(load(methods={"CR": {"params": {"validity": 1}}}), USUAL) == []


def test_the_built_in_methods_pass_the_check():
    for label, method in USUAL.methods.items():
        check_method(label, method)


def test_a_dataset_that_the_workflow_would_overwrite_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data/processed").mkdir(parents=True)
    (tmp_path / "data/processed/mine.csv").touch()
    with pytest.raises(WorkflowProblem, match="would overwrite"):
        load(datasets={"mine": {"path": "data/processed/mine.csv", "target": "y"}})
