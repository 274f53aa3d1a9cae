"""Load the labeled texts: the report bank, the items bank and whole reports.

A line of `bank/*.txt` is `CODES<TAB>clause`. CODES is `none`, or codes separated by spaces, and a
leading `-` marks a denied symptom or an intact ability.
"""

import json
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from nightchart.items.training_data import load_training_statements
from nightchart.reports.symptoms.codes import ADAPTIVE_CODES, SYMPTOM_CODES
from nightchart.results import Assertion

BANK_DIRECTORY = Path(__file__).parents[1] / "bank"

# The items bank does not label adaptive deficits, which statements on these topics may describe.
_ADAPTIVE_TOPICS = frozenset(
    ["ability", "autism", "daily life", "development", "impairment", "learning", "social"]
)
_TEMPLATE_WEIGHTS = {"neutral": 78, "negated": 8, "other_person": 6, "none": 8}
_CLAUSE_COUNT_WEIGHTS = {1: 5, 2: 4, 3: 1}


class Label(NamedTuple):
    code: str
    assertion: Assertion
    start: int
    end: int


class LabeledText(NamedTuple):
    text: str
    labels: list[Label]
    unlabeled_codes: tuple[str, ...] = ()  # The text may describe these where it has no label.


def load_bank() -> list[LabeledText]:
    """Return the clauses of the report bank."""
    clauses = []
    for path in sorted(BANK_DIRECTORY.glob("*.txt")):
        for line_number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if not line or line.startswith("#"):
                continue
            field, _, text = line.partition("\t")
            codes = [] if field == "none" else field.split()
            if not text or not {code.removeprefix("-") for code in codes} <= set(SYMPTOM_CODES):
                raise ValueError(f"{path}:{line_number} is not CODES<TAB>clause with known codes.")
            labels = [
                Label(code.removeprefix("-"), "negated" if "-" in code else "present", 0, len(text))
                for code in codes
            ]
            clauses.append(LabeledText(text, labels))
    return clauses


def load_item_statements() -> list[LabeledText]:
    """Return the items bank, without the statements that name a domain but no symptom."""
    return [
        LabeledText(
            text,
            [Label(label, "negated" if is_reversed else "present", 0, len(text))]
            if label in SYMPTOM_CODES
            else [],
            ADAPTIVE_CODES if label in _ADAPTIVE_TOPICS else (),
        )
        for text, label, is_reversed in load_training_statements()
        if label not in ("IA", "HI")
    ]


def load_report_folds(path: Path) -> dict[str, list[LabeledText]]:
    """Return the reports of a JSON Lines file by `get_fold`. Each labels a symptom only once."""
    folds: dict[str, list[LabeledText]] = {}
    for report in map(json.loads, path.read_bytes().splitlines()):
        text = report["text"]
        labels = [
            Label(code, assertion, start := text.index(quote), start + len(quote))
            for code, assertion, _, _, quote in report["symptoms"]
        ]
        codes = tuple(label.code for label in labels)
        folds.setdefault(get_fold(report["id"]), []).append(LabeledText(text, labels, codes))
    return folds


def get_fold(report_id: str) -> str:
    """Return the letter of a report's writer: "b" for "enb-07" and "kob-12"."""
    return report_id.partition("-")[0][-1]


def compose_sentences(clauses: Sequence[LabeledText], random: Random) -> Iterator[LabeledText]:
    """Yield sentences of up to three `clauses` in a template, which use each clause once."""
    templates = tomllib.loads(Path(__file__).with_name("templates.toml").read_text("utf-8"))
    for language, language_templates in templates.items():
        stack = [clause for clause in clauses if _detect_language(clause.text) == language]
        random.shuffle(stack)
        while stack:
            [kind] = random.choices(list(_TEMPLATE_WEIGHTS), list(_TEMPLATE_WEIGHTS.values()))
            [count] = random.choices(*zip(*_CLAUSE_COUNT_WEIGHTS.items(), strict=True))
            parts = [stack.pop() for _ in range(min(1 if kind == "negated" else count, len(stack)))]
            if kind == "negated" and not _is_deniable(parts[0]):
                kind = "neutral"
            template = random.choice(language_templates[kind])
            yield _fill_template(
                template, kind, parts, random.choice(language_templates["joiners"])
            )


def _detect_language(text: str) -> str:
    return "ko" if any("가" <= character <= "힣" for character in text) else "en"


def _is_deniable(clause: LabeledText) -> bool:
    """Return whether `clause` has only present symptoms, and no negator that a denial doubles."""
    has_negator = any(word in f" {clause.text} " for word in (" not ", "never", " no ", "않", "없"))
    return not has_negator and all(label.assertion == "present" for label in clause.labels)


def _fill_template(
    template: str, kind: str, parts: Sequence[LabeledText], joiner: str
) -> LabeledText:
    text, _, suffix = template.partition("{}")
    labels = []
    for index, part in enumerate(parts):
        start = len(text := text + joiner * (index > 0))
        text += part.text.rstrip(".")
        for code, assertion, _, _ in part.labels if kind != "none" else ():
            if kind in ("negated", "other_person"):
                assertion = "negated" if kind == "negated" else "other_person"
            labels.append(Label(code, assertion, start, len(text)))
    unlabeled_codes = tuple(code for part in parts for code in part.unlabeled_codes)
    return LabeledText(text + suffix, labels, unlabeled_codes)
