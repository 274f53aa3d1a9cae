"""Bayesian optimization: a Gaussian process of the loss, maximizing expected improvement."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import norm
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from nightchart.arrays import FloatArray

Hyperparameters = Mapping[str, Any]

RANDOM_TRIAL_COUNT = 3  # After the initial points, before the Gaussian process is used.
_CANDIDATE_COUNT = 1000  # Drawn once uniformly, and once near the best trial.
_NEIGHBORHOOD_SCALE = 0.15  # The standard deviation of the latter, as a share of each range.


@dataclass(frozen=True)
class Dimension:
    """A hyperparameter's default and range."""

    default: float
    low: float
    high: float
    log: bool = False
    value_type: type[float | int | bool] = float

    def encode_value(self, value: float) -> float:
        """Map `value` to a coordinate in [0, 1]."""
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def decode_coordinate(self, coordinate: float) -> float:
        value: float = (
            self.low * (self.high / self.low) ** coordinate
            if self.log
            else self.low + (self.high - self.low) * coordinate
        )
        return self.value_type(value if self.value_type is float else round(value))


def suggest_hyperparameters(
    search_space: Mapping[str, Dimension],
    initial_overrides: Sequence[Hyperparameters],
    trials: Sequence[tuple[Hyperparameters, float]],
    random: np.random.Generator,
) -> Hyperparameters:
    """Return the point to evaluate after `trials`, which pairs each earlier point with its loss.

    The defaults come first, then each of `initial_overrides`, then `RANDOM_TRIAL_COUNT` random
    points.
    """
    if len(trials) <= len(initial_overrides):
        defaults = {
            name: dimension.value_type(dimension.default)
            for name, dimension in search_space.items()
        }
        return defaults | dict([{}, *initial_overrides][len(trials)])
    if len(trials) <= len(initial_overrides) + RANDOM_TRIAL_COUNT:
        coordinates = random.random(len(search_space))
    else:
        points = [
            [dimension.encode_value(point[name]) for name, dimension in search_space.items()]
            for point, _ in trials
        ]
        losses = [loss for _, loss in trials]
        coordinates = _maximize_expected_improvement(
            list(search_space.values()), np.array(points), np.array(losses), random
        )
    return {
        name: dimension.decode_coordinate(coordinate)
        for (name, dimension), coordinate in zip(search_space.items(), coordinates, strict=True)
    }


def _maximize_expected_improvement(
    dimensions: list[Dimension], points: FloatArray, losses: FloatArray, random: np.random.Generator
) -> FloatArray:
    kernel = ConstantKernel(1, (0.1, 100)) * Matern(
        np.ones(len(dimensions)), (0.2, 10), nu=2.5
    ) + WhiteKernel(1e-3, (1e-6, 0.1))
    process = GaussianProcessRegressor(kernel, normalize_y=True)
    # With so few trials, a length scale often ends at its bound.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        process.fit(points, losses)

    shape = (_CANDIDATE_COUNT, len(dimensions))
    neighbors = random.normal(points[losses.argmin()], _NEIGHBORHOOD_SCALE, shape)
    candidates = np.vstack([random.random(shape), neighbors.clip(0, 1)])
    for column, dimension in zip(candidates.T, dimensions, strict=True):
        if dimension.value_type is not float:  # Predict at the value that would be evaluated.
            column[:] = [dimension.encode_value(dimension.decode_coordinate(x)) for x in column]
    means, deviations = process.predict(candidates, return_std=True)
    z_scores = (losses.min() - means) / deviations
    improvements = deviations * (z_scores * norm.cdf(z_scores) + norm.pdf(z_scores))
    best_candidate: FloatArray = candidates[improvements.argmax()]
    return best_candidate
