import numpy as np
import pytest

from nightchart.reports.training.classifiers import CLASSIFIER_SPECS
from nightchart.reports.training.search import Dimension, suggest_hyperparameters


def run_search(search_space, initial_overrides, compute_loss, trial_count):
    trials, random = [], np.random.default_rng(0)
    for _ in range(trial_count):
        point = suggest_hyperparameters(search_space, initial_overrides, trials, random)
        trials.append((point, compute_loss(point)))
    return trials


def test_search_finds_the_minimum_of_a_smooth_loss():
    search_space = {
        "rate": Dimension(0.001, 0.001, 10, log=True),
        "share": Dimension(0.0, 0, 1),
        "depth": Dimension(2, 2, 6, value_type=int),
    }

    def compute_loss(point):
        rate, share, depth = point.values()
        return (np.log10(rate) / 4) ** 2 + (share - 0.3) ** 2 + ((depth - 5) / 4) ** 2

    trials = run_search(search_space, [], compute_loss, 20)

    assert min(loss for _, loss in trials) < 0.002  # One random point in 1,000 is this good.


@pytest.mark.parametrize("spec", CLASSIFIER_SPECS.values(), ids=CLASSIFIER_SPECS)
def test_points_keep_their_type_and_range_when_the_loss_is_constant(spec):
    trials = run_search(spec.search_space, spec.initial_overrides, lambda _: 0.0, 10)

    for (point, _), overrides in zip(trials, [{}, *spec.initial_overrides], strict=False):
        assert point == {name: axis.default for name, axis in spec.search_space.items()} | overrides
    for name, dimension in spec.search_space.items():
        for point, _ in trials:
            assert type(point[name]) is dimension.value_type
            assert dimension.low - 1e-9 <= point[name] <= dimension.high + 1e-9
