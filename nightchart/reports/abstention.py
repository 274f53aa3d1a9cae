"""Convert scores to calibrated probabilities, and decide when to abstain from giving a label."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nightchart.arrays import BoolArray, FloatArray, IntArray, softmax
from nightchart.reports.chunking import MAX_TEXT_CHARACTERS
from nightchart.reports.out_of_distribution import Familiarity

MIN_TEXT_MORPHEMES = 8

REASON_DESCRIPTIONS = {
    "empty": "There is no text.",
    "too_long": f"The text is over {MAX_TEXT_CHARACTERS:,} characters.",
    "too_short": f"The text has fewer than {MIN_TEXT_MORPHEMES} words that carry meaning.",
    "unrecognised": "Too few of the words are known: another language or subject, or garbled.",
    "invalid_session": "The psychologist says that the results of this session are not valid.",
    "unread_picture": "No IQ was found, and a large picture, which is not read, may hold it.",
    "unfamiliar": "The wording is unlike that of the reports that the model was trained on.",
    "conflicting_impression": "The report's own words do not support the likeliest label.",
    "conflicting_scores": "The IQ or adaptive score is outside the likeliest label's range.",
    "unsure": "No label is likely enough.",
}
"""The reasons for giving no label. Those after `unrecognised` keep probabilities and evidence."""

# The key of each `AbstentionPolicy` field in model files. Keys are part of the model's version.
_STORED_KEYS = {
    "inverse_temperature": "sharpness",
    "min_probability": "least_probability",
    "min_bigram_score": "least_known_pairs",
    "min_known_word_ratio": "least_known_words",
    "min_finding_count": "min_finding_count",
    "min_familiar_word_ratio": "min_familiar_word_ratio",
}


def select_first_reason(abstention_reason: str, conflict_reason: str | None) -> str:
    """Return the reason that comes first in `REASON_DESCRIPTIONS`, or "" if neither is set."""
    if abstention_reason and conflict_reason:
        return min(abstention_reason, conflict_reason, key=list(REASON_DESCRIPTIONS).index)
    return conflict_reason or abstention_reason


def find_top_two_labels(scores: FloatArray) -> tuple[IntArray, IntArray]:
    order = np.argsort(-scores, axis=1, kind="stable")
    return order[:, 0], order[:, 1]


def build_margin_weights(
    top_labels: IntArray, runner_up_labels: IntArray, label_count: int
) -> FloatArray:
    """Return per-text weights on the label scores that give the top label's margin."""
    one_hot = np.eye(label_count)
    weights: FloatArray = one_hot[top_labels] - one_hot[runner_up_labels]
    return weights


@dataclass(frozen=True)
class AbstentionPolicy:
    """The calibration temperature and abstention thresholds, all fitted on out-of-fold data."""

    inverse_temperature: float
    min_probability: float
    min_bigram_score: float
    min_known_word_ratio: float
    # A text with this many known findings is familiar in any wording. None if findings never do.
    min_finding_count: int | None
    min_familiar_word_ratio: float  # Under `min_known_word_ratio`, not even findings help.

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Self:
        """Build a policy from a model file's `settings["judge"]`."""
        return cls(**{name: settings[key] for name, key in _STORED_KEYS.items()})

    def to_settings(self) -> dict[str, Any]:
        """Return the fields under the keys that model files use."""
        return {key: getattr(self, name) for name, key in _STORED_KEYS.items()}

    def compute_probabilities(self, scores: FloatArray) -> FloatArray:
        return softmax(self.inverse_temperature * scores)

    def has_unfamiliar_wording(self, familiarity: Familiarity) -> BoolArray:
        min_ratio = max(self.min_known_word_ratio, self.min_familiar_word_ratio)
        return (familiarity.known_word_ratios <= min_ratio) | (
            familiarity.bigram_scores < self.min_bigram_score
        )

    def has_familiar_findings(self, familiarity: Familiarity) -> BoolArray:
        return familiarity.finding_counts >= (self.min_finding_count or np.inf)

    def get_reasons(self, probabilities: FloatArray, familiarity: Familiarity) -> NDArray[np.str_]:
        """Return the first applicable abstention reason for each text, or "" if there is none."""
        conditions = {
            "too_short": familiarity.morpheme_counts < MIN_TEXT_MORPHEMES,
            "unrecognised": familiarity.known_word_ratios <= self.min_known_word_ratio,
            "unfamiliar": self.has_unfamiliar_wording(familiarity)
            & ~self.has_familiar_findings(familiarity),
            "unsure": probabilities.max(axis=1) < self.min_probability,
        }
        return np.select(list(conditions.values()), list(conditions), "")
