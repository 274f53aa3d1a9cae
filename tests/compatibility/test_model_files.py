"""The model files of each release load with their versions unchanged, and keep their labels.

Probabilities move slightly when the annotation of passages improves, so these tests fix the top
label. The probes in each file check the arithmetic exactly.
"""

import json

import pytest

from nightchart.items.model import ItemModel
from nightchart.modelfile import ModelFile
from nightchart.reports.model import ReportModel
from tests.support.releases import RELEASES_DIRECTORY


def score_frozen_texts(release, file_name):
    """Return pairs of a current prediction and the probabilities that `release` gave."""
    directory = RELEASES_DIRECTORY / release
    frozen = json.loads((directory / "synthetic-results.json").read_text(encoding="utf-8"))
    predictions = ReportModel(ModelFile.load(directory / file_name)).score(frozen["texts"])
    return zip(predictions, frozen["probabilities"][file_name], strict=True)


@pytest.mark.parametrize("file_name", ["reports-1-lr.zip", "reports-1-xgb.zip"])
def test_format_1_report_model_keeps_its_labels(file_name):
    for prediction, expected in score_frozen_texts("0.1.0", file_name):
        actual = prediction.probabilities["ADHD"]
        assert actual == pytest.approx(expected, abs=0.15)
        assert (actual > 0.5) == (expected > 0.5) or abs(expected - 0.5) < 0.05


@pytest.mark.parametrize("file_name", ["reports-2-lr.zip", "reports-2-xgb.zip"])
def test_format_2_report_model_keeps_its_labels(file_name):
    for prediction, expected in score_frozen_texts("0.2.0", file_name):
        actual = prediction.probabilities
        assert actual == pytest.approx(expected, abs=0.15)
        assert max(actual, key=actual.get) == max(expected, key=expected.get)


@pytest.mark.usefixtures("item_model")  # The fixture downloads the assets.
@pytest.mark.parametrize("path", ["0.1.0/items-1.zip", "0.2.0/items-default.zip"])
def test_items_model_reproduces_its_probes_and_maps_an_item(path):
    model = ItemModel(ModelFile.load(RELEASES_DIRECTORY / path))
    assert model.score(["Cannot wait his turn"])[0].symptom == "HI8"
