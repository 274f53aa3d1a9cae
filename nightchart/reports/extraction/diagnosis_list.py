"""List each conclusion's diagnoses, with their code, status, severity and presentation."""

import re
from collections.abc import Iterator
from typing import Any, get_args

from nightchart.arrays import iter_rows
from nightchart.reports.extraction.diagnoses import UNLISTED_DIAGNOSIS, Mentions
from nightchart.reports.extraction.diagnosis_names import load_diagnoses
from nightchart.reports.extraction.specifiers import find_specifiers
from nightchart.reports.extraction.status_resolution import Resolution
from nightchart.results import Diagnosis, DiagnosisStatus, Severity
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.normalization import normalize_key

_DECISIVE_STATUSES: tuple[DiagnosisStatus, ...] = ("affirmed", "excluded", "deferred", "suspected")
_ICD10_PATTERN = re.compile(r"(?<![a-z])([fgrz]\d\d)\.?(\d*)")


def list_diagnoses(
    annotated: AnnotatedText, mentions: Mentions, resolutions: list[Resolution]
) -> list[list[Diagnosis]]:
    """Return the diagnoses of each text, in order of first mention."""
    results: list[list[Diagnosis]] = [[] for _ in annotated.original_texts]
    if not resolutions:
        return results
    specifiers = find_specifiers(annotated, mentions.extents)
    starts, ends = (row.tolist() for row in annotated.to_original_spans(*specifiers.names.bounds))
    extents = list(iter_rows(*mentions.extents.bounds))
    for resolution in resolutions:
        diagnosis, text_index = resolution.diagnosis, resolution.text_index
        for status, indices in _iter_statuses(resolution):
            codes = {index: _read_code(annotated.text, *extents[index]) for index in indices}
            for icd10, group in _group_by_code(diagnosis, codes).items():
                severity = _get_first(specifiers.severities, group)
                presentation = _get_first(specifiers.presentations, group)
                start, end = max(
                    ((starts[index], ends[index]) for index in group),
                    key=lambda bounds: bounds[1] - bounds[0],
                )
                entry = Diagnosis(
                    diagnosis,
                    icd10,
                    status,
                    None if status in ("excluded", "deferred") else severity,
                    presentation if diagnosis == "adhd" else None,
                    start,
                    end,
                    annotated.original_texts[text_index][start:end],
                )
                results[text_index].append(complete_diagnosis(entry))
    return results


def _iter_statuses(resolution: Resolution) -> Iterator[tuple[DiagnosisStatus, list[int]]]:
    """Yield each status to list, with its mentions.

    If the mentions of one disorder differ, the last decides. An id that covers several disorders
    can have several statuses.
    """
    groups = resolution.mention_indices
    if resolution.diagnosis == UNLISTED_DIAGNOSIS:
        return
    if outcomes := [outcome for outcome in _DECISIVE_STATUSES if outcome in groups]:
        if not load_diagnoses()[resolution.diagnosis].icd10_by_name:
            outcomes = [max(outcomes, key=lambda outcome: groups[outcome][-1])]
        yield from ((outcome, groups[outcome]) for outcome in outcomes)
    elif "partly_excluded" in groups:
        yield "excluded", groups["partly_excluded"]
    elif "historical" in groups:
        yield "historical", groups["historical"]


def _read_code(text: str, start: int, end: int) -> str | None:
    match = _ICD10_PATTERN.search(text, start, end)
    return ".".join(filter(None, match.groups())).upper() if match else None


def _group_by_code(diagnosis: str, codes: dict[int, str | None]) -> dict[str | None, list[int]]:
    """Group mention indices by `codes`, as F81.0 and F81.2 are two disorders with one id.

    A mention with no code joins the first group. A diagnosis with specifiers is one disorder.
    """
    first_code = next(filter(None, codes.values()), None)
    is_single = len(load_diagnoses()[diagnosis].icd10) > 1
    groups: dict[str | None, list[int]] = {}
    for index, code in codes.items():
        groups.setdefault(first_code if is_single else code or first_code, []).append(index)
    return groups


def _get_first(values: list[Any], indices: list[int]) -> Any:
    return next((values[index] for index in indices if values[index]), None)


def complete_diagnosis(entry: Diagnosis) -> Diagnosis:
    """Derive a missing code from the name and specifiers, or a missing severity from the code.

    A code gives no presentation, since F90.0 is any ADHD outside the United States.
    """
    diagnosis = load_diagnoses()[entry.diagnosis]
    codes = diagnosis.icd10
    if entry.icd10 is None:
        name = normalize_key(entry.quote)
        candidates = [
            code
            for code, parts in diagnosis.icd10_by_name.items()
            if any(normalize_key(part) in name for part in parts)
        ]
        keys = (entry.presentation, entry.severity, "default")
        entry.icd10 = next(iter(candidates + [codes[key] for key in keys if key in codes]), None)
    elif entry.severity is None:
        entry.severity = next(
            (key for key in get_args(Severity) if codes.get(key) == entry.icd10[:3]), None
        )
    return entry
