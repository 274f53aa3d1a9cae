"""Tests of the instrument catalog, and of a site's additions to it."""

import os
import subprocess
import sys
from collections import Counter

import pytest

from nightchart.text import lexicon
from nightchart.text.lexicon.instruments import get_construct, load_instruments

SITE_FILE = """
[[scales]]
id = "tempo"
names = ["sluggish tempo"]
construct = "inattention"

[[instruments]]
name = "No range"
names = ["nrs"]
scores = [{ type = "raw", scales = ["total"] }]

[[instruments]]
name = "Clinic Scale"
names = ["cls"]
informant = "parent"
[[instruments.scores]]
type = "raw"
scales = ["tempo"]
range = [0, 30]
cutoffs = [{ clinical = 12 }]
source = "Our own norms"

[[instruments]]
name = "K-ARS"
names = ["주의력 설문"]
[[instruments.scores]]
type = "raw"
scales = ["total"]
range = [0, 54]
cutoffs = [{ clinical = 25 }]
source = "Our own norms"
"""
PRINT_SCORES_SCRIPT = """
from nightchart.reports.extraction import extract_facts
from nightchart.text.pipeline import annotate_texts
[facts] = extract_facts(annotate_texts(["CLS sluggish tempo 14\\n주의력 설문 부모 20점\\nNRS 3"]))
for score in facts.scores:
    print(score.instrument, score.measure, score.informant, score.interpretation)
"""


@pytest.fixture
def load_site_file(tmp_path, monkeypatch):
    """Return a function that loads a site's file, and leaves the process's cached lists alone."""

    def load(content):
        (tmp_path / "instruments.toml").write_text(content, encoding="utf-8")
        monkeypatch.setenv("NIGHTCHART_LEXICON", str(tmp_path))
        monkeypatch.setattr(lexicon, "_load_additions", lexicon._load_additions.__wrapped__)
        return load_instruments.__wrapped__()

    return load


def test_site_adds_an_instrument_and_a_cutoff_beside_a_malformed_entry(tmp_path):
    (tmp_path / "instruments.toml").write_text(SITE_FILE, encoding="utf-8")
    process = subprocess.run(
        [sys.executable, "-c", PRINT_SCORES_SCRIPT],
        env=os.environ | {"NIGHTCHART_LEXICON": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert process.stdout.splitlines() == [
        "Clinic Scale tempo parent clinical",
        "K-ARS total parent normal",
    ]
    assert "entry 1 of [[instruments]] ('No range') is skipped" in process.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[[instruments", "instruments.toml is skipped, as it is not TOML"),
        ("instruments = 3", "'instruments' is skipped"),
        ("instruments = [3]", "entry 1 of [[instruments]] is skipped"),
        ('[[instrument]]\nname = "X"', "'instrument' is skipped"),
        ('[[instruments]]\nname = "X"\nnames = ["x"]', "needs `names` and `scores`"),
        ('[[instruments]]\nname = "CDI"\nnames = ["-"]', "'-' has no letter or digit"),
        ('[[instruments]]\nname = "CDI"\ncolour = 1', "unknown field `colour`"),
        ('[[scales]]\nid = "My Scale"\nnames = ["x"]', "('My Scale') is skipped"),
        (
            '[[instruments]]\nname = "CDI"\nscores = [{ type = "t", scales = ["mood"] }]',
            "has the id 'mood'",
        ),
        (
            '[[instruments]]\nname = "CDI"\n'
            'scores = [{ type = "t", scales = ["total"], cutoffs = [{ clinical = 65 }] }]',
            "`cutoffs` need a `source`",
        ),
    ],
)
def test_malformed_site_file_is_named_and_changes_nothing(content, message, load_site_file, caplog):
    expected = load_instruments()
    assert load_site_file(content) == expected
    assert message in caplog.text


def test_built_in_name_belongs_to_one_entry():
    catalog = load_instruments()
    entries = [
        *catalog.instruments.values(),
        *catalog.scales.values(),
        *catalog.conditions.values(),
    ]
    counts = Counter(name for entry in entries for name in entry.names)
    assert [name for name, count in counts.items() if count > 1] == []


@pytest.mark.parametrize(
    ("instrument", "measure", "expected"),
    [
        ("K-ARS", "total", "adhd"),
        ("BDI", "total", "depression"),
        ("CBCL", "attention_problems_t", "inattention"),
        ("ATA", "visual_omissions_t", "inattention"),
        ("Vineland", "communication", "adaptive"),
        ("CBCL", "total_problems_t", None),
        (None, "fsiq", None),
    ],
)
def test_construct_is_looked_up_by_instrument_and_measure(instrument, measure, expected):
    assert get_construct(instrument, measure) == expected
