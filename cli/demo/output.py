"""Print a sample of the demo's results, queried from the public views."""

from typing import Any

from msgspec import convert
from rich.padding import Padding
from rich.text import Text

from cli.console import get_console, print_table
from config.settings import Settings
from db.schema import open_transaction
from db.synthetic_emr import (
    fetch_sample_answers,
    fetch_sample_facts,
    fetch_sample_flags,
    fetch_sample_items,
    fetch_sample_quotes,
    fetch_sample_reports,
)
from nightchart.exports.rows import format_diagnosis_id
from nightchart.exports.tables import format_diagnoses, format_symptoms
from nightchart.results import Diagnosis, Symptom
from nightchart.text.normalization import collapse_whitespace
from web.review.highlighting import flatten_cells, flatten_lines
from web.review.translations import format_percent, load_translations


def print_sample_facts(settings: Settings) -> None:
    with open_transaction(settings) as cursor:
        reports, flags = fetch_sample_facts(cursor), fetch_sample_flags(cursor)
    print_table(["report", "IQ", "diagnoses", "symptoms"], map(_format_facts_row, reports))
    get_console().print("A flag is a prompt to look, and its absence shows nothing.")
    print_table(["record", "flag", "others of its rule"], flags)


def print_sample_reports(settings: Settings) -> None:
    with open_transaction(settings) as cursor:
        for report in fetch_sample_reports(cursor):
            get_console().print(
                Text(f"\n{report.report_id}: {_format_outcome(report)}", style="bold")
            )
            lines = [Text(_format_facts(report))]
            lines += map(_format_passage, fetch_sample_quotes(cursor, report.report_id))
            for line in lines:
                get_console().print(Padding(line, (0, 0, 0, 2), expand=False))


def print_sample_answers(settings: Settings) -> None:
    with open_transaction(settings) as cursor:
        answers = fetch_sample_answers(cursor)
    get_console().print("DSM-5 symptoms in the answers. These are screens, and no diagnosis.")
    print_table(
        ["report", "label", "informant", "inattention", "hyperactivity"],
        map(_format_response_row, answers),
    )


def print_sample_items(settings: Settings) -> None:
    with open_transaction(settings) as cursor:
        items = fetch_sample_items(cursor)
    print_table(["item", "domain", "symptom", "reverse worded"], items)


def _format_facts_row(report: Any) -> list[str]:
    return [
        report.id,
        f"{report.fsiq:g}",
        format_diagnoses(convert(report.diagnoses, list[Diagnosis])),
        format_symptoms(convert(report.symptoms, list[Symptom])),
    ]


def _format_response_row(response: Any) -> list[str]:
    counts = []
    for domain in ("inattention", "hyperactivity_impulsivity"):
        count = response.symptoms[domain]
        bounds = "-".join(map(str, sorted({count["low"], count["high"]})))
        counts.append(f"{bounds} {count['screen']}")
    return [response.report_id, response.label, response.informant, *counts]


def _format_outcome(report: Any) -> str:
    top_label = max(report.probabilities, key=report.probabilities.get)
    if report.label:
        return f"{report.label}, {format_percent(report.probabilities[top_label])}"
    return f"needs review ({report.reason}); it resembles {top_label}"


def _format_facts(report: Any) -> str:
    adaptive_text = f", adaptive score {report.adaptive_score:g}" if report.adaptive_score else ""
    impression = f" Impression: {flatten_lines(report.impression)}" if report.impression else ""
    return collapse_whitespace(f"IQ {report.fsiq:g}{adaptive_text}.{impression}")


def _format_passage(quote: Any) -> Text:
    """Format a passage with its quote in brackets, which remain visible without color."""
    sentence, phrase = (
        collapse_whitespace(flatten_cells(text)) for text in (quote.sentence, quote.quote)
    )
    prefix, phrase, suffix = sentence.strip("· ").partition(phrase)
    direction, color = ("for", "cyan") if quote.contribution > 0 else ("against", "yellow")
    note = load_translations("en")["assertions"].get(quote.assertion)
    if quote.diagnosis:
        note = f"{quote.direction} {format_diagnosis_id(quote.diagnosis)}"
    return Text.assemble(
        (f"{direction + ':':9}", color),
        prefix,
        (f"[{phrase}]", color),
        suffix,
        (f" ({note})" if note else "", "dim"),
    )
