"""Decide whether a report's conclusion supports a label.

No word list holds every way to deny a diagnosis. So a conclusion must affirm or raise the label's
diagnosis, or describe its signs, and any wording that the rules do not know supports nothing.
"""

from collections.abc import Sequence

from nightchart.reports.consistency.label_mapping import LabelMeaning, SeveritiesByDiagnosis
from nightchart.reports.extraction import Facts
from nightchart.reports.extraction.diagnosis_names import load_diagnoses
from nightchart.results import Diagnosis


def is_label_supported(meaning: LabelMeaning, facts: Facts, is_binary: bool) -> bool:
    """A text with no conclusion supports any label.

    The exception is a model that must choose (`is_binary`), if every sign of its choice is denied.
    """
    stance, label_diagnoses = facts.stance, meaning.diagnoses
    statuses = stance.statuses
    if not label_diagnoses:
        return all(
            statuses.get(diagnosis) not in ("affirmed", "suspected", "disputed")
            for diagnosis in meaning.excluded
        )
    combine = all if meaning.needs_all else any
    affirmed = {diagnosis for diagnosis, status in statuses.items() if status == "affirmed"}
    if affirmed & meaning.excluded:
        return False
    if combine(diagnosis in affirmed for diagnosis in label_diagnoses):
        return True
    # Beside another affirmed diagnosis, a suspected one supports its label only if it comes first.
    concluded = [
        diagnosis for diagnosis, status in statuses.items() if status in ("affirmed", "suspected")
    ]
    if stance.is_withheld or (
        not affirmed <= label_diagnoses and concluded[0] not in label_diagnoses
    ):
        return False
    # Signs suffice only where no other diagnosis is concluded instead.
    has_alternative = not {"affirmed", "suspected", "unlisted"}.isdisjoint(statuses.values())

    def is_diagnosis_supported(diagnosis: str) -> bool:
        if diagnosis in statuses:
            return statuses[diagnosis] in ("affirmed", "suspected", "implied")
        if has_alternative:
            return False
        is_in_range = _is_iq_in_range(diagnosis, facts.fsiq)
        if is_binary and diagnosis in stance.only_denied and not is_in_range:
            return False
        is_described = diagnosis in stance.described or (stance.has_score and is_in_range)
        return is_described or not stance.needs_signs

    return combine(map(is_diagnosis_supported, label_diagnoses))


def find_severity_conflicts(
    severities: SeveritiesByDiagnosis, diagnoses: Sequence[Diagnosis]
) -> list[Diagnosis]:
    """Return the concluded `diagnoses` whose stated severity is not among a label's."""
    return [
        entry
        for entry in diagnoses
        if entry.status in ("affirmed", "suspected") and entry.diagnosis in severities
        if entry.severity and entry.severity not in severities[entry.diagnosis]
    ]


def _is_iq_in_range(diagnosis: str, fsiq: float | None) -> bool:
    """Return whether `diagnosis` is defined by an IQ range that contains `fsiq`."""
    bounds = load_diagnoses()[diagnosis].fsiq
    return bool(bounds and fsiq is not None and bounds[0] <= fsiq <= bounds[1])
