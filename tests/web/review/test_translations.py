"""Tests of the review page's translations and percentage format."""

from string import Formatter
from typing import get_args

from db.results.review import REPORT_GROUPS, STATES_BY_URGENCY
from nightchart.items.training_data import SYMPTOMS
from nightchart.reports.abstention import REASON_DESCRIPTIONS
from nightchart.reports.consistency.flags import FLAG_RULES
from nightchart.results import Bearing, DiagnosisStatus, Informant, Setting
from web.review.texts import SOURCE_CHANGE_STATES, NoTextReason
from web.review.translations import format_percent, load_translations


def test_no_probability_is_rounded_to_certainty():
    assert [format_percent(probability) for probability in (0.9999, 0.5, 0.0001)] == [
        ">99%",
        "50%",
        "<1%",
    ]


def get_structure(translations):
    if isinstance(translations, dict):
        return {name: get_structure(value) for name, value in translations.items()}
    return any(field is not None for _, field, *_ in Formatter().parse(translations))


def test_every_fact_and_flag_is_translated():
    english = load_translations("en", "web.review.facts")
    assert get_structure(load_translations("ko", "web.review.facts")) == get_structure(english)
    assert [code for domain in english["symptoms"].values() for code in domain][:18] == SYMPTOMS
    assert tuple(english["flag_names"]) == FLAG_RULES
    assert set(english["statuses"]) == set(get_args(DiagnosisStatus))
    assert set(english["settings"]) == set(get_args(Setting))
    assert set(english["informants"]) > set(get_args(Informant))


def test_translations_are_complete_in_both_languages():
    english = load_translations("en")
    assert get_structure(load_translations("ko")) == get_structure(english)
    assert set(REASON_DESCRIPTIONS) <= set(english["reasons"])
    assert set(STATES_BY_URGENCY + SOURCE_CHANGE_STATES) == set(english["states"])
    assert set(REPORT_GROUPS) == set(english["groups"])
    assert set(get_args(Bearing)) < set(english["bearings"])
    assert {reason.value for reason in NoTextReason} == set(english["no_text"])
