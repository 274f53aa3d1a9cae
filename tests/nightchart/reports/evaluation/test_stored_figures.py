"""Test the warnings that `models promote` derives from the figures of an older model file."""

from nightchart.reports.evaluation.stored_figures import list_figure_warnings


def test_zero_sensitivity_and_a_small_holdout_are_warned_of():
    sensitivities = {"ADHD": 0.9, "both": 0.0, "other": None}
    labels = {label: {"holdout_sensitivity": value} for label, value in sensitivities.items()}
    assert list_figure_warnings({"labels": labels, "holdout_reports": 8}) == [
        "The model misses most reports of 'both': sensitivity is as low as 0%.",
        "Only 8 reports were held out, so figures are rough.",
    ]
    assert list_figure_warnings({}) == []
