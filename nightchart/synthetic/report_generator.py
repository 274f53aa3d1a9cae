"""Generate the text of a synthetic report from findings and label-independent sentences."""

from datetime import date
from random import Random
from typing import Any

from nightchart.synthetic.patients import SyntheticPatient, draw_scores
from nightchart.synthetic.phrase_renderer import PhraseRenderer, load_phrases
from nightchart.synthetic.scores import (
    choose_band_name,
    format_percentile,
    render_rating_scale,
    render_score_table,
)

_SECTION_NAMES = ("referral", "history", "observation", "results", "summary", "impression", "plan")
# The traits that determine the label, and all the traits that a psychologist screens for.
_LABEL_TRAITS = ("inattention", "hyperactivity", "disability")
_SCREENED_TRAITS = (*_LABEL_TRAITS, "autism", "depression", "anxiety", "learning")
_MAX_MODERATE_IQ = 49


class ReportGenerator:
    """Generates the report of one visit. `diagnosed_conditions` is wrong in 5% of reports."""

    def __init__(
        self, patient: SyntheticPatient, random: Random, visit_date: date | None = None
    ) -> None:
        """The report states `visit_date`, or else a random date."""
        self.patient, self._random = patient, random
        self._phrases = load_phrases(patient.language)
        self.style = random.choice(list(self._phrases["styles"]))
        self._style: dict[str, Any] = self._phrases["styles"][self.style]
        self.scores = draw_scores(patient, random)
        self._renderer = PhraseRenderer(
            random, self._build_template_fields(visit_date), self._style.get("register", "plain")
        )

        profile = patient.profile
        is_misdiagnosed = random.random() < 0.05
        self.diagnosed_conditions = profile.misdiagnosis if is_misdiagnosed else profile.conditions
        self._is_hedged = is_misdiagnosed or random.random() < 0.07
        self._traits = self._get_traits(profile.conditions)
        # An incidental trait is one that the patient shows without having its disorder.
        incidental_traits = self._get_traits(self.diagnosed_conditions)
        if random.random() < 0.3 and "typical" not in self.diagnosed_conditions:
            incidental_traits.append(
                random.choice(("inattention", "inattention", "hyperactivity", "anxiety"))
            )
        self._incidental_traits = [
            trait for trait in dict.fromkeys(incidental_traits) if trait not in self._traits
        ]
        present_traits = self._traits + self._incidental_traits
        if "borderline" in present_traits:
            present_traits += ["disability", "learning"]
        elif "disability" in present_traits:
            present_traits.append("learning")
        self._absent_traits = [trait for trait in _SCREENED_TRAITS if trait not in present_traits]

        self._sections: dict[str, list[str]] = {name: [] for name in _SECTION_NAMES}
        self.findings: list[str] = []
        self.includes_fsiq = random.random() < 0.96
        self.includes_adaptive_score = random.random() < 0.65
        self._add_history()
        self._add_observation()
        self._add_results()
        self._add_conclusion()
        self.text = self._format_report()

    def _build_template_fields(self, visit_date: date | None) -> dict[str, object]:
        patient, random, words = self.patient, self._random, self._phrases["words"]
        visit_date = visit_date or date(
            random.randint(2023, 2026), random.randint(1, 12), random.randint(1, 28)
        )
        return {
            **words[patient.sex],
            **words[self._age_group],
            **self.scores,
            "age": patient.age,
            "wechsler": "K-WISC-V" if patient.language == "ko" else "WISC-V",
            "year": visit_date.year,
            "month": visit_date.month,
            "day": visit_date.day,
            "earlier_year": visit_date.year - 2,
        }

    @property
    def _age_group(self) -> str:
        return "child" if self.patient.age < 13 else "teen"

    def _get_traits(self, conditions: tuple[str, ...]) -> list[str]:
        traits = ["inattention" if name == "adhd" else name for name in conditions]
        if "adhd" in conditions and self.patient.is_hyperactive:
            traits.append("hyperactivity")
        return traits

    def _add_text(self, section: str, text: str, is_finding: bool = False) -> None:
        self._sections[section].append(text)
        if is_finding:
            self.findings.append(text)

    def _add_random_phrases(
        self, section: str, phrases: list[str], count: int, is_finding: bool = False
    ) -> None:
        for phrase in self._random.sample(phrases, min(count, len(phrases))):
            self._add_text(section, self._renderer.render_phrase([phrase]), is_finding)

    def _add_background(self, section: str, min_count: int, max_count: int) -> None:
        count = self._random.randint(min_count, max_count)
        self._add_random_phrases(section, self._phrases["background"][section], count)

    def _add_signs(self, section: str, count: int) -> None:
        """Add `count` signs in total across all traits, so that length does not leak the label."""
        traits = self._random.sample(self._traits, len(self._traits))
        for index, trait in enumerate(traits):
            trait_count = len(range(index, count, len(traits)))
            self._add_random_phrases(
                section, self._phrases["findings"][trait][section], trait_count, True
            )

    def _add_history(self) -> None:
        random, render = self._random, self._renderer.render_phrase
        background, findings = self._phrases["background"], self._phrases["findings"]
        self._add_text("referral", render(background["referral"]))
        self._add_text("history", render(background["stage"][self._age_group]))
        self._add_background("history", 2, 3)
        self._add_signs("history", random.randint(2, 3))
        for trait in self._incidental_traits:
            self._add_text("history", render(findings[trait]["history"]))
        has_checklist = random.random() < self._style["checklists"]
        if self._absent_traits and not has_checklist and random.random() < 0.65:
            trait = random.choice(self._absent_traits)
            sign, second_sign = random.sample(findings[trait]["signs"], 2)
            denial = render(background["denial"], sign=sign, second_sign=second_sign)
            self._add_text("history", denial, trait in _LABEL_TRAITS)
        if random.random() < 0.3:
            relative_condition = random.choice(
                ("adhd", "adhd", "disability", "autism", "depression")
            )
            sign = random.choice(findings[self._get_traits((relative_condition,))[0]]["signs"])
            name = self._choose_diagnosis_name(relative_condition, is_moderate=False)
            self._add_text(
                "history", render(background["relative"], their_diagnosis=name, their_sign=sign)
            )
        if random.random() < 0.15:
            self._add_text("history", render(self._phrases["scores"]["earlier"]))
        if has_checklist:
            self._add_checklist()

    def _add_checklist(self) -> None:
        random, checklist = self._random, self._phrases["stationery"]["checklist"]
        present_mark, absent_mark = random.choice(checklist["marks"])
        lines = [random.choice(checklist["titles"])]
        for trait in _SCREENED_TRAITS[:-1]:
            if trait in self._traits or trait in self._absent_traits:
                sign = self._renderer.render_phrase(self._phrases["findings"][trait]["signs"])
                lines.append(sign + (absent_mark if trait in self._absent_traits else present_mark))
                if trait in _LABEL_TRAITS or trait in self._traits:
                    self.findings.append(lines[-1])
        self._add_text("history", "\n".join(lines))

    def _add_observation(self) -> None:
        self._add_background("observation", 1, 2)
        self._add_signs("observation", self._random.randint(1, 2))
        absent_traits = [trait for trait in _LABEL_TRAITS if trait in self._absent_traits]
        if absent_traits and self._random.random() < 0.5:
            phrases = self._phrases["findings"][self._random.choice(absent_traits)]["absent"]
            self._add_text("observation", self._renderer.render_phrase(phrases), True)

    def _add_results(self) -> None:
        random, renderer, phrases = self._random, self._renderer, self._phrases["scores"]
        fsiq = self.scores["fsiq"]
        self._add_background("results", 1, 2)
        if self.includes_fsiq and random.random() < self._style["tables"]:
            self._add_text("results", render_score_table(self.scores, phrases, renderer), True)
        elif self.includes_fsiq:
            score_fields = {
                "band": choose_band_name(fsiq, phrases, renderer),
                "percentile": format_percentile(fsiq),
            }
            self._add_text("results", renderer.render_phrase(phrases["fsiq"], **score_fields), True)
            if random.random() < 0.5:
                self._add_text("results", renderer.render_phrase(phrases["indexes"]))
        if self.includes_adaptive_score:
            band_name = choose_band_name(self.scores["adaptive"], phrases, renderer)
            self._add_text(
                "results",
                renderer.render_phrase(phrases["adaptive"], adaptive_band=band_name),
                True,
            )
        if random.random() < 0.55:
            if "inattention" in self._traits:
                level = "raised" if random.random() < 0.88 else "mild"
            else:
                level = (
                    "mild"
                    if {"inattention", "hyperactivity"} & {*self._incidental_traits}
                    else "normal"
                )
            self._add_text("results", render_rating_scale(level, phrases, renderer), True)
        self._add_signs("results", 1)

    def _choose_diagnosis_name(self, condition: str, is_moderate: bool) -> str:
        diagnoses = self._phrases["diagnoses"]
        name = self._renderer.expand_choices(self._random.choice(diagnoses[condition]["names"]))
        return name.format(severity=diagnoses["disability"]["severity"][is_moderate])

    def _add_conclusion(self) -> None:
        render, diagnoses = self._renderer.render_phrase, self._phrases["diagnoses"]
        impression = self._phrases["impression"]
        impression_templates = impression[self._style["impression"]]
        for condition in self.diagnosed_conditions:
            self._add_text("summary", render(diagnoses[condition]["summary"]), True)
        if "typical" in self.diagnosed_conditions:
            self._add_text("impression", render(impression_templates["none"]), True)
        else:
            is_moderate = self.scores["fsiq"] <= _MAX_MODERATE_IQ
            names = [
                self._choose_diagnosis_name(condition, is_moderate)
                for condition in self.diagnosed_conditions
            ]
            if self.diagnosed_conditions == ("adhd",) and not self._is_hedged:
                presentation = "combined" if self.patient.is_hyperactive else "inattentive"
                names[0] += self._renderer.expand_choices(
                    self._random.choice(diagnoses["adhd"][presentation])
                )
            # Only the last diagnosis is hedged.
            suspected_names = [names.pop()] if self._is_hedged else []
            for templates, diagnosis_names in (
                (impression_templates["sure"], names),
                (impression_templates["unsure"], suspected_names),
            ):
                if diagnosis_names:
                    diagnosis = impression["and"].join(diagnosis_names)
                    self._add_text("impression", render(templates, diagnosis=diagnosis), True)
        self._add_background("plan", 1, 2)

    def _format_report(self) -> str:
        random, boilerplate = self._random, self._phrases["stationery"]
        bullet = random.choice(self._style.get("bullets", [None]))
        sections = {
            name: _join_section_parts(parts, bullet) for name, parts in self._sections.items()
        }
        if self._style["impression"] == "field":
            sections["impression"] = "; ".join(self._sections["impression"])
        parts = [self._renderer.expand_choices(self._style["layout"]).format_map(sections)]
        # Headers and footers are never conjugated, whatever the report's register.
        plain_renderer = PhraseRenderer(random, self._renderer.fields, "plain")
        if random.random() < 0.3:
            parts.insert(0, plain_renderer.render_phrase(boilerplate["headers"]))
        if random.random() < 0.3:
            parts.append(plain_renderer.render_phrase(boilerplate["footers"]))
        return "\n\n".join(parts).replace(": \n", ":\n")


def _join_section_parts(parts: list[str], bullet: str | None) -> str:
    """Join sentences as a paragraph or with `bullet`. Multiline parts keep their line breaks."""
    if bullet is not None:
        return "\n".join(part if "\n" in part else bullet + part for part in parts)
    text = " ".join(f"\n{part}\n" if "\n" in part else part for part in parts)
    return text.replace(" \n", "\n").replace("\n ", "\n").rstrip("\n")
