"""A linear classifier of a diagnosis's status, which corrects the rules where it is confident.

The rules know a closed list of wordings. The classifier also reads the rule's decision and the
words around the mention, so it carries over to wordings that no list has.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nightchart.arrays import BoolArray, FloatArray, iter_rows
from nightchart.hash_index import HashIndex
from nightchart.modelfile import ModelFile
from nightchart.reports.mention_status.features import compute_features, list_rule_ids
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.spans import Spans

MODEL_PATH = Path(__file__).with_name("model.zip")
STATUSES = ("affirmed", "suspected", "excluded", "deferred", "historical", "mention")

_CONCLUDED = ("affirmed", "suspected")
# By outcome of a rule: the statuses that may replace it. Nothing turns a denial into a diagnosis.
_REPLACEMENTS = {
    "affirmed": ("suspected", "excluded", "deferred", "historical"),
    "suspected": ("excluded", "deferred"),
    "excluded": ("deferred", "historical"),
    "partly_excluded": ("deferred", "historical"),
    "mention": (*_CONCLUDED, "excluded", "deferred", "historical"),
    "implied": (*_CONCLUDED, "historical"),
    "irrelevant": (*_CONCLUDED, "excluded"),
}
# These rules read a code or a cue that leaves no doubt.
_FINAL_RULE_IDS = (
    *("coded_entry", "entry_with_subtype", "entry_with_specifier", "raised_before"),
    *("adjective", "names_instrument", "question", "question_answered_no", "question_answered_yes"),
    *("criteria_met", "still_meets_criteria", "still_applies", "past_diagnosis_confirmed"),
)
# These rules find a sign of a denial that no rule knows.
_DOUBTING_RULE_IDS = (
    *("weakened", "disclaimer", "resemblance_contradicted", "korean_unknown_judgement"),
    *("opinion_of_another", "opinion_of_another_korean"),
)


class _Model(NamedTuple):
    key_index: HashIndex[np.uint64]
    weights: FloatArray  # By key and status.
    min_probabilities: dict[str, float]  # By kind of change.


def revise_statuses(
    annotated: AnnotatedText, diagnoses: Spans, statuses: Spans, phrases: Spans
) -> Spans:
    """Return the rules' `statuses` with the classifier's corrections."""
    rule_ids, model = list_rule_ids(), _load_model()
    is_final = np.isin(rule_ids, _FINAL_RULE_IDS)[statuses.labels]
    # The words after a list may concern only its last diagnosis.
    is_final |= statuses.has_label("affirmed") & diagnoses.any_inside(statuses.ends, phrases.ends)
    indices = np.flatnonzero(statuses.has_label(*_REPLACEMENTS) & ~is_final)
    is_doubted = np.isin(rule_ids, _DOUBTING_RULE_IDS)[statuses.labels]
    is_doubted |= _is_decided_nearby(annotated, diagnoses, statuses)
    # An earlier rule may have decided a mention that is also denied.
    is_doubted |= annotated.has_assertion(statuses, "negated")
    labels = statuses.labels.copy()
    features = compute_features(annotated, statuses[indices], phrases[indices])
    all_odds = np.exp(features.build_matrix(model.key_index, len(indices)) @ model.weights)
    for index, status_index, odds in iter_rows(indices, all_odds.argmax(axis=1), all_odds):
        status = STATUSES[status_index]
        outcome = statuses.label_names[labels[index]]
        if status not in _REPLACEMENTS[outcome] or (status in _CONCLUDED and is_doubted[index]):
            continue
        change = "remove" if outcome in _CONCLUDED else "add" if status in _CONCLUDED else "refine"
        # A diagnosis is removed for the probability of all other statuses together.
        support = sum(odds) - odds[STATUSES.index(outcome)] if change == "remove" else max(odds)
        if support >= model.min_probabilities[change] * sum(odds):
            labels[index] = len(statuses.label_names) + status_index
            mention = statuses[index : index + 1]
            annotated.record_trace("diagnosis_status", mention, "classifier", status)
    return Spans(statuses.starts, statuses.ends, labels, (*statuses.label_names, *STATUSES))


def _is_decided_nearby(annotated: AnnotatedText, diagnoses: Spans, statuses: Spans) -> BoolArray:
    """Return whether a rule decided another mention of the diagnosis in the same conclusion.

    Without a conclusion's heading, the paragraph stands for it.
    """
    starts = statuses.starts
    scope_starts = np.where(
        annotated.find_headings(starts).has_label("impression", "summary"),
        annotated.find_scope_bounds("section", starts)[0],
        annotated.find_scope_bounds("paragraph", starts)[0],
    )
    keys = scope_starts * len(diagnoses.label_names) + diagnoses.labels
    is_decided = statuses.has_label(*_CONCLUDED, "excluded", "deferred")
    return np.isin(keys, keys[is_decided]) & ~is_decided


@cache
def _load_model() -> _Model:
    file = ModelFile.load(MODEL_PATH)
    weights = file.arrays["weights"].astype(np.float64)
    return _Model(HashIndex(file.arrays["keys"]), weights, file.settings["min_probabilities"])
