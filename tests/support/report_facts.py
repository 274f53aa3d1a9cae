"""Load synthetic report texts with their expected facts."""

import json
from functools import cache
from pathlib import Path

from nightchart.reports.extraction import extract_facts as extract_batch_facts
from nightchart.text.pipeline import annotate_texts

_CASES_DIRECTORY = Path(__file__).parents[1] / "nightchart/reports/extraction/cases"

REPORTS = {
    report["id"]: report
    for report in map(
        json.loads, (_CASES_DIRECTORY / "reports.jsonl").read_text("utf-8").splitlines()
    )
}


def extract_facts(text):
    return extract_batch_facts(annotate_texts([text]))[0]


def batch_facts(texts):
    """Return a function like `extract_facts` for `texts`, which its first call reads together.

    A text costs about twenty times more alone than in a batch.
    """
    texts = list(dict.fromkeys(texts))

    @cache
    def extract_all():
        return dict(zip(texts, extract_batch_facts(annotate_texts(texts)), strict=True))

    return lambda text: extract_all()[text]


def load_cases(file_name, expected_field_count):
    """Split each line of `file_name` into `expected_field_count` expected values and a text."""
    lines = (_CASES_DIRECTORY / file_name).read_text("utf-8").splitlines()
    rows = [line.replace("¶", "\n").replace("⇥", "\t") for line in lines if line[0] != "#"]
    return [row.split(" ", expected_field_count) for row in rows]
