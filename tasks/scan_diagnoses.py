"""Map the source's diagnosis codes to diagnosis ids, and stage them for a discovery."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from config.settings import Settings
from db.connection import Cursor
from db.queue import flag_queue
from db.source.diagnoses import CodeCount, DiagnosesSource, open_diagnoses
from nightchart.errors import NightchartError
from nightchart.reports.consistency.diagnosis_codes import normalize_code
from nightchart.reports.consistency.flags import FLAGS_REVISION
from tasks.pools import RECORD_TYPES

MAX_NAMED_CODES = 5
# A value is named in a warning only if it is too short for free text and has no id-like number.
_NAMEABLE_CODE_PATTERN = re.compile(r"(?!.*\d{5})[ -~]{0,16}")


@dataclass(frozen=True)
class CodeSummary:
    relation_name: str
    row_count: int
    known_row_count: int  # Rows whose code is that of a diagnosis in `diagnoses.toml`.
    diagnoses_by_code: dict[str, str]
    warnings: list[str]


@dataclass(frozen=True)
class DiagnosesScan:
    """If `is_readable` and `is_staged` are both false, the stored diagnoses are kept."""

    is_readable: bool = True
    is_staged: bool = False  # False if the source has no table of diagnoses.
    warnings: list[str] = field(default_factory=list)


def summarize_codes(source: DiagnosesSource, row_limit: int | None = None) -> CodeSummary:
    """Classify the source's codes. A valid code of any other diagnosis is ignored."""
    # Deferred, since it loads NumPy.
    from nightchart.reports.extraction.diagnosis_names import find_diagnosis_by_code

    code_counts = source.count_codes(row_limit)
    diagnoses_by_code, unreadable_codes = {}, []
    for entry in code_counts:
        if not (code := normalize_code(entry.code)):
            unreadable_codes.append(entry)
        elif diagnosis := find_diagnosis_by_code(code):
            diagnoses_by_code[entry.code] = diagnosis
    relation_name = source.required_relation.name
    return CodeSummary(
        relation_name,
        sum(entry.row_count for entry in code_counts),
        sum(entry.row_count for entry in code_counts if entry.code in diagnoses_by_code),
        diagnoses_by_code,
        [_describe_unreadable_codes(relation_name, unreadable_codes)] if unreadable_codes else [],
    )


def scan_diagnoses(settings: Settings, cursor: Cursor) -> DiagnosesScan:
    """Copy the source's diagnoses to a temporary table. An error in the source is a warning."""
    if not settings.diagnoses.enabled:
        return DiagnosesScan()
    try:
        with open_diagnoses(settings, RECORD_TYPES["reports"]) as source:
            if not source.is_expected:
                return DiagnosesScan()
            summary = summarize_codes(source)
            with source.scan_diagnoses(list(summary.diagnoses_by_code)) as scan:
                flag_queue.load_diagnoses_scan(cursor, scan, summary.diagnoses_by_code)
    except NightchartError as error:
        warning = f"The source's diagnoses were not read, so flags use those read last. {error}"
        return DiagnosesScan(is_readable=False, warnings=[warning])
    return DiagnosesScan(is_staged=True, warnings=summary.warnings)


def apply_flag_inputs(settings: Settings, cursor: Cursor, scan: DiagnosesScan) -> None:
    """Store the diagnoses and the thresholds, and queue the patients whose flags they outdate."""
    if scan.is_staged:
        flag_queue.apply_diagnoses_scan(cursor)
    elif scan.is_readable:
        flag_queue.clear_diagnoses(cursor)
    parameters = flag_queue.FlagParameters(FLAGS_REVISION, settings.flags.to_thresholds())
    flag_queue.pin_parameters(cursor, parameters, scan.warnings)


def _describe_unreadable_codes(relation_name: str, codes: Sequence[CodeCount]) -> str:
    names = [
        f'"{entry.code}"'
        for entry in codes
        if _NAMEABLE_CODE_PATTERN.fullmatch(entry.code) and not entry.has_patient_id
    ][:MAX_NAMED_CODES]
    examples = f", such as {', '.join(names)}" if names else ""
    return (
        f"Rows of {relation_name} whose code cannot be read: "
        f"{sum(entry.row_count for entry in codes):,}{examples}. Flags ignore them. Give one "
        "ICD-9, ICD-10 or ICD-11 code in each row."
    )
