"""The `current_*` views as JSON Lines, and as CSV with spreadsheet formulas escaped."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from types import GenericAlias

from msgspec import Raw, Struct
from msgspec.json import Decoder, encode
from msgspec.structs import asdict, astuple

from nightchart.exports.corrections import format_correction, qualify_text
from nightchart.exports.rows import (
    CurrentFlag,
    CurrentItem,
    CurrentReport,
    ReportCorrection,
    StoredDiagnosis,
    StoredFlag,
    StoredScore,
    StoredSymptom,
    decode_corrections,
    decode_diagnoses,
    decode_flags,
    decode_probabilities,
    decode_quotes,
    decode_scores,
    decode_symptoms,
    decode_verdict,
    format_quote,
)
from nightchart.results import Diagnosis, Quote, Symptom

FORMULA_PREFIXES = "=+-@＝＋－＠"  # Korean Excel also accepts the full-width forms.
_FORMULA_PREFIX_SET = frozenset(FORMULA_PREFIXES)
# By field of `CurrentReport`: the class of that list's entries.
ENTRY_CLASSES: dict[str, type[Struct]] = {
    "evidence": Quote,
    "scores": StoredScore,
    "diagnoses": StoredDiagnosis,
    "symptoms": StoredSymptom,
    "corrections": ReportCorrection,
}


def format_csv_line(values: Iterable[object]) -> bytes:
    """Encode one CSV line, in which strings are always quoted and None is an unquoted blank."""
    cells = [
        quote_csv_cell(value) if isinstance(value, str) else _format_other_cell(value)
        for value in values
    ]
    return f"{','.join(cells)}\r\n".encode()


def _format_other_cell(value: object) -> str:
    if isinstance(value, dict):
        return quote_csv_cell(encode(value).decode())
    return "" if value is None else str(value)


def quote_csv_cell(text: str) -> str:
    """Quote `text`, prefixing an apostrophe if a spreadsheet would evaluate it as a formula."""
    prefix = "\"'" if text.lstrip()[:1] in _FORMULA_PREFIX_SET else '"'
    return prefix + text.replace('"', '""') + '"'


def iter_json_lines(rows: Iterable[object]) -> Iterator[bytes]:
    return (encode(row) + b"\n" for row in rows)


def iter_entries_json_lines(list_name: str, reports: Iterable[CurrentReport]) -> Iterator[bytes]:
    """Yield a line for each entry in the list `list_name` of each report."""
    return iter_json_lines(
        {"id": report.id} | asdict(entry) | {"verdict": report.verdict}
        for report, entry in _iter_entries(list_name, reports)
    )


def iter_entries_csv(list_name: str, reports: Iterable[CurrentReport]) -> Iterator[bytes]:
    rows = (
        (report.id, *astuple(entry), _get_verdict_label(report.verdict))
        for report, entry in _iter_entries(list_name, reports)
    )
    return iter_csv_lines(["id", *ENTRY_CLASSES[list_name].__struct_fields__, "verdict"], rows)


def iter_flags_csv(flags: Iterable[CurrentFlag]) -> Iterator[bytes]:
    rows = (
        (asdict(flag) | {"verdict": _get_verdict_label(flag.verdict)}).values() for flag in flags
    )
    return iter_csv_lines(CurrentFlag.__struct_fields__, rows)


def iter_predictions_csv(reports: Iterable[CurrentReport]) -> Iterator[bytes]:
    column_names = list(CurrentReport.__struct_fields__)
    column_names.insert(column_names.index("probabilities"), "probability")
    return iter_csv_lines(column_names, map(_build_prediction_cells, reports))


def iter_items_csv(items: Iterable[CurrentItem]) -> Iterator[bytes]:
    return iter_csv_lines(CurrentItem.__struct_fields__, map(astuple, items))


def _get_verdict_label(verdict_json: Raw) -> str | None:
    verdict = decode_verdict(verdict_json)
    return verdict.label if verdict else None


def _iter_entries(
    list_name: str, reports: Iterable[CurrentReport]
) -> Iterator[tuple[CurrentReport, Struct]]:
    decode = Decoder(GenericAlias(list, ENTRY_CLASSES[list_name])).decode
    return ((report, entry) for report in reports for entry in decode(getattr(report, list_name)))


def _build_prediction_cells(report: CurrentReport) -> tuple[object, ...]:
    probabilities = str(report.probabilities, "utf-8")
    evidence = "\n".join(
        [
            f"{quote.rank}. {format_quote(quote)} for {quote.supports}, {quote.contribution:+.2f}"
            for quote in decode_quotes(report.evidence)
        ]
    )
    return (
        report.id,
        report.patient_id,
        report.state,
        report.reason,
        report.label,
        report.label and decode_probabilities(probabilities)[report.label],
        None if probabilities == "null" else probabilities,
        report.unquoted,
        report.content_hash,
        report.model_version,
        report.scored_at,
        report.unfamiliar_share,
        evidence or None,
        report.reading_revision,
        report.source_digest,
        report.fsiq,
        report.adaptive_score,
        report.impression,
        _format_scores(report) or None,
        report.authored_at,
        report.age_years,
        report.sex,
        report.department,
        format_diagnoses(decode_diagnoses(report.diagnoses)) or None,
        format_symptoms(decode_symptoms(report.symptoms)) or None,
        "\n".join(map(_format_flag, decode_flags(report.flags))) or None,
        _get_verdict_label(report.verdict),
        "\n".join(map(format_correction, decode_corrections(report.corrections))) or None,
    )


def _format_flag(flag: StoredFlag) -> str:
    return f"{flag.rule}{' (closed)' if flag.status == 'closed' else ''}: {flag.message}"


def _format_scores(report: CurrentReport) -> str:
    return "; ".join(_format_score(score, report) for score in decode_scores(report.scores))


def _format_score(score: StoredScore, report: CurrentReport) -> str:
    status = None
    if score.is_valid is False:
        status = "invalid"
    elif not score.is_current:
        is_unknown = score.is_valid is None and report.reason == "invalid_session"
        status = "invalid or earlier" if is_unknown else "earlier"
    return qualify_text(f"{score.measure} {score.value:g}", score.informant, status)


def format_diagnoses(diagnoses: Iterable[Diagnosis]) -> str:
    return "; ".join(
        qualify_text(entry.diagnosis, entry.status, entry.severity, entry.presentation)
        for entry in diagnoses
    )


def format_symptoms(symptoms: Iterable[Symptom]) -> str:
    """Format each distinct symptom, with its assertion unless that is `present`."""
    return "; ".join(
        dict.fromkeys(
            qualify_text(entry.symptom, None if entry.assertion == "present" else entry.assertion)
            for entry in symptoms
        )
    )


def iter_csv_lines(
    column_names: Sequence[str], rows: Iterable[Iterable[object]]
) -> Iterator[bytes]:
    # Without the BOM, Excel decodes UTF-8 in the machine's legacy code page.
    yield BOM_UTF8 + f"{','.join(column_names)}\r\n".encode()
    yield from map(format_csv_line, rows)
