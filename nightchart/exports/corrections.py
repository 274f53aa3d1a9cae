"""Describe physicians' verdicts and corrections in the words that every export format uses."""

from collections.abc import Mapping
from typing import Any

from nightchart.exports.rows import CurrentReport, ReportCorrection, ReportVerdict

_VERBS = {"change": "changed", "remove": "struck out", "add": "added"}


def is_label_rejected(report: CurrentReport, verdict: ReportVerdict | None) -> bool:
    return bool(verdict and report.label and verdict.label != report.label)


def format_correction(correction: ReportCorrection) -> str:
    """Return a phrase such as "kim changed the score fsiq 86 to fsiq 68"."""
    facts = filter(None, (correction.original, correction.replacement))
    return (
        f"{correction.username} {_VERBS[correction.action]} the {correction.fact} "
        f"{' to '.join(map(format_fact_fields, facts))}"
    )


def format_fact_fields(fields: Mapping[str, Any]) -> str:
    """Format a correction's `original` or `replacement`."""
    if "measure" in fields:
        name = f"{fields['measure']} {fields['value']:g}"
        session = None if fields["is_current"] else "earlier" if fields["is_valid"] else "invalid"
        qualifiers = [fields["instrument"], fields["informant"], session, fields["tested_on"]]
    else:
        name = fields.get("diagnosis") or fields["symptom"]
        keys = ("status", "severity", "presentation", "assertion", "informant")
        qualifiers = [fields.get(key) for key in keys]
    return qualify_text(name, *qualifiers)


def qualify_text(text: str, *qualifiers: str | None) -> str:
    return f"{text} ({', '.join(filter(None, qualifiers))})" if any(qualifiers) else text
