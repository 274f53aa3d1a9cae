"""The view model of the corrections page: the options and present values of its forms."""

from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from db.worklist.corrections import StoredCorrection
from nightchart.reports.corrections.entries import (
    SESSIONS,
    format_measure_key,
    get_session,
    list_diagnosis_ids,
    load_score_definitions,
)
from nightchart.reports.corrections.patterns import FactKind
from nightchart.results import Informant, Presentation, Severity
from web.review.facts import FactFormatter
from web.review.translations import load_translations
from web.worklist.corrections.edits import FactRow

type Options = dict[str, str]  # Labels by value.

_NO_CHOICE = {"": "\N{EN DASH}"}
# The first field names the fact, so only the form that adds one has it.
_FIELD_NAMES = {
    "score": ("measure", "value", "session", "informant", "tested_on"),
    "diagnosis": ("diagnosis", "status", "severity", "presentation"),
    "symptom": ("symptom", "assertion", "informant"),
}


class CorrectionsView:
    def __init__(self, language: str) -> None:
        self.translations = load_translations(language, "web.worklist.corrections")
        self._facts = facts = FactFormatter(language)
        names = facts.translations
        self.options: dict[str, Options] = {
            "measure": _NO_CHOICE | self._list_measures(),
            "session": {key: names["score_notes"][key].capitalize() for key in SESSIONS},
            "informant": _NO_CHOICE
            | {key: names["informants"][key] for key in get_args(Informant)},
            "diagnosis": _NO_CHOICE
            | {key: facts.format_diagnosis_name(key) for key in list_diagnosis_ids()},
            "status": names["statuses"],
            "severity": _NO_CHOICE | {key: names["specifiers"][key] for key in get_args(Severity)},
            "presentation": _NO_CHOICE
            | {key: names["specifiers"][key] for key in get_args(Presentation)},
            "symptom": _NO_CHOICE | facts.symptom_names,
            "assertion": names["assertions"],
        }

    def get_values(self, kind: FactKind, row: FactRow | None) -> dict[str, str]:
        """Return the initial value of each field of the form for `row`, or for a new fact."""
        if not row:
            return dict.fromkeys(_FIELD_NAMES[kind], "")
        values = {name: getattr(row.entry, name, None) or "" for name in _FIELD_NAMES[kind][1:]}
        if kind == "score":
            values |= {"value": f"{row.entry.value:g}", "session": get_session(row.entry)}
        elif kind == "diagnosis" and row.entry.diagnosis != "adhd":
            del values["presentation"]
        return values

    def iter_submitted_values(self, form: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        """Yield the caption and the displayed value of each field that is filled in `form`."""
        for name, caption in self.translations["fields"].items():
            if value := form.get(name):
                yield caption, self.options.get(name, {}).get(value, value)

    def list_inactive_corrections(
        self, history: Sequence[StoredCorrection]
    ) -> list[tuple[StoredCorrection, str]]:
        """Return each correction that no longer applies, with the translation key of the cause."""
        causes = {
            correction.supersedes: "withdrawn" if correction.action == "withdraw" else "replaced"
            for correction in history
        }
        return [
            (correction, causes.get(correction.correction_id, "earlier_text"))
            for correction in history
            if not correction.is_current and correction.action != "withdraw"
        ]

    def _list_measures(self) -> Options:
        """Label each option with its instrument first, so that typing its name finds it."""
        return {
            format_measure_key(key): " · ".join(
                filter(None, (key[0], self._facts.format_measure(key[1])))
            )
            for key in load_score_definitions()
        }
