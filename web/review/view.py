"""The view model from which the macros in `report.html` render a report's row and body."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from itertools import count
from math import ceil, floor
from typing import NamedTuple

from markupsafe import Markup

from db.results.review import StoredReport
from nightchart.results import Quote
from web.review.criteria import ModelCriteria
from web.review.facts import FactFormatter
from web.review.highlighting import (
    RankedQuote,
    flatten_cells,
    flatten_lines,
    highlight_passage,
    highlight_text,
)
from web.review.reasons import describe_conclusion_conflict
from web.review.texts import NoTextReason
from web.review.translations import Translations, format_percent

# By a passage's side of the likeliest label, and then by its side of its diagnosis.
MAX_VISIBLE_PASSAGES = {
    ("for", "for"): 3,
    ("for", "against"): 2,
    ("against", "for"): 2,  # Signs of a diagnosis that the label lacks.
    ("against", "against"): 1,
}


class PassageView(NamedTuple):
    side: str
    rank: int
    html: str
    bearing: str  # `bearing`, `assertion` and `section` are display text.
    assertion: str
    section: str


class DisplayValue(NamedTuple):
    name: str
    value: str
    note: str = ""


@dataclass(frozen=True)
class ReportView:
    """The display values of one report, computed lazily so that a row is cheap and needs no text.

    `report` must already be verified against the source, which removes a stale result.
    """

    report: StoredReport
    translations: Translations
    zone: tzinfo
    criteria: ModelCriteria | None = None  # Criteria of the model that scored the report.
    text: str | NoTextReason = NoTextReason.NOT_EXTRACTED
    has_anchors: bool = False  # Give each finding an element id. Only one report on a page may.

    @cached_property
    def facts(self) -> FactFormatter:
        return FactFormatter(self.translations["language"])

    @property
    def date(self) -> str:
        authored_at = self.report.authored_at
        return f"{authored_at.astimezone(self.zone):%Y-%m-%d}" if authored_at else ""

    @property
    def demographics(self) -> str:
        """The patient's age and sex, formatted for display."""
        years, sex, age = self.report.age_years, self.report.sex or "", ""
        if years is not None:
            unit, number = ("months", round(12 * years)) if 0 < years < 3 else ("years", int(years))
            age = self.translations[unit].format(number)
        return f"{age} {self.translations['sexes'].get(sex.lower(), sex)}".strip()

    @cached_property
    def ranking(self) -> list[str]:
        """The labels in descending order of probability."""
        probabilities = self.report.probabilities or {}
        return sorted(probabilities, key=lambda label: -probabilities[label])

    @cached_property
    def displayed_probabilities(self) -> list[DisplayValue]:
        """The label probabilities; empty if withheld as unfamiliar, invalid or conflicting."""
        if not self.report.probabilities or self.report.reason not in (None, "unsure"):
            return []
        probabilities = [self.report.probabilities[label] for label in self.ranking]
        # A withheld result must not be rounded up to the threshold that it missed.
        if self.report.reason and self.criteria:
            probabilities[0] = min(probabilities[0], round(self.criteria.min_probability, 2) - 0.01)
        return [
            DisplayValue(self.format_label(label), format_percent(probability))
            for label, probability in zip(self.ranking, probabilities, strict=True)
            if probability >= 0.01 or label in self.ranking[:2]
        ]

    @property
    def threshold(self) -> str:
        return format_threshold(self.criteria) if self.criteria else ""

    @property
    def explanation(self) -> str:
        """The reason why there is no label, or the meaning of a label such as "both"."""
        report, translations, criteria = self.report, self.translations, self.criteria
        if report.label and criteria:
            if report.label in criteria.excluded_labels:
                return str(
                    translations["none_of"].format(
                        self._join_labels(
                            criteria.excluded_labels[report.label], translations["nor"]
                        )
                    )
                )
            return self._join_labels(criteria.combined_labels.get(report.label, []))
        if report.reason == "unsure" and self.displayed_probabilities and criteria:
            return str(
                translations["below_threshold"].format(
                    *self.displayed_probabilities[:2], self.threshold
                )
            )
        if report.reason == "conflicting_impression" and self.ranking:
            clause = describe_conclusion_conflict(report, self.ranking[0], criteria, translations)
            return str(translations["against_impression"].format(self.top_label_name, clause))
        if report.reason == "unfamiliar" and criteria and criteria.is_familiar_by_findings:
            return str(translations["unfamiliar_findings"])
        if report.reason == "conflicting_scores" and (conflict := self._describe_score_conflict()):
            return conflict
        return str(translations["reasons"].get(report.reason, report.reason or ""))

    @property
    def impression(self) -> str:
        return flatten_lines(self.report.impression or "")

    @property
    def headline_scores(self) -> list[DisplayValue]:
        """The IQ and adaptive score, each annotated if it is corrected or only an earlier one."""
        display_values = []
        for field in ("fsiq", "adaptive_score"):
            value = getattr(self.report, field)
            is_current_flags = [
                score.is_current
                for score in self.report.scores
                if score.value == value and score.measure in _MEASURES_BY_FIELD[field]
            ]
            note = (
                self.translations["earlier"]
                if is_current_flags and not any(is_current_flags)
                else ""
            )
            if any(
                fields.get("measure") in _MEASURES_BY_FIELD[field]
                for correction in self.report.corrections
                for fields in filter(None, (correction.original, correction.replacement))
            ):
                note = self.facts.translations["corrections"]["short_mark"]
            display_values.append(
                DisplayValue(self.translations[field], "" if value is None else f"{value:g}", note)
            )
        return display_values

    @property
    def top_passage(self) -> PassageView | None:
        """The strongest supporting passage that is not already part of the impression."""
        if not self.ranking or self.report.reason in ("unfamiliar", "invalid_session"):
            return None
        impression = self.report.impression or ""
        for ranked_quote in self._ranked_quotes:
            if ranked_quote.side == "for" and ranked_quote.quote.sentence not in impression:
                return self._build_passage(ranked_quote)
        return None

    @property
    def passage_groups(self) -> dict[str, list[PassageView]]:
        """The visible passages by heading: for and against each diagnosis, or else each label."""
        groups: dict[str, list[PassageView]] = {}
        for ranked_quote in self._ranked_quotes:
            if not ranked_quote.is_extra:
                heading = self._format_heading(ranked_quote.quote)
                groups.setdefault(heading, []).append(self._build_passage(ranked_quote))
        return groups

    @property
    def extra_passages(self) -> list[PassageView]:
        """The initially hidden passages, as phrases only: expanding them highlights the text."""
        return [
            self._build_passage(ranked_quote)
            for ranked_quote in self._ranked_quotes
            if ranked_quote.is_extra
        ]

    @property
    def top_label_name(self) -> str:
        return self.format_label(self.ranking[0])

    @property
    def no_text_message(self) -> str | None:
        return None if isinstance(self.text, str) else self.translations["no_text"][self.text.value]

    @property
    def html(self) -> Markup:
        """The highlighted text, or the result's stored passages if the text is unavailable."""
        if isinstance(self.text, str):
            return highlight_text(self.text, self._ranked_quotes, self.report, self.has_anchors)
        quotes = sorted(self.report.evidence, key=lambda quote: quote.start_char)
        unique_quotes = {quote.sentence: quote for quote in quotes}.values()
        return Markup().join(
            Markup("<p>%s</p>") % highlight_passage(quote) for quote in unique_quotes
        )

    @cached_property
    def _ranked_quotes(self) -> list[RankedQuote]:
        """The quotes in display order. The diagnoses of the likeliest label come first."""
        groups: dict[tuple[str | None, str, str], list[Quote]] = {}
        for quote in self.report.evidence:
            side = "for" if quote.contribution >= 0 else "against"
            groups.setdefault((quote.diagnosis, quote.direction or side, side), []).append(quote)
        entries = []
        for (diagnosis, direction, side), quotes in groups.items():
            order = (direction != side, diagnosis or "", direction == "against")
            visible_count = MAX_VISIBLE_PASSAGES[side, direction]
            entries += [
                (index >= visible_count, order, side, quote) for index, quote in enumerate(quotes)
            ]
        entries.sort(key=lambda entry: entry[:2])
        ranks = {"for": count(1), "against": count(1)}
        return [
            RankedQuote(quote, side, next(ranks[side]), is_extra)
            for is_extra, _, side, quote in entries
        ]

    def _build_passage(self, ranked_quote: RankedQuote) -> PassageView:
        quote, side, rank, is_extra = ranked_quote
        content = flatten_cells(quote.quote) if is_extra else highlight_passage(quote)
        # "He stayed seated" negates a symptom, but nothing in it is denied.
        assertion = "" if quote.direction == "against" else quote.assertion
        return PassageView(
            side,
            rank,
            content,
            self._format_bearing(quote),
            self.translations["assertions"].get(assertion, ""),
            self._format_unnamed_measure(quote) or quote.section or "",
        )

    def _format_unnamed_measure(self, quote: Quote) -> str:
        """Return the measure of a quote that is only a number, as in a table's row."""
        if any(map(str.isalpha, quote.quote)):
            return ""
        return ", ".join(
            self.facts.format_measure(score.measure)
            for score in self.report.scores
            if quote.start_char <= score.start_char < quote.end_char
        )

    def _format_heading(self, quote: Quote) -> str:
        if quote.diagnosis:
            key = "for" if quote.direction == "for" else "against_diagnosis"
        else:
            key = "for" if quote.contribution >= 0 else "against"
        return str(self.translations[key].format(self._format_subject(quote)))

    def _format_subject(self, quote: Quote) -> str:
        """Return the quote's diagnosis or else its label, for use within a sentence."""
        if not quote.diagnosis:
            return self.format_label(quote.supports)
        return self.facts.format_inline_diagnosis_name(quote.diagnosis)

    def _format_bearing(self, quote: Quote) -> str:
        name = self._format_subject(quote)
        if quote.bearing == "against_other" and not quote.diagnosis:
            other_label = self.ranking[quote.supports == self.ranking[0]]
            # Against a combined label, the evidence concerns only the component that differs.
            parts = self.criteria.combined_labels.get(other_label, []) if self.criteria else []
            name = self._join_labels(
                part for part in parts if part != quote.supports
            ) or self.format_label(other_label)
        return str(self.translations["bearings"][quote.bearing or "unknown"].format(name))

    def format_label(self, label: str) -> str:
        """Format `label` for use in a sentence, where "speaks against both" would mislead."""
        if self.criteria and label in self.criteria.combined_labels:
            return self._join_labels(self.criteria.combined_labels[label])
        if self.criteria and label in self.criteria.excluded_labels:
            return f"“{label}”"
        return self.facts.translate_label(label)

    def _join_labels(self, labels: Iterable[str], separator: str = " + ") -> str:
        return separator.join(map(self.facts.translate_label, labels))

    def _describe_score_conflict(self) -> str | None:
        if not self.criteria or not self.ranking:
            return None
        for field, (minimum, maximum) in self.criteria.score_ranges.get(
            self.ranking[0], {}
        ).items():
            value = getattr(self.report, field)
            if value is not None and not minimum <= value <= maximum:
                direction, limit = (
                    ("below", ceil(minimum)) if value < minimum else ("above", floor(maximum))
                )
                template = self.translations["against_scores"][direction]
                return str(
                    template.format(
                        self.top_label_name, self.translations["in_full"][field], value, limit
                    )
                )
        return None


_MEASURES_BY_FIELD = {"fsiq": ("fsiq", "nviq"), "adaptive_score": ("adaptive_composite", "sq")}


def format_threshold(criteria: ModelCriteria) -> str:
    return f"{min(criteria.min_probability, 0.99):.0%}"
