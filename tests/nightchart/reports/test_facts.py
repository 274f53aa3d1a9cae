"""Facts and flags are read without a model, by the library and by `score`."""

import csv
import json
import os
import subprocess
import sys

from nightchart.reports.facts import FactExtractor
from tests.support.flagged_reports import ADHD_REPORT, LOW_IQ_REPORT

SCORE_SCRIPT = """
import sys
from cli.main import app
for arguments in (["--trace"], ["--out", "results.csv"]):
    app(["score", "reports.jsonl", *arguments], standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""


def test_extractor_returns_facts_and_flags_without_label():
    low, adhd, plain, empty = FactExtractor().score(
        [LOW_IQ_REPORT, ADHD_REPORT, "The clinic is closed on Monday.", None]
    )
    assert (low.state, low.label, low.fsiq) == ("extracted", None, 62)
    assert [flag.rule for flag in low.flags] == ["low_scores_without_diagnosis"]
    assert [entry.diagnosis for entry in adhd.diagnoses] == ["adhd"]
    assert plain.state == "extracted"
    assert plain.diagnoses == plain.symptoms == plain.scores == plain.flags == []
    assert (empty.state, empty.reason) == ("skipped", "empty")


def test_score_command_uses_site_thresholds_and_loads_no_classifier(tmp_path):
    (tmp_path / "reports.jsonl").write_text(json.dumps({"id": "=1", "text": ADHD_REPORT}))
    (tmp_path / "site.toml").write_text("[flags]\nlow_score = 101")
    completed = subprocess.run(
        [sys.executable, "-c", SCORE_SCRIPT],
        env=os.environ | {"NIGHTCHART_CONFIG": "site.toml"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert completed.returncode == 0, completed.stderr
    assert not {"mecab_ko", "nightchart.reports.model"} & set(completed.stderr.split())
    result = json.loads(completed.stdout)
    assert (result["state"], result["label"], result["model_version"]) == ("extracted", None, None)
    assert [flag["rule"] for flag in result["flags"]] == ["low_scores_without_diagnosis"]
    assert result["trace"]
    [row] = csv.DictReader((tmp_path / "results.csv").read_text("utf-8-sig").splitlines())
    assert (row["id"], row["diagnoses"]) == ("'=1", "adhd (affirmed, combined)")
    assert row["flags"].startswith("low_scores_without_diagnosis: IQ 101")
