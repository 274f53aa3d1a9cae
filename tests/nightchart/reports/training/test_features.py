import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightchart.errors import NightchartError
from nightchart.reports.training import train
from nightchart.reports.training.features import assign_folds


def test_reports_without_shared_words_are_rejected():
    rng = random.Random(0)
    words = ("".join(rng.choices("abcdefgh", k=12)) for _ in range(1000))
    rows = [
        {"text": " ".join(next(words) for _ in range(9)), "label": "ab"[index % 2]}
        for index in range(20)
    ]
    with pytest.raises(NightchartError, match="no words in common"):
        train(rows, "nb")


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 40)), min_size=1), st.integers(0, 9))
def test_each_patient_is_assigned_to_one_fold(reports, seed):
    targets, patients = np.array(reports).T
    fold_indices = assign_folds(targets, patients, seed)
    assert all(len(set(fold_indices[patients == patient])) == 1 for patient in patients)


def test_folds_are_stratified():
    targets = np.repeat([0, 1, 2], [70, 25, 5])
    fold_indices = assign_folds(targets, np.arange(100), 0)
    assert all(
        np.bincount(targets[fold_indices == fold_index]).tolist() == [14, 5, 1]
        for fold_index in range(5)
    )
