"""Load the labeled statements in `bank/`: one per line, under a heading that is their label.

A heading is a symptom (`[IA3]`), a domain without a specific symptom (`[IA]`) or a non-ADHD topic
(`[sleep]`). Statements under `[IA3 reverse]` describe the absence of the symptom.
"""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nightchart.results import Domain

BANK_DIRECTORY = Path(__file__).with_name("bank")
DOMAINS: tuple[Domain, ...] = ("inattention", "hyperactivity_impulsivity", "non_adhd")
SYMPTOMS = [f"{domain}{number}" for domain in ("IA", "HI") for number in range(1, 10)]


class Statement(NamedTuple):
    """A labeled statement. The bank digest hashes its `repr`, including class and field names."""

    text: str
    label: str
    reverse_worded: bool


def get_domain(label: str) -> Domain:
    return DOMAINS[{"IA": 0, "HI": 1}.get(label[:2], 2)]


def load_criteria() -> list[Statement]:
    """Return the 18 DSM-5 criteria (American Psychiatric Association; items paper, Table 1)."""
    return _read_statements("criteria.txt")


def load_contrast_statements() -> list[Statement]:
    """Return paraphrases of the paper's 32 conduct, oppositional and depressive symptoms."""
    return _read_statements("contrast.txt")


def load_training_statements() -> list[Statement]:
    """Return the default model's training statements, all model-written except the criteria."""
    return _read_statements("*.txt")


def load_calibration_statements() -> list[Statement]:
    """Return model-written statements in styles unlike the bank's, used only for calibration."""
    return _read_statements("held-out/*.txt")


def compute_bank_digest() -> str:
    return hashlib.sha256(
        repr([load_training_statements(), load_calibration_statements()]).encode()
    ).hexdigest()[:16]


@cache
def _read_statements(pattern: str) -> list[Statement]:
    statements, heading = [], ""
    for path in sorted(BANK_DIRECTORY.glob(pattern)):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                heading = line.strip("[]")
            elif line:
                label = heading.removesuffix(" reverse")
                statements.append(Statement(line, label, label != heading))
    return statements
