"""RankNet (Burges et al., 2005), the usual neural rival, in NumPy."""

from itertools import pairwise

import numpy as np
from scipy.special import expit
from sklearn.preprocessing import StandardScaler

from uncoupled.arrays import Floats, Indices
from uncoupled.experiments.methods.rivals import ScoreRanker

LAYER_WIDTHS = (64, 32, 1)
BATCH_SIZE = 128
STEP_SIZE = 0.003
# A check computes the loss on the held-out pairs.
STEPS_PER_CHECK = 50
MAX_CHECKS = 60
PATIENCE = 6  # The fit stops after this many checks without a new best.


class RankNet(ScoreRanker):
    """A network's score under the logistic loss on pairs.

    Adam runs until the loss on a held-out tenth of the pairs stops falling.

    Parameters
    ----------
    random_state : int
        It draws the first weights, the held-out pairs and the batches.
    """

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def _fit_score(self, X: Floats, winners: Indices, losers: Indices, weights: Floats) -> None:
        rng = np.random.default_rng(self.random_state)
        self.scaler_ = StandardScaler().fit(X)
        rows = self.scaler_.transform(X)
        pairs = np.stack([winners, losers])
        held_out, training = np.split(rng.permutation(len(weights)), [len(weights) // 10])
        held_out_items, held_out_pairs = np.unique(pairs[:, held_out], return_inverse=True)
        layers = _initial_layers(X.shape[1], rng)
        optimisers = [Adam(layer) for layer in layers]
        losses: list[float] = []
        for _ in range(MAX_CHECKS):
            for batch in rng.choice(training, (STEPS_PER_CHECK, BATCH_SIZE)):
                gradients = loss_gradients(layers, rows[pairs[:, batch].ravel()], weights[batch])
                for optimiser, gradient in zip(optimisers, gradients, strict=True):
                    optimiser.step(gradient)
            scores = network_scores(layers, rows[held_out_items])
            winner_scores, loser_scores = scores[held_out_pairs]
            losses.append(weights[held_out] @ np.logaddexp(0, loser_scores - winner_scores))
            checks_since_best = len(losses) - 1 - np.argmin(losses)
            if checks_since_best == 0:
                self.layers_ = [layer.copy() for layer in layers]
            elif checks_since_best == PATIENCE:
                break

    def _score(self, X: Floats) -> Floats:
        return network_scores(self.layers_, self.scaler_.transform(X))


class Adam:
    """Adam (Kingma and Ba, 2015), which changes an array of parameters in place."""

    def __init__(self, parameters: Floats) -> None:
        self.parameters = parameters
        self.mean = np.zeros_like(parameters)
        self.square = np.zeros_like(parameters)
        self.n_steps = 0

    def step(self, gradient: Floats) -> None:
        """Take one step against the gradient, with β₁ = 0.9 and β₂ = 0.999."""
        self.n_steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.001 * (gradient**2 - self.square)
        unbiased_mean = self.mean / (1 - 0.9**self.n_steps)
        unbiased_square = self.square / (1 - 0.999**self.n_steps)
        self.parameters -= STEP_SIZE * unbiased_mean / (np.sqrt(unbiased_square) + 1e-8)


def _initial_layers(n_features: int, rng: np.random.Generator) -> list[Floats]:
    """Random weights with He's variance. The last row of each layer is its bias."""
    return [
        rng.normal(0, (2 / n_inputs) ** 0.5, (n_inputs + 1, n_outputs))
        for n_inputs, n_outputs in pairwise((n_features, *LAYER_WIDTHS))
    ]


def activations(layers: list[Floats], rows: Floats) -> list[Floats]:
    """The rows, and then the output of each layer. All but the last layer have a ReLU."""
    outputs = [rows]
    for layer in layers:
        sums = outputs[-1] @ layer[:-1] + layer[-1]
        outputs.append(sums if layer is layers[-1] else np.maximum(sums, 0))
    return outputs


def network_scores(layers: list[Floats], rows: Floats) -> Floats:
    """The network's output for each row."""
    *_, scores = activations(layers, rows)
    return scores.ravel()


def loss_gradients(layers: list[Floats], rows: Floats, weights: Floats) -> list[Floats]:
    """The gradient of the logistic loss for each layer, by backpropagation.

    `rows` are the pairs' winners, and then their losers.
    """
    *inputs, scores = activations(layers, rows)
    winner_scores, loser_scores = scores.reshape(2, -1)
    slopes = weights * expit(loser_scores - winner_scores)
    output_gradient = np.append(-slopes, slopes)[:, None]
    gradients = []
    for layer, layer_input in zip(reversed(layers), reversed(inputs), strict=True):
        gradients.append(np.vstack([layer_input.T @ output_gradient, output_gradient.sum(axis=0)]))
        output_gradient = output_gradient @ layer[:-1].T * (layer_input > 0)
    return gradients[::-1]
