"""Simulated judges: who wins each pair."""

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.experiments.common import Config, WorkflowProblem, call
from uncoupled.experiments.protocol.pairs import pairs_for
from uncoupled.experiments.protocol.trial import stream


def judged_pairs(
    y: Floats, condition: Config, seed: int, groups: Indices | None = None
) -> tuple[Indices, np.ndarray | None]:
    """The pairs, each with its winner first; and which of them are ties, or None if none is."""
    pairs, ties = pairs_for(y, condition, stream(seed, "pairs"), groups), None
    if any(condition.get(key) for key in ("judge", "blur", "shared_error", "tie_gap")):
        # The sides are shuffled, or the order within a tie would give the truth away.
        pairs = flip_pairs(pairs, 0.5, stream(seed, "sides"))
        leads = (
            _own_judge(y, pairs, condition, seed)
            if condition.get("judge")
            else _leads(y, pairs, condition, seed)
        )
        pairs = np.where(leads[:, None] < 0, pairs[:, ::-1], pairs)
        if (condition.get("judge") or condition.get("tie_gap")) and (leads == 0).any():
            ties = leads == 0
    return flip_pairs(pairs, condition["flip"], stream(seed, "flips")), ties


def comparisons_for(y: Floats, condition: Config, seed: int) -> Indices:
    """The pairs alone, for judges who call no ties."""
    return judged_pairs(y, condition, seed)[0]


def flip_pairs(pairs: Indices, share: float, rng: np.random.Generator) -> Indices:
    """Reverse each pair with probability `share`."""
    return np.where(rng.random((len(pairs), 1)) < share, pairs[:, ::-1], pairs)


def _leads(y: Floats, pairs: Indices, condition: Config, seed: int) -> Floats:
    """How far the first of each pair seems to be ahead, in sds of the target. A tie is 0."""
    seen = y / (y.std() or 1) + condition.get("shared_error", 0) * stream(seed, "shared").normal(size=len(y))
    blur = condition.get("blur", 0) * stream(seed, "blur").normal(size=len(pairs))
    leads = seen[pairs[:, 0]] - seen[pairs[:, 1]] + blur
    return np.where(np.abs(leads) < condition.get("tie_gap", 0), 0, leads)


def _own_judge(y: Floats, pairs: Indices, condition: Config, seed: int) -> Floats:
    leads = np.asarray(call(condition["judge"])(y.copy(), pairs.copy(), stream(seed, "judge")))
    if leads.shape != (len(pairs),) or leads.dtype.kind not in "if" or np.isnan(leads).any():
        raise WorkflowProblem(
            f"The judge {condition['judge']['import']} must return a number for each pair: "
            "positive if its first row wins, negative if its second does, and 0 for a tie."
        )
    return leads
