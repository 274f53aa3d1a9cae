"""Test the paired test of two models."""

from nightchart.reports.evaluation.comparison import (
    ComparedModel,
    PredictionPair,
    ShadowPrediction,
    ShadowResult,
    compare_models,
    run_paired_test,
)
from nightchart.reports.evaluation.outcomes import collect_outcomes
from nightchart.reports.training_membership import TrainingPatients, build_membership_record
from nightchart.synthetic.patients import ADHD
from tests.support.seeded_deployment import LABELS


def test_paired_test_counts_each_patient_once():
    correct_prediction, incorrect_prediction = (
        ShadowPrediction("scored", None, label, label, 0.9) for label in LABELS
    )

    def get_test_verdict(patients):
        return run_paired_test(
            [
                PredictionPair(patient, ADHD, correct_prediction, incorrect_prediction)
                for patient in patients
            ],
            0,
            [],
        ).verdict

    assert (get_test_verdict("aaaaaaaaaa"), get_test_verdict("abcdefghij")) == ("unclear", "worse")


def run_comparison(active_labels, candidate_labels, rows, trained_on=("nobody",), figures=None):
    """Each of `rows` has the active model's label, the candidate's and the outcome."""
    patients = TrainingPatients(build_membership_record(trained_on))
    reports = [
        ShadowResult(
            index,
            f"r{index}",
            f"p{index}",
            *(ShadowPrediction("scored", None, label, label, 0.9) for label in row[:2]),
        )
        for index, row in enumerate(rows)
    ]
    return compare_models(
        ComparedModel("a", active_labels, patients, {}),
        ComparedModel("c", candidate_labels, patients, figures or {}),
        reports,
        collect_outcomes("file", [(f"r{index}", None, row[2]) for index, row in enumerate(rows)]),
        0,
    )


def test_models_are_compared_at_the_coarser_granularity():
    coarse, fine = ["ADHD", "ID"], ["ADHD", "F70", "F71"]
    rows = [("ID", "F70", "F70"), ("ID", "F70", "F71"), ("ID", "F71", "ID")]
    for comparison in (
        run_comparison(coarse, fine, rows),
        run_comparison(fine, coarse, [(row[1], row[0], row[2]) for row in rows]),
    ):
        assert (comparison.paired_test.active.errors, comparison.paired_test.candidate.errors) == (
            0,
            0,
        )
    paired_test = run_comparison(
        fine, fine, [("F70", "F71", "F71"), ("ADHD", "F70", "ID")]
    ).paired_test
    assert (paired_test.active.errors, paired_test.candidate.errors) == (2, 0)


def test_comparison_without_new_patients_gives_the_candidates_own_figures():
    figures = {"cv_accuracy": 0.52, "cv_accuracy_low": 0.4, "cv_accuracy_high": 0.6}
    figures |= {"guess_accuracy": 0.5, "is_better_than_guess": False}
    comparison = run_comparison(LABELS, LABELS, [(ADHD, ADHD, ADHD)], ["p0"], figures)
    assert comparison.paired_test is None
    for expected in ("right for 52%", "no better than a guess", "without the latest patients"):
        assert expected in " ".join(comparison.notes)
