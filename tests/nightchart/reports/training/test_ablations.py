import random

import pytest

from nightchart.reports.training import train
from nightchart.reports.training.ablations import compile_name_pattern, list_names_to_mask
from nightchart.reports.training.model_warnings import list_model_warnings


@pytest.mark.slow
def test_masking_detects_label_leakage(training_rows):
    rng = random.Random(0)
    names = [rng.choice(["조현병", "autism"]) for _ in training_rows]
    labeled_rows = [
        {"text": f"{name}. {row['text'][:300]}", "label": name}
        for name, row in zip(names, training_rows, strict=True)
    ]
    training = train(labeled_rows, "lr", trials=1)
    assert training.selected_model.predictions.accuracy.value > 0.9
    assert training.masked_ablation.accuracy.value < 0.7
    assert "names masked" in list_model_warnings(training)[0]


def test_name_masking_ignores_case_spacing_and_punctuation():
    names = list_names_to_mask(
        ["ID", "지적 장애", "1", "A"], ["attention deficit", "F90.0", "틱", "-"]
    )
    text = "지적장애로, Attention-Deficit, id; a rapid idea, 1, (f900) F90.01 틱이"
    assert (
        compile_name_pattern(names).sub("*", text) == "*로, *, *; a rapid idea, 1, (*) F90.01 *이"
    )


@pytest.mark.slow
def test_single_syllable_word_ranks_first_and_can_be_masked(training_rows):
    labeled_rows = [
        {"text": "틱 있음.\n" * (index % 2) + row["text"][:300], "label": "AB"[index % 2]}
        for index, row in enumerate(training_rows)
    ]
    training = train(labeled_rows, "lr", trials=1, mask=["틱"])
    for top_feature, *_ in training.selected_model.rankings.values():
        assert (top_feature.ngram, top_feature.status) == ("틱", "kept")
    assert training.masked_ablation.accuracy.value < 0.7
    assert training.file.about["trained_on"] is None
