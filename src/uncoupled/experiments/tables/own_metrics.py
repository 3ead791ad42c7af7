"""Learning which way a user's metric points, by trying it."""

import numpy as np

from uncoupled.experiments.common import Config, resolve


def perfect_and_poor(metric: Config) -> tuple[float, float]:
    """What a user's function makes of a perfect fit, and of a poor one."""
    function, params, truth = resolve(metric["import"]), metric.get("params", {}), np.linspace(1, 2, 20)
    perfect, poor = (function(truth.copy(), fit, **params) for fit in (truth.copy(), 2 * truth[::-1]))
    return float(perfect), float(poor)
