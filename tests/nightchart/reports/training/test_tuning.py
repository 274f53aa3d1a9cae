from types import SimpleNamespace

import numpy as np
import pytest

from nightchart.reports.training import train, tuning
from nightchart.reports.training.tuning import select_candidate


@pytest.mark.slow
def test_tuning_is_seeded_and_ignores_the_order_of_rows(training_rows):
    stages, rows = [], training_rows[:40]
    reference_training = train(rows, "nb", trials=9, progress=lambda *step: stages.append(step))
    assert train(rows[::-1], "nb", trials=9).file.version == reference_training.file.version
    assert train(rows, "nb", trials=1, seed=1).file.version != reference_training.file.version
    assert ("Tuning Naive Bayes", 9, 9) in stages


@pytest.mark.parametrize(
    ("improvement", "expected_name"), [(0.02, "lr"), (0.2, "xgb"), (-0.2, "lr")]
)
def test_tree_model_is_selected_only_if_better_by_a_standard_error(improvement, expected_name):
    noise = np.tile([-1, 1], 50)  # A standard error of 0.1.
    losses = {"nb": np.full(100, 3), "lr": np.full(100, 2), "xgb": 2 - improvement + noise}
    candidates = [SimpleNamespace(name=name, losses=values) for name, values in losses.items()]
    assert select_candidate(candidates).name == expected_name


@pytest.mark.slow
def test_search_sample_has_complete_patients_of_every_label(training_rows, monkeypatch):
    patients = np.arange(30_000) // 3
    targets = (patients % 2) + 2 * (patients < 10)
    row_mask = patients % 5 > 0
    sample_mask = tuning.draw_search_sample(
        SimpleNamespace(patient_indices=patients, targets=targets), row_mask, 0
    )
    assert 1700 < sample_mask.sum() < 2300
    assert (sample_mask.reshape(-1, 3) == sample_mask[::3, None]).all()
    assert (sample_mask == row_mask)[targets > 1].all()

    monkeypatch.setattr(tuning, "MAX_SEARCH_REPORTS", 50)
    training = train(training_rows[:100], "lr", trials=2)
    assert len(training.selected_model.candidate.scores) == (~training.holdout_mask).sum()


@pytest.mark.parametrize(("loss_gap", "expected_trial_count"), [(0.3, 3), (0.1, 5), (-0.3, 5)])
def test_search_ends_early_only_when_it_trails_by_two_standard_errors(
    loss_gap, expected_trial_count
):
    losses = 2 + loss_gap + np.tile([-1, 1], 50)  # A standard error of 0.1.
    validator = SimpleNamespace(
        get_fold=lambda _: SimpleNamespace(
            train=SimpleNamespace(counts=SimpleNamespace(nnz=1)), label_count=2
        ),
        cross_validate=lambda _, point: SimpleNamespace(hyperparameters=point, losses=losses),
    )
    rival = SimpleNamespace(losses=np.full(100, 2))
    results = tuning._search_hyperparameters("rf", validator, 5, rival, 0, lambda *_: None)
    assert len(results) == expected_trial_count
