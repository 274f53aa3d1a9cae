"""Resolve the mentions of each diagnosis in a conclusion to one status."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from nightchart.arrays import iter_rows
from nightchart.reports.extraction.conclusion import Conclusion
from nightchart.reports.extraction.diagnoses import (
    CONCLUDED_STATUSES,
    DENIED_STATUSES,
    UNLISTED_DIAGNOSIS,
    Mentions,
)
from nightchart.reports.extraction.passages import PassageTable

# If the mentions of one diagnosis differ, the earliest of these is its status.
_STATUS_PRECEDENCE = (
    *("affirmed", "excluded", "partly_excluded", "deferred", "suspected"),
    *("other_person", "historical", "mention", "implied"),
)
# The mentions of the highest tier decide.
_ADJACENT, _EARLIER, _FINAL = range(3)


class Resolution(NamedTuple):
    text_index: int
    diagnosis: str
    status: str  # An outcome of `diagnosis_status.toml`, or "disputed" for a contradiction.
    mention_indices: dict[str, list[int]]  # The mentions that decided it, by their own status.
    is_concluded: bool  # False if it is only near the conclusion, and so supports no label.


def resolve_statuses(
    table: PassageTable, mentions: Mentions, conclusion: Conclusion
) -> list[Resolution]:
    """Return one resolution for each text and diagnosis, in order of first mention."""
    diagnoses, statuses = mentions.diagnoses, mentions.statuses
    indices = table.spans.find_enclosing(statuses.starts)
    is_final = conclusion.is_final[indices]
    is_affirmed = table.contains_label(statuses, "affirmed")
    # A summary adds only its denials to an impression that affirms a diagnosis.
    is_overridden = table.has_any(conclusion.is_impression & is_affirmed)[indices] & ~is_final
    is_overridden &= ~statuses.has_label("excluded")
    is_relevant = conclusion.is_statement[indices] & ~is_overridden
    is_relevant |= conclusion.is_advice[indices] & statuses.has_label("implied")
    is_relevant &= statuses.has_label(*_STATUS_PRECEDENCE)
    is_final &= ~statuses.has_label("mention", "implied")
    tiers = np.where(is_relevant, np.where(is_final, _FINAL, _EARLIER), _ADJACENT)
    is_adjacent = conclusion.is_adjacent[indices] & ~is_overridden
    is_relevant |= is_adjacent & statuses.has_label(
        *CONCLUDED_STATUSES, *DENIED_STATUSES, "historical"
    )
    # By text and diagnosis, then by tier and status: the indices of the mentions.
    groups: dict[tuple[int, str], dict[int, dict[str, list[int]]]] = defaultdict(dict)
    for mention_index, text_index, diagnosis, status, tier in iter_rows(
        np.flatnonzero(is_relevant),
        table.text_indices[indices[is_relevant]],
        diagnoses.labels[is_relevant],
        statuses.labels[is_relevant],
        tiers[is_relevant],
    ):
        group = groups[text_index, diagnoses.label_names[diagnosis]].setdefault(tier, {})
        group.setdefault(statuses.label_names[status], []).append(mention_index)
    resolutions = []
    for (text_index, diagnosis), groups_by_tier in groups.items():
        candidates = groups_by_tier[tier := max(groups_by_tier)]
        status = min(candidates, key=_STATUS_PRECEDENCE.index)
        if diagnosis == UNLISTED_DIAGNOSIS:
            status = "unlisted" if "affirmed" in candidates else "mention"
        elif {"affirmed", "excluded"} <= candidates.keys():
            status = "disputed"
        resolutions.append(Resolution(text_index, diagnosis, status, candidates, tier > _ADJACENT))
    return resolutions
