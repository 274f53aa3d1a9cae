import random
from datetime import date

import pytest

from nightchart.answers.records import SymptomCount, SymptomSummary
from nightchart.reports.consistency.flags import find_patient_flags, find_report_flags
from nightchart.reports.consistency.patient_records import (
    CodedDiagnosis,
    FlagThresholds,
    PatientReport,
    PatientResponse,
)
from nightchart.results import Diagnosis, Flag, PsychometricScore, Symptom

ID = "intellectual_disability"
INVALID = Flag("invalid_session", "", {}, 0, 7, "invalid")


def build_report(year=2025, **facts):
    return PatientReport(report_id=f"R{year}", authored_on=date(year, 3, 1), **facts)


def conclude(diagnosis, status):
    return [Diagnosis(diagnosis, None, status, None, None, 0, 4, "ADHD")]


def list_symptoms(count, assertion="present"):
    return [
        Symptom(f"IA{n}", assertion, None, None, 0.9, n, n + 1, "x") for n in range(1, count + 1)
    ]


def build_score(measure, value, is_current=True, **fields):
    return PsychometricScore(measure, value, is_current, 0, 2, "xx", is_valid=True, **fields)


def rate(informant, interpretation):
    return build_score(
        "total", 20, instrument="K-ARS", informant=informant, interpretation=interpretation
    )


def build_response(informant="parent", count=0, year=2025, age_years=9, **screens):
    counts = [SymptomCount(value, value, value, 9, None) for value in (count, 0)]
    return PatientResponse(
        response_id=informant,
        answered_on=date(year, 4, 1),
        age_years=age_years,
        informant=informant,
        screens=screens,
        symptoms=SymptomSummary(None, *counts),
    )


def list_flags(reports=(), responses=(), coded=()):
    return [
        (entry.flag.rule, entry.report_id or entry.response_id)
        for entry in find_patient_flags(reports, responses, coded)
    ]


def test_low_scores_are_named_in_the_message():
    report = build_report(
        fsiq=66, adaptive_score=68, scores=[build_score("fsiq", 66), build_score("sq", 68)]
    )
    [flag] = find_report_flags(report)
    assert flag.message == "IQ 66 and SQ 68, and no diagnosis of intellectual disability"
    assert find_report_flags(report, FlagThresholds(low_score=67)) == []


@pytest.mark.parametrize(
    ("facts", "is_flagged"),
    [
        ({"fsiq": 70}, True),
        ({"fsiq": 71, "adaptive_score": 60}, False),
        ({"fsiq": 66, "adaptive_score": 71}, False),
        ({"adaptive_score": 50}, False),
        ({"fsiq": 66, "diagnoses": conclude("adhd", "affirmed")}, True),
        ({"fsiq": 66, "diagnoses": conclude(ID, "affirmed")}, False),
        ({"fsiq": 66, "diagnoses": conclude(ID, "excluded")}, False),
    ],
)
def test_low_scores_need_a_low_iq_and_no_diagnosis(facts, is_flagged):
    assert bool(list_flags([build_report(**facts)])) == is_flagged


def test_source_or_another_report_answers_low_scores_but_an_old_exclusion_does_not():
    report = build_report(fsiq=66)
    assert list_flags([report], coded=[CodedDiagnosis(ID)]) == []
    assert list_flags([report, build_report(2019, diagnoses=conclude(ID, "affirmed"))]) == []
    assert list_flags([report, build_report(2019, diagnoses=conclude(ID, "excluded"))]) == [
        ("low_scores_without_diagnosis", "R2025")
    ]


@pytest.mark.parametrize(
    ("symptoms", "age_years", "is_flagged"),
    [
        (list_symptoms(6), 9, True),
        (list_symptoms(5), 16.9, False),
        (list_symptoms(5), 17, True),
        (list_symptoms(5), None, False),
        (list_symptoms(3) * 2, 9, False),
        (list_symptoms(9, "negated"), 9, False),
    ],
)
def test_symptom_count_depends_on_age(symptoms, age_years, is_flagged):
    assert bool(list_flags([build_report(symptoms=symptoms, age_years=age_years)])) == is_flagged


def test_response_is_flagged_until_a_conclusion_names_adhd():
    responses = [build_response(count=7)]
    assert list_flags(responses=responses) == [("symptoms_without_diagnosis", "parent")]
    assert list_flags([build_report(diagnoses=conclude("adhd", "excluded"))], responses) == []


def test_differential_is_settled_only_by_what_comes_later():
    report = build_report(diagnoses=conclude("adhd", "suspected"))
    expected = [("unresolved_differential", "R2025")]
    assert (
        list_flags([report, build_report(2024, diagnoses=conclude("adhd", "excluded"))]) == expected
    )
    assert list_flags([report], coded=[CodedDiagnosis("adhd", date(2020, 1, 1))]) == expected
    assert list_flags([report], coded=[CodedDiagnosis("adhd", date(2026, 1, 1))]) == []
    assert list_flags([report, build_report(2026, diagnoses=conclude("adhd", "affirmed"))]) == []
    assert list_flags([report, build_report(2026, diagnoses=conclude("adhd", "deferred"))]) == [
        ("unresolved_differential", "R2026")
    ]


def test_invalid_session_is_flagged_until_a_valid_one_follows():
    report = build_report(flags=[INVALID])
    assert list_flags([report, build_report(2024, fsiq=90)]) == [("invalid_session", "R2025")]
    assert list_flags([report, build_report(2026, fsiq=90)]) == []


def test_decline_is_measured_from_the_last_iq_whether_stored_or_cited():
    reports = [build_report(2021, fsiq=110), build_report(2023, fsiq=95), build_report(fsiq=81)]
    assert list_flags(reports) == [("score_decline", "R2023")]
    cited = build_score("fsiq", 104, is_current=False, tested_on="2024")
    [flag] = find_report_flags(build_report(fsiq=81, scores=[cited]))
    assert flag.message == "IQ 81 is 23 points under the last, 104 (2024)"


def test_informants_disagree_only_across_a_cutoff_and_close_in_time():
    def list_rules(scores=(), responses=()):
        return [rule for rule, _ in list_flags([build_report(scores=list(scores))], responses)]

    expected, parent = ["informant_disagreement"], rate("parent", "clinical")
    positive, negative = {"total": "positive"}, {"total": "negative"}
    assert list_rules([parent, rate("teacher", "normal")]) == expected
    assert list_rules([parent, rate("teacher", "borderline")]) == []
    assert list_rules([parent], [build_response(**negative)]) == expected
    assert list_rules([parent], [build_response(year=2027, **negative)]) == []
    assert (
        list_rules([], [build_response(**positive), build_response("teacher", **negative)])
        == expected
    )
    assert list_rules([], [build_response(**positive), build_response(**negative)]) == []


def test_flags_do_not_depend_on_the_order_of_records():
    generator = random.Random(0)
    for _ in range(100):
        reports = [
            build_report(
                year,
                fsiq=generator.choice([None, 60, 80, 100]),
                diagnoses=conclude(
                    generator.choice(["adhd", ID]), generator.choice(["suspected", "excluded"])
                ),
                symptoms=list_symptoms(generator.randrange(9)),
                flags=generator.choice([[], [INVALID]]),
            )
            for year in range(2020, 2025)
        ]
        assert sorted(list_flags(reports)) == sorted(list_flags(generator.sample(reports, 5)))
