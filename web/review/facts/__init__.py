"""Format a report's diagnoses, symptoms, scores and flags in the user's language."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from msgspec import convert

from nightchart.dsm5 import DOMAINS_BY_PREFIX
from nightchart.reports.corrections.patterns import FactKind
from nightchart.results import Diagnosis, Flag, PsychometricScore, Symptom
from nightchart.text.lexicon.instruments import load_instruments
from nightchart.text.normalization import collapse_whitespace
from web.review.translations import load_translations

_STATUS_ORDER = ("affirmed", "suspected", "deferred", "excluded", "historical")
_SCORE_TYPES = ("t", "count", "mean")  # Those that a measure's suffix states.
_FACT_CLASSES = {"score": PsychometricScore, "diagnosis": Diagnosis, "symptom": Symptom}


class SymptomDomain(NamedTuple):
    key: str
    present: dict[str, list[Symptom]]  # By code, in the order of DSM-5.
    negated: list[str]  # The names of those that are only denied, or described as intact.


class ScoreGroup(NamedTuple):
    heading: str
    is_current: bool
    scores: list[PsychometricScore]


class FactFormatter:
    def __init__(self, language: str) -> None:
        self.language = language
        self.translations = load_translations(language, "web.review.facts")

    def sort_diagnoses(self, diagnoses: Iterable[Diagnosis]) -> list[Diagnosis]:
        return sorted(diagnoses, key=lambda entry: _STATUS_ORDER.index(entry.status))

    def format_diagnosis_name(self, diagnosis_id: str, quote: str = "") -> str:
        """Return the name of a single disorder, or else the report's own words for it."""
        group_name = self.translations["diagnosis_groups"].get(diagnosis_id)
        fallback = collapse_whitespace(quote) or group_name or diagnosis_id.replace("_", " ")
        return str(self.translations["diagnoses"].get(diagnosis_id, _capitalize(fallback)))

    def format_inline_diagnosis_name(self, diagnosis_id: str) -> str:
        """Return the name for use within a sentence: in lowercase, unless it is an acronym."""
        name = self.format_diagnosis_name(diagnosis_id)
        return name if name[1:2].isupper() else name[0].lower() + name[1:]

    def translate_label(self, label: str) -> str:
        """Translate a label that is a diagnosis's English name. Return any other unchanged."""
        return _load_names_by_english_name(self.language).get(label.casefold(), label)

    def get_diagnosis_key(self, entry: Diagnosis) -> str:
        """Return a key that is equal for the entries of one disorder."""
        is_single = entry.diagnosis in self.translations["diagnoses"]
        return entry.diagnosis if is_single else f"{entry.diagnosis} {(entry.icd10 or '')[:3]}"

    def format_diagnosis(self, entry: Diagnosis) -> str:
        name = self.format_diagnosis_name(entry.diagnosis, entry.quote)
        if entry.diagnosis not in self.translations["diagnoses"]:
            return name
        specifiers = filter(None, (entry.presentation, entry.severity))
        return ", ".join([name, *(self.translations["specifiers"][key] for key in specifiers)])

    @cached_property
    def symptom_names(self) -> dict[str, str]:
        """By code. An adaptive deficit's name includes its domain."""
        prefix = f"{self.translations['domains']['adaptive']}: "
        return {
            code: prefix + name if domain == "adaptive" else name
            for domain, names in self.translations["symptoms"].items()
            for code, name in names.items()
        }

    def format_fact(self, kind: FactKind, entry: Any) -> str:
        """Return one line with every field of `entry` that a physician can correct."""
        if kind == "score":
            name, details = self.format_measure(entry.measure), self._format_score_heading(entry)
            return f"{name} {entry.value:g} ({details})"
        if kind == "diagnosis":
            name = self.format_diagnosis(entry)
            if entry.severity and entry.diagnosis not in self.translations["diagnoses"]:
                name += f", {self.translations['specifiers'][entry.severity]}"
            return f"{name} ({self.translations['statuses'][entry.status]})"
        parts = self.translations["assertions"][entry.assertion], self.format_observers([entry])
        return f"{self.symptom_names[entry.symptom]} ({' · '.join(filter(None, parts))})"

    def format_corrected_fields(self, kind: FactKind, fields: Mapping[str, Any]) -> str:
        """Format a correction's `original` or `replacement`, without the quote of its text."""
        span = {"start_char": 0, "end_char": 0, "quote": ""}
        return self.format_fact(kind, convert({**fields, **span}, _FACT_CLASSES[kind]))

    def group_symptoms(self, symptoms: Sequence[Symptom]) -> list[SymptomDomain]:
        """Return the patient's own symptoms in the two ADHD domains, then the adaptive ones."""
        domains = []
        for key in (*DOMAINS_BY_PREFIX.values(), "adaptive"):
            present: dict[str, list[Symptom]] = {}
            negated = []
            for code, name in self.translations["symptoms"][key].items():
                findings = [symptom for symptom in symptoms if symptom.symptom == code]
                if matches := [finding for finding in findings if finding.assertion == "present"]:
                    present[code] = matches
                elif any(finding.assertion == "negated" for finding in findings):
                    negated.append(name)
            domains.append(SymptomDomain(key, present, negated))
        return domains

    def format_observers(self, findings: Iterable[Symptom]) -> str:
        """Return who saw `findings` and where, such as "teacher, at school · parent"."""
        informants, settings = self.translations["informants"], self.translations["settings"]
        observers = (
            ", ".join(filter(None, (informants.get(entry.informant), settings.get(entry.setting))))
            for entry in findings
        )
        return " · ".join(dict.fromkeys(filter(None, observers)))

    def group_scores(self, scores: Iterable[PsychometricScore]) -> list[ScoreGroup]:
        """Group by session, instrument and informant, this evaluation first, without repeats."""
        order = {measure: index for index, measure in enumerate(self.translations["measures"])}
        groups: dict[tuple[str, bool], dict[tuple[str, float], PsychometricScore]] = {}
        for score in sorted(scores, key=lambda score: order.get(score.measure, len(order))):
            group = groups.setdefault((self._format_score_heading(score), score.is_current), {})
            group.setdefault((score.measure, score.value), score)
        return sorted(
            (ScoreGroup(*key, list(group.values())) for key, group in groups.items()),
            key=lambda group: not group.is_current,
        )

    def format_measure(self, measure: str) -> str:
        if name := self.translations["measures"].get(measure):
            return str(name)
        catalog, (scale, _, score_type) = load_instruments(), measure.rpartition("_")
        if score_type not in _SCORE_TYPES or measure in catalog.scales:
            scale, score_type = measure, ""
        condition, _, remainder = scale.partition("_")
        terms = [catalog.scales.get(scale)]
        if scale not in catalog.scales and condition in catalog.conditions:
            terms = [catalog.conditions[condition], catalog.scales.get(remainder)]
        name = scale.replace("_", " ")
        if self.language == "ko":
            words = [
                next((word for word in term.names if not word.isascii()), term.id)
                for term in filter(None, terms)
            ]
            name = " ".join(words).replace("_", " ") or name
        name = _capitalize(name).replace("Adhd", "ADHD")
        return f"{name}{self.translations['score_types'].get(score_type, '')}"

    def format_flag(self, flag: Flag) -> str:
        details: dict[str, object] = dict(flag.details)
        key, templates = flag.rule, self.translations["flag_messages"]
        match flag.rule:
            case "low_scores_without_diagnosis":
                details["scores"] = ", ".join(
                    f"{self.translations['flag_measures'][measure]} {value:g}"
                    for measure, value in flag.details.items()
                )
            case "self_harm_mentioned":
                key += "_repeatedly" if "passage_count" in details else ""
            case "score_decline":
                key += "_dated" if details["previous_date"] else ""
            case "symptoms_without_diagnosis":
                details["counts"] = ", ".join(
                    self.translations["domain_count"].format(name.lower(), details[domain])
                    for domain, name in self.translations["domains"].items()
                    if domain in details
                )
            case "unresolved_differential":
                key = str(details["status"])
                details["name"] = self.format_diagnosis_name(str(details["diagnosis"]), flag.quote)
            case "informant_disagreement":
                for field in ("clinical_informant", "normal_informant"):
                    details[field] = self.translations["informants"].get(
                        details[field], details[field]
                    )
                construct = str(details["construct"])
                details["construct"] = self.translations["constructs"].get(
                    construct
                ) or self.format_measure(construct)
        return str(templates[key].format_map(details))

    def _format_score_heading(self, score: PsychometricScore) -> str:
        notes = self.translations["score_notes"]
        parts = [score.instrument, self.translations["informants"].get(score.informant)]
        if score.is_valid is False:
            parts.append(notes["estimate" if score.measure.endswith("_iq") else "invalid"])
        elif not score.is_current:
            # Validity is unknown in a result that an earlier release stored.
            parts += [notes["earlier" if score.is_valid else "not_current"], score.tested_on]
        return _capitalize(" · ".join(filter(None, parts)) or notes["current"])


@cache
def _load_names_by_english_name(language: str) -> dict[str, str]:
    english_facts = FactFormatter("en")
    return {
        english_facts.format_diagnosis_name(diagnosis).casefold(): name
        for diagnosis, name in FactFormatter(language).translations["diagnoses"].items()
        if language != "en"
    }


def _capitalize(text: str) -> str:
    return text[:1].upper() + text[1:]
