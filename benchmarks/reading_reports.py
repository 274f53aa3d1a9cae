"""Generate synthetic reports, and edit them to change one clinical fact.

Each language has a TOML file of sentence templates. In a template, `{a|b}` is a random choice,
`$name` is a placeholder, and `~` is a sentence ending, which depends on the report's style.
"""

import re
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from string import Template

ADHD, DISABILITY = LABELS = ("adhd", "intellectual_disability")
_CHOICE_PATTERN = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class TemplatedReport:
    label: str
    style: dict[str, str]
    background: list[str]
    signs: list[str]
    scores: str
    iq: int
    adaptive_score: int
    conclusion: str

    @property
    def text(self) -> str:
        slots = {
            "background": self._format_bullets(self.background),
            "signs": self._format_bullets(self.signs),
            "scores": Template(self.scores).substitute(iq=self.iq, sq=self.adaptive_score),
        }
        page = Template(self.style["page"]).substitute(slots)
        if self.conclusion:
            page += self.style["closing"] + self.conclusion
        return (page + self.style["footer"]).replace("~", self.style["ending"])

    def _format_bullets(self, sentences: list[str]) -> str:
        return "".join(self.style["bullet"] + sentence for sentence in sentences).strip()


class TemplatedReportGenerator:
    def __init__(self, templates_path: Path) -> None:
        self.templates = tomllib.loads(templates_path.read_text(encoding="utf-8"))
        self.random = Random(0)

    def generate_report(self, label: str) -> TemplatedReport:
        style = self.random.choice(self.templates["styles"])
        signs = self._sample_sentences(label, 4) + self._generate_other_findings(label)
        iq, adaptive_score = self._generate_scores(label)
        background, scores = (
            self._sample_sentences("background", 5),
            self._sample_sentence("scores"),
        )
        conclusion = self._generate_diagnosis(style, label)
        return TemplatedReport(
            label, style, background, signs, scores, iq, adaptive_score, conclusion
        )

    def generate_checklist(self, label: str) -> str:
        """Return a checklist in which only the numbers and check marks depend on `label`."""
        iq, adaptive_score = self._generate_scores(label)
        probability = 0.8 if label == ADHD else 0.2
        checklist_lines = [
            f"{symptom} ({'+' if self.random.random() < probability else '-'})"
            for symptom in self.templates["symptoms"]
        ]
        return "\n".join(
            [self._sample_sentence("table", iq=iq, sq=adaptive_score), *checklist_lines]
        )

    def raise_iq(self, report: TemplatedReport) -> str:
        return replace(report, iq=self.random.randint(95, 115)).text

    def deny_symptoms(self, report: TemplatedReport) -> str:
        signs = self._generate_symptom_sentences("denied", 6)
        return replace(report, signs=signs, conclusion=self._sample_sentence("not_met")).text

    def deny_symptoms_without_conclusion(self, report: TemplatedReport) -> str:
        return replace(
            report, signs=self._generate_symptom_sentences("denied", 6), conclusion=""
        ).text

    def attribute_to_brother(self, report: TemplatedReport) -> str:
        conclusion = self._sample_sentence("brother_concluded")
        return replace(report, signs=self._generate_brother_signs(), conclusion=conclusion).text

    def attribute_to_brother_without_conclusion(self, report: TemplatedReport) -> str:
        return replace(report, signs=self._generate_brother_signs(), conclusion="").text

    def swap_diagnosis(self, report: TemplatedReport) -> str:
        other_label = DISABILITY if report.label == ADHD else ADHD
        return replace(report, conclusion=self._generate_diagnosis(report.style, other_label)).text

    def invalidate_results(self, report: TemplatedReport) -> str:
        return replace(report, conclusion=self._sample_sentence("invalid")).text

    def make_normal(self, report: TemplatedReport) -> str:
        return replace(
            report,
            signs=self._sample_sentences("normal", 4),
            conclusion=self._sample_sentence("well"),
        ).text

    def make_depressed(self, report: TemplatedReport) -> str:
        conclusion = self._generate_diagnosis(report.style, "depressed")
        return replace(
            report, signs=self._sample_sentences("depressed", 4), conclusion=conclusion
        ).text

    def prepend_notice(self, report: TemplatedReport) -> str:
        return "\n".join([*self._sample_sentences("notice", 12), "", report.text])

    def append_notice(self, report: TemplatedReport) -> str:
        return "\n".join([report.text, "", *self._sample_sentences("notice", 12)])

    def _generate_other_findings(self, label: str) -> list[str]:
        """Return findings that include denied symptoms and a brother's symptoms.

        The training set needs both, or an edited report is withheld only for its unseen words.
        """
        symptoms = self._sample_sentences("symptoms", 3)
        keys = ["affirmed" if label == ADHD else "denied"] * 2 + ["denied"]
        findings = [
            self._sample_sentence(key, symptom=symptom)
            for key, symptom in zip(keys, symptoms, strict=True)
        ]
        return findings + self.random.choice([[], self._generate_brother_signs()[:3]])

    def _generate_scores(self, label: str) -> tuple[int, int]:
        low, high = (85, 120) if label == ADHD else (42, 69)
        return self.random.randint(low, high), self.random.randint(low, high)

    def _generate_diagnosis(self, style: dict[str, str], label: str) -> str:
        """Return the diagnosis as a bare name or as a sentence, according to `style`."""
        names = self.templates["names"][label]
        if style["concludes"] == "by name":
            return self._expand_choices(self.random.choice(names))
        return self._sample_sentence("concluded", name=self._expand_choices(names[0]))

    def _generate_brother_signs(self) -> list[str]:
        child = self.templates["child"]
        signs = [
            sign.replace(child, self._sample_sentence("brother"))
            for sign in self._sample_sentences(ADHD, 5)
        ]
        return [self._sample_sentence("brother_diagnosed"), *signs]

    def _generate_symptom_sentences(self, key: str, count: int) -> list[str]:
        return [
            self._sample_sentence(key, symptom=symptom)
            for symptom in self._sample_sentences("symptoms", count)
        ]

    def _sample_sentence(self, key: str, **slots: object) -> str:
        return Template(self._sample_sentences(key, 1)[0]).safe_substitute(slots)

    def _sample_sentences(self, key: str, count: int) -> list[str]:
        return [
            self._expand_choices(template)
            for template in self.random.sample(self.templates[key], count)
        ]

    def _expand_choices(self, template: str) -> str:
        return _CHOICE_PATTERN.sub(lambda match: self.random.choice(match[1].split("|")), template)
