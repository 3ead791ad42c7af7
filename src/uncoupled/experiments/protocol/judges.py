"""The simulated judges, who give a verdict on each pair from the rows' true targets."""

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.protocol.pairs import larger_first, pairs_for
from uncoupled.experiments.protocol.trial import stream
from uncoupled.experiments.settings.model import Protocol
from uncoupled.experiments.settings.values import Declared


def judged_pairs(
    y: Floats, protocol: Protocol, seed: int, groups: Indices | None = None
) -> tuple[Indices, np.ndarray]:
    """Draw the protocol's pairs, and return their `verdicts`."""
    pairs = pairs_for(y, protocol, stream(seed, "pairs"), groups)
    return verdicts(y, pairs, protocol, seed)


def verdicts(
    y: Floats, pairs: Indices, protocol: Protocol, seed: int
) -> tuple[Indices, np.ndarray]:
    """The pairs, each with its winner first, and which of them are ties."""
    pairs = larger_first(pairs, y)
    ties = np.zeros(len(pairs), dtype=bool)
    if protocol.judge or protocol.blur or protocol.shared_error or protocol.tie_gap:
        # The sides are shuffled, or the order within a tie would give the truth away.
        pairs = flip_pairs(pairs, 0.5, stream(seed, "sides"))
        if protocol.judge:
            differences = _ask_own_judge(protocol.judge, y, pairs, seed)
        else:
            differences = _perceived_differences(y, pairs, protocol, seed)
        pairs = np.where(differences[:, None] < 0, pairs[:, ::-1], pairs)
        if protocol.judge or protocol.tie_gap:
            ties = differences == 0
    return flip_pairs(pairs, protocol.flip, stream(seed, "flips")), ties


def flip_pairs(pairs: Indices, share: float, rng: np.random.Generator) -> Indices:
    """Reverse each pair with probability `share`."""
    is_flipped = rng.random((len(pairs), 1)) < share
    return np.where(is_flipped, pairs[:, ::-1], pairs)


def _perceived_differences(y: Floats, pairs: Indices, protocol: Protocol, seed: int) -> Floats:
    """How far the first row of each pair seems to be ahead, in sds of the target. A tie is 0."""
    item_errors = protocol.shared_error * stream(seed, "shared").normal(size=len(y))
    pair_errors = protocol.blur * stream(seed, "blur").normal(size=len(pairs))
    perceived = y / (y.std() or 1) + item_errors
    differences = perceived[pairs[:, 0]] - perceived[pairs[:, 1]] + pair_errors
    return np.where(np.abs(differences) < protocol.tie_gap, 0, differences)


def _ask_own_judge(declared: Declared, y: Floats, pairs: Indices, seed: int) -> Floats:
    """The differences as the user's judge sees them. Only their signs count."""
    judge = declared()
    differences = np.asarray(judge(y.copy(), pairs.copy(), stream(seed, "judge")))
    is_one_number_each = differences.shape == (len(pairs),) and differences.dtype.kind in "if"
    if not is_one_number_each or np.isnan(differences).any():
        raise WorkflowProblem(
            f"The judge {declared.path} must return a number for each pair: "
            "positive if its first row wins, negative if its second does, and 0 for a tie."
        )
    return differences
