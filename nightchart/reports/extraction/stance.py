"""Summarize what each conclusion says of each diagnosis, for checking a label against it."""

from dataclasses import dataclass, field

import numpy as np

from nightchart.arrays import BoolArray
from nightchart.reports.extraction.conclusion import Conclusion
from nightchart.reports.extraction.diagnoses import Mentions
from nightchart.reports.extraction.diagnosis_names import label_with_diagnoses
from nightchart.reports.extraction.passages import PassageTable
from nightchart.reports.extraction.status_resolution import Resolution
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.rules import Candidates, apply_rules
from nightchart.text.spans import NOT_FOUND, Spans


@dataclass(slots=True)
class Stance:
    """If a diagnosis is affirmed, only `statuses` is computed. The sets hold diagnosis ids."""

    # By diagnosis id: an outcome of `diagnosis_status.toml`, or "disputed" for a contradiction.
    statuses: dict[str, str] = field(default_factory=dict)
    is_withheld: bool = False  # The conclusion denies or defers all diagnoses, or doubts the tests.
    needs_signs: bool = False  # It states a finding, which must be a sign to support a label.
    has_score: bool = False  # It states a usable score.
    described: set[str] = field(default_factory=set)  # It states a sign of these.
    only_denied: set[str] = field(default_factory=set)  # The whole text only denies their signs.


def read_stances(
    annotated: AnnotatedText,
    table: PassageTable,
    mentions: Mentions,
    conclusion: Conclusion,
    has_score: BoolArray,
    resolutions: list[Resolution],
) -> list[Stance]:
    """Return the stance of each text. `has_score` is by passage."""
    stances = [Stance() for _ in range(len(annotated.text_spans))]
    for resolution in resolutions:
        if resolution.is_concluded:
            stances[resolution.text_index].statuses[resolution.diagnosis] = resolution.status
    is_open = np.array(["affirmed" not in stance.statuses.values() for stance in stances])
    is_open = is_open[table.text_indices]
    if not is_open.any():
        return stances

    # The conclusion of a study has no patient to diagnose.
    groups = annotated.get_spans("measures.words.groups")
    is_study = groups.count_inside(annotated.text_spans.starts, annotated.text_spans.ends) > 1
    is_patient = ~is_study[table.text_indices] | table.has_any(has_score)
    is_statement = conclusion.is_statement & is_open & is_patient
    is_advice = conclusion.is_advice & is_open & is_patient
    is_withholding = table.contains(mentions.verdicts.starts) & conclusion.is_statement & is_open
    is_withholding |= _find_test_doubts(annotated, table, is_statement | is_advice)
    is_normal = table.contains(annotated.get_spans("wording.verdicts.normal").starts)
    is_retest = table.contains(annotated.get_spans("wording.validity.retests").starts)
    is_finding = is_statement & (~has_score | is_normal)
    # Advice concludes only if it has a conclusion's heading, reassures, or is to test again.
    is_advice &= ~table.has_any(is_finding)
    is_finding |= is_advice & (
        table.spans.has_label("impression", "summary") | is_normal | is_retest
    )
    for attribute, mask in [
        ("is_withheld", is_withholding),
        ("needs_signs", is_finding),
        ("has_score", is_statement & has_score),
    ]:
        for text_index in set(table.text_indices[mask].tolist()):
            setattr(stances[text_index], attribute, True)

    signs, outcomes = _classify_signs(annotated, table, mentions, is_open)
    is_present = outcomes.has_label("present")
    is_concluding = (is_statement | is_advice)[table.spans.find_enclosing(signs.starts)]
    for text_index, diagnosis in _collect_pairs(annotated, signs[is_present & is_concluding]):
        stances[text_index].described.add(diagnosis)
    is_selected = is_open[table.spans.find_enclosing(mentions.statuses.starts)]
    diagnoses, statuses = mentions.diagnoses[is_selected], mentions.statuses[is_selected]
    denied = _collect_pairs(annotated, signs[outcomes.has_label("absent")])
    denied |= _collect_pairs(annotated, diagnoses[statuses.has_label("excluded", "other_person")])
    denied -= _collect_pairs(annotated, signs[is_present])
    denied -= _collect_pairs(annotated, diagnoses[statuses.has_label("affirmed")])
    for text_index, diagnosis in denied:
        stances[text_index].only_denied.add(diagnosis)
    return stances


def _find_test_doubts(annotated: AnnotatedText, table: PassageTable, mask: BoolArray) -> BoolArray:
    """Return whether each passage is in `mask` and casts doubt on the testing, however mildly."""
    spans = annotated.matches.get_all_matches(
        "wording.verdicts.unsettled", "wording.verdicts.judgements"
    )
    spans = _select_in_passages(table, spans, mask)
    flags = {"is_judgement": spans.has_label("judgements"), "is_latin": annotated.is_latin(spans)}
    outcomes = apply_rules("test_doubt", annotated, Candidates(spans, flags=flags))
    return table.contains_label(outcomes, "doubt")


def _classify_signs(
    annotated: AnnotatedText, table: PassageTable, mentions: Mentions, mask: BoolArray
) -> tuple[Spans, Spans]:
    """Return the signs and abilities in the masked passages, by diagnosis and by outcome."""
    spans = annotated.matches.get_all_matches("diagnoses.signs", "diagnoses.abilities")
    spans = _select_in_passages(table, spans, mask)
    spans = spans[mentions.diagnoses.find_enclosing(spans.starts) == NOT_FOUND]
    is_sign = np.array([name.startswith("diagnoses.signs.") for name in spans.label_names])
    candidates = Candidates(
        spans, {}, {"is_sign": is_sign[spans.labels]}, {"relatives": mentions.relatives}
    )
    return label_with_diagnoses(spans), apply_rules("sign_status", annotated, candidates)


def _select_in_passages(table: PassageTable, spans: Spans, mask: BoolArray) -> Spans:
    return spans[np.append(mask, False)[table.spans.find_enclosing(spans.starts)]]


def _collect_pairs(annotated: AnnotatedText, spans: Spans) -> set[tuple[int, str]]:
    """Return the distinct pairs of a text's index and a label's name."""
    text_indices = annotated.find_text_indices(spans.starts).tolist()
    pairs = set(zip(text_indices, spans.labels.tolist(), strict=True))
    return {(text_index, spans.label_names[label]) for text_index, label in pairs}
