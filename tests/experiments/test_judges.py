"""Simulated judges and the ways of drawing pairs, against their closed forms."""

import numpy as np
import pytest
from scipy import stats
from steps import USUAL

from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.protocol.judges import judged_pairs

Y = 5 * np.random.default_rng(0).normal(size=4000)


def judged(y=Y, **condition):
    return judged_pairs(y, USUAL.protocol_of("table1").replace(n_pairs=20_000, **condition), seed=1)


def share_right(pairs):
    return np.mean(Y[pairs[:, 0]] > Y[pairs[:, 1]])


@pytest.mark.parametrize(("key", "sd_of_gap"), [("blur", 0.7), ("shared_error", 0.7 * np.sqrt(2))])
def test_normal_errors_reverse_the_share_that_they_should(key, sd_of_gap):
    pairs, ties = judged(**{key: 0.7})
    expected = 1 - np.arctan(sd_of_gap / np.sqrt(2)) / np.pi
    assert share_right(pairs) == pytest.approx(expected, abs=0.012)
    assert not ties.any()


def test_a_shared_error_never_contradicts_itself_and_blur_does():
    def contradictions(**condition):
        pairs, _ = judged(Y[:20], **condition)
        verdicts = {tuple(pair) for pair in pairs}
        return sum(pair[::-1] in verdicts for pair in verdicts)

    assert contradictions(shared_error=1) == 0 < contradictions(blur=1)


def test_close_pairs_tie_and_their_order_tells_nothing():
    pairs, ties = judged(tie_gap=0.5)
    assert ties.mean() == pytest.approx(2 * stats.norm.cdf(0.5 / np.sqrt(2)) - 1, abs=0.012)
    assert share_right(pairs[~ties]) == 1
    assert share_right(pairs[ties]) == pytest.approx(0.5, abs=0.02)


def test_close_pairs_stay_within_their_window():
    pairs, _ = judged(pairing="close", window=0.01)
    gaps = -np.diff(stats.rankdata(Y)[pairs])
    assert set(gaps.ravel()) == set(range(1, 41))


def test_groups_are_never_linked():
    pairs, _ = judged(Y[:60], pairing="groups", groups=6)
    assert len(np.unique(np.sort(pairs), axis=0)) == 6 * 45
    assert share_right(pairs) == 1


def test_groups_by_a_feature_are_refused_where_there_are_no_named_features():
    with pytest.raises(WorkflowProblem, match=r"Config key groups: .* 'sex'"):
        judged(pairing="groups", groups="sex")


def test_rounds_spend_about_the_budget():
    pairs, _ = judged(pairing="rounds")
    assert set(np.bincount(pairs.ravel())) == {10}


class Backward:
    def __init__(self, answer=None):
        self.answer = answer

    def __call__(self, y, pairs, rng):
        return self.answer or y[pairs[:, 1]] - y[pairs[:, 0]]


class Chain:
    def __call__(self, y, n_pairs, rng):
        return [(row, row + 1) for row in range(9)]


def test_a_users_judge_and_pairs():
    pairs, _ = judged(
        judge={"import": f"{__name__}.Backward"}, pairing={"import": f"{__name__}.Chain"}
    )
    assert (len(pairs), share_right(pairs)) == (9, 0)
    with pytest.raises(WorkflowProblem, match="a number for each pair"):
        judged(judge={"import": f"{__name__}.Backward", "params": {"answer": "left"}})
