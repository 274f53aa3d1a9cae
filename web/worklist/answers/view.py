"""The view model that formats questionnaire responses in the user's language."""

from dataclasses import dataclass
from functools import lru_cache

from db.answer_keys import KeyApproval
from db.worklist.entries import StoredResponse
from nightchart.answers.key import Key
from nightchart.answers.keyfiles import load_key
from nightchart.answers.normalization import normalize_text
from web.review.translations import load_translations

MAX_GRID_COLUMNS = 6  # The number that fits a tablet screen or a printed page.

_load_key = lru_cache(64)(load_key)


@dataclass(frozen=True)
class ResponseForm:
    response: StoredResponse
    approval: KeyApproval | None  # Approval of the key that scored the response.

    @property
    def source_key(self) -> tuple[str, str]:
        return self.response.instrument, self.response.id

    @property
    def key(self) -> Key | None:
        return _load_key(self.approval.content) if self.approval else None


class AnswersView:
    def __init__(self, forms: list[ResponseForm], language: str) -> None:
        self.translations = load_translations(language, "web.worklist.answers")
        self.unscored_forms = [form for form in forms if not form.response.scales]
        scored_forms = [form for form in forms if form.response.scales]
        # The first grid has the newest responses. Each is sorted by informant, then oldest first.
        groups = (
            scored_forms[start : start + MAX_GRID_COLUMNS][::-1]
            for start in range(0, len(scored_forms), MAX_GRID_COLUMNS)
        )
        self.grids = [sorted(group, key=self.format_informant) for group in groups]
        self.credits = sorted({form.key.credit for form in scored_forms if form.key} - {""})

    def format_informant(self, form: ResponseForm) -> str:
        informant = (form.response.informant or "").strip()
        return str(
            self.translations["informants"].get(
                normalize_text(informant), informant or self.translations["no_informant"]
            )
        )

    def format_name(self, format_name: str) -> str:
        """Translate a scale, screen or band name. A site-defined name is left untranslated."""
        return str(self.translations["names"].get(format_name, format_name.replace("_", " ")))

    def format_range(self, low: float, high: float) -> str:
        endpoints = dict.fromkeys(f"{round(endpoint, 2):g}" for endpoint in (low, high))
        return "\N{EN DASH}".join(endpoints)

    def format_rule(self, key: Key, screen: str) -> str:
        rule = key.screens[screen]
        terms = (
            self.translations["rules"][key.scales[name].method].format(
                scale=self.format_name(name), floor=minimum, items=len(key.scales[name].items)
            )
            for name, minimum in rule.at_least.items()
        )
        return str(self.translations["rules"][rule.needs].join(terms))

    def format_reason(self, form: ResponseForm) -> str:
        response, reasons = form.response, self.translations["reasons"]
        text = reasons.get(response.reason or response.state, reasons["other"])
        return str(
            text + (self.translations["at_item"].format(response.item) if response.item else "")
        )
