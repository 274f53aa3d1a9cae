"""The labelled data of the clinical benchmarks, split into a development and a held-out part."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from benchmarks.data import read_dataset

type Part = Literal["development", "held_out"]
type Record = dict[str, Any]

PARTS: tuple[Part, ...] = ("development", "held_out")
LANGUAGES = {"ko": "Korean", "en": "English"}
FICTIONAL_REPORTS_DIRECTORY = Path(__file__).with_name("fictional_reports")
LABELS_DIRECTORY = Path(__file__).with_name("clinical_labels")
HELD_OUT_INTERVAL = 3

_ADHD_MENTION_PATTERN = re.compile(r"\bADHD\b|\battention disorders\b")
_ADHD_REPLACEMENT = "dyslexia"


def read_fictional_reports(file_stem: str) -> list[Record]:
    path = FICTIONAL_REPORTS_DIRECTORY / f"{file_stem}.jsonl"
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def read_public_part(data_directory: Path, name: str, part: Part) -> list[Record]:
    """Return one part of a public set, of which every third row is held out."""
    return [
        row
        for row_number, row in enumerate(read_dataset(data_directory, name), start=1)
        if (row_number % HELD_OUT_INTERVAL == 0) == (part == "held_out")
    ]


def read_labels(name: str) -> dict[str, list[str]]:
    """Map each row id of the public set `name` to the remaining fields of its line of labels."""
    lines = (LABELS_DIRECTORY / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return {row_id: fields for row_id, *fields in (line.split("\t") for line in lines)}


def read_conclusions_as_adhd(data_directory: Path, part: Part) -> list[Record]:
    """Return the `en_conclusions` rows that decide a diagnosis, with it renamed to ADHD."""
    labels = read_labels("en_conclusions")
    conclusions = []
    for row in read_public_part(data_directory, "en_conclusions", part):
        status, *names = labels[row["id"]]
        if status != "none":
            text = substitute_adhd(row["text"], names)
            conclusions.append({"id": row["id"], "status": status, "text": text})
    return conclusions


def substitute_adhd(text: str, names: Sequence[str]) -> str:
    """Replace existing mentions of ADHD with another diagnosis, and then `names` with ADHD."""
    alternatives = "|".join(
        r"\s+".join(map(re.escape, name.split())) for name in sorted(names, key=len, reverse=True)
    )
    text = _ADHD_MENTION_PATTERN.sub(_ADHD_REPLACEMENT, text)
    # The lookahead preserves instrument names, such as "Autism Diagnostic Interview".
    text = re.sub(rf"(?<!\w)(?i:{alternatives})(?!\w|\s+Diagnostic)", "ADHD", text)
    text = re.sub(r"ADHD\s+\((?:i\.e\.\s+)?ADHD\)", "ADHD", text)
    return re.sub(r"\b([Aa]) ADHD", r"\1n ADHD", text)
