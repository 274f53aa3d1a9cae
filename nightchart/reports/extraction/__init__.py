"""Extract what a report states, whatever a model predicts: its scores, conclusion and validity."""

from dataclasses import dataclass, field

import numpy as np

from nightchart.reports.extraction.conclusion import find_conclusion
from nightchart.reports.extraction.diagnoses import classify_mentions
from nightchart.reports.extraction.diagnosis_list import list_diagnoses
from nightchart.reports.extraction.impression import quote_impressions
from nightchart.reports.extraction.passages import PassageTable
from nightchart.reports.extraction.scores import extract_scores
from nightchart.reports.extraction.stance import Stance, read_stances
from nightchart.reports.extraction.status_resolution import resolve_statuses
from nightchart.reports.extraction.text_flags import find_text_flags
from nightchart.reports.extraction.validity import find_invalidity
from nightchart.reports.symptoms.extraction import extract_symptoms
from nightchart.results import Diagnosis, Flag, PsychometricScore, Symptom
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.documents.pictures import LARGE_PICTURE_MARKER


@dataclass(slots=True)
class Facts:
    fsiq: float | None
    adaptive_score: float | None
    scores: list[PsychometricScore]
    impression: str | None
    is_invalid: bool
    # The valid, current scores: measure, value and offset in the batch. "fsiq" and "adaptive" are
    # the two fields above.
    usable: list[tuple[str, float, int]]
    is_psychological: bool  # The text has a score or the vocabulary of a psychological report.
    stance: Stance
    diagnoses: list[Diagnosis] = field(default_factory=list)
    symptoms: list[Symptom] = field(default_factory=list)
    symptom_spans: list[tuple[int, int]] = field(default_factory=list)  # In the batch, by symptom.
    # The flags that only the text can raise. `consistency.flags` derives the others from the facts.
    text_flags: list[Flag] = field(default_factory=list)
    has_unread_picture: bool = False  # The text has no current IQ, and a large picture may hold it.


def extract_facts(annotated: AnnotatedText) -> list[Facts]:
    """Return the facts of each text in the batch."""
    invalid_targets, invalid_sessions = find_invalidity(annotated)
    scores = extract_scores(annotated, invalid_targets)
    texts, table = annotated.text_spans, PassageTable(annotated)
    terms = annotated.get_spans("wording.validity.psychological")
    is_psychological = terms.count_inside(texts.starts, texts.ends) > 0
    is_psychological |= np.array([bool(report.cognitive_scores) for report in scores], dtype=bool)
    score_offsets = [offset for report in scores for _, _, offset in report.usable]
    has_score = table.contains(np.array(score_offsets, dtype=np.intp))
    mentions = classify_mentions(annotated)
    conclusion = find_conclusion(
        annotated, table, mentions, has_score, is_psychological[table.text_indices]
    )
    resolutions = resolve_statuses(table, mentions, conclusion)
    facts = []
    for report_scores, impression, targets, has_terms, stance, diagnoses, flags, symptoms in zip(
        scores,
        quote_impressions(annotated, table, mentions, conclusion),
        invalid_targets,
        is_psychological.tolist(),
        read_stances(annotated, table, mentions, conclusion, has_score, resolutions),
        list_diagnoses(annotated, mentions, resolutions),
        find_text_flags(annotated, invalid_sessions),
        extract_symptoms(annotated),
        strict=True,
    ):
        values = {measure: value for measure, value, _ in report_scores.usable}
        facts.append(
            Facts(
                fsiq=values.get("fsiq"),
                adaptive_score=values.get("adaptive"),
                scores=report_scores.scores,
                impression=impression,
                is_invalid="session" in targets,
                usable=report_scores.usable,
                is_psychological=has_terms,
                stance=stance,
                diagnoses=diagnoses,
                symptoms=symptoms.symptoms,
                symptom_spans=symptoms.spans,
                text_flags=flags,
            )
        )
    for report_facts, text in zip(facts, annotated.original_texts, strict=True):
        report_facts.has_unread_picture = report_facts.fsiq is None and LARGE_PICTURE_MARKER in text
    return facts
