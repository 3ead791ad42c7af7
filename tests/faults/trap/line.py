"""A method that needs NumPy only, so that its jobs start quickly."""

import os
import time

import numpy as np


class Line:
    def fit(self, X, comparisons, marginal):
        self.ballast = ballast(int(os.environ.get("BALLAST_MB", 0)))
        winners, losers = np.asarray(comparisons).T
        self.direction = (X[winners] - X[losers]).mean(axis=0)
        self.line = np.polyfit(np.sort(X @ self.direction), marginal, 1)
        return self

    def predict(self, X):
        return np.polyval(self.line, X @ self.direction)


def ballast(megabytes):
    held = b"x" * (megabytes << 20)
    # Slurm polls, and could miss a short job that is over its limit.
    while megabytes > int(os.environ.get("SLURM_MEM_PER_NODE", megabytes)):
        time.sleep(0.1)
    return held
