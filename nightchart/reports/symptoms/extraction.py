"""Find the symptoms of a batch of reports, with their assertions, informants and settings."""

from typing import NamedTuple

import numpy as np

from nightchart.arrays import FloatArray, IntArray, find_run_starts, iter_rows
from nightchart.reports.symptoms.codes import ADAPTIVE_CODES, SYMPTOM_CODES
from nightchart.reports.symptoms.model import SymptomModel, load_symptom_model
from nightchart.reports.symptoms.observers import find_observers
from nightchart.reports.symptoms.quotes import find_quote_spans
from nightchart.reports.symptoms.reranking import ClauseCandidates
from nightchart.results import Symptom
from nightchart.text.annotated_text import ASSERTIONS, AnnotatedText
from nightchart.text.context.scopes import find_lead_in_offsets, iter_list_items
from nightchart.text.rules import Candidates, apply_rules
from nightchart.text.spans import NOT_FOUND, Spans

_MIN_MENTION_SCORE = 0.4
_CONFIDENCE_DIGITS = 2
_MAX_LIST_LENGTH = 40  # In passages.


class ReportSymptoms(NamedTuple):
    symptoms: list[Symptom]  # In order, with at most one for each passage, code and assertion.
    spans: list[tuple[int, int]]  # The start and end of each symptom in the batch.


def extract_symptoms(
    annotated: AnnotatedText, model: SymptomModel | None = None
) -> list[ReportSymptoms]:
    """Return the symptoms of each text in the batch, by `model` or else by the shipped model."""
    reports = [ReportSymptoms([], []) for _ in annotated.original_texts]
    model = model or load_symptom_model()
    candidates = model.find_candidates(annotated)
    if not len(candidates.starts):
        return reports
    clauses, assertion_indices, confidences = _select_symptoms(
        annotated, candidates, model.score_candidates(annotated, candidates)
    )
    if not len(clauses):
        return reports
    observers, clauses = find_observers(annotated, clauses), find_quote_spans(annotated, clauses)
    rows = iter_rows(
        annotated.find_text_indices(clauses.starts),
        clauses.labels,
        assertion_indices,
        confidences.round(_CONFIDENCE_DIGITS),
        *annotated.to_original_spans(*clauses.bounds),
    )
    for row, observer, span in zip(rows, observers, iter_rows(*clauses.bounds), strict=True):
        text_index, code_index, assertion_index, confidence, start, end = row
        code, assertion = SYMPTOM_CODES[code_index], ASSERTIONS[assertion_index]
        quote = annotated.original_texts[text_index][start:end]
        symptoms, spans = reports[text_index]
        symptoms.append(Symptom(code, assertion, *observer, confidence, start, end, quote))
        spans.append(span)
    return reports


def _select_symptoms(
    annotated: AnnotatedText, candidates: ClauseCandidates, mention_scores: FloatArray
) -> tuple[Spans, IntArray, FloatArray]:
    """Return the clauses that show a symptom, with their assertion indices and confidences."""
    clauses = Spans(candidates.starts, candidates.ends, candidates.code_indices, SYMPTOM_CODES)
    is_likely = mention_scores >= _MIN_MENTION_SCORE
    annotated.record_trace("symptom_status", clauses[~is_likely], "unlikely", "none")
    clauses, negation_scores = clauses[is_likely], candidates.negation_scores[is_likely]
    passage_indices = annotated.passages.find_enclosing(clauses.starts)
    flags = {
        "is_in_recited_list": np.isin(passage_indices, _find_recited_lists(annotated)),
        "is_adaptive": clauses.has_label(*ADAPTIVE_CODES),
        "is_imperative": np.isin(
            annotated.passages.starts.take(passage_indices),
            annotated.get_spans("symptom_status.imperatives").starts,
        ),
        "is_negated": negation_scores > 0.5,
        "is_other_person": candidates.other_person_scores[is_likely] > 0.5,
    }
    anchors = {"end": Spans.from_bounds(clauses.ends - 1, clauses.ends)}
    outcomes = apply_rules("symptom_status", annotated, Candidates(clauses, anchors, flags))
    assertion_indices = np.full(len(clauses), NOT_FOUND)
    for assertion_index, assertion in enumerate(ASSERTIONS):
        assertion_indices[outcomes.has_label(assertion)] = assertion_index
    confidences = mention_scores[is_likely] * (np.abs(negation_scores - 0.5) + 0.5)

    group_keys = (assertion_indices, clauses.labels, passage_indices)
    order = np.lexsort((-confidences, *group_keys))
    indices = np.sort(order.take(find_run_starts(*(keys.take(order) for keys in group_keys))))
    indices = indices[assertion_indices.take(indices) != NOT_FOUND]
    return clauses[indices], assertion_indices[indices], confidences[indices]


def _find_recited_lists(annotated: AnnotatedText) -> list[int]:
    """Return the indices of the passages that are listed under a lead-in like "criteria are:"."""
    passages = annotated.passages
    indices = passages.find_enclosing(annotated.get_spans("symptom_status.recitals").starts)
    findings = annotated.get_spans("symptom_status.findings")
    if not len(indices := indices[~findings.any_inside(*passages[indices].bounds)]):
        return []
    return [
        index
        for lead_in_index in find_lead_in_offsets(annotated).keys() & indices.tolist()
        for index in iter_list_items(
            annotated, lead_in_index, min(lead_in_index + _MAX_LIST_LENGTH, len(passages))
        )
    ]
