"""The results for a few synthetic texts are frozen with the reading revision that produced them.

After incrementing the revision, freeze them again:

    python -m tests.compatibility.test_reading_revision
"""

import html
import json
from pathlib import Path

from msgspec.structs import asdict

from nightchart.modelfile import ModelFile
from nightchart.reports.model import ReportModel
from nightchart.revision import get_reports_revision
from nightchart.text.documents import read_document
from tests.support.releases import RELEASES_DIRECTORY
from tests.support.report_facts import REPORTS

FROZEN_PATH = Path(__file__).with_name("frozen-reading.json")
TEXTS = [
    *json.loads((RELEASES_DIRECTORY / "0.1.0/synthetic-results.json").read_text())["texts"],
    *(report["text"] for report in REPORTS.values()),
    "Conners Inattention was T=74 by his mother and T=52 by his teacher. He says that he wants to "
    "die.\n\nImpression\nI would call this ADHD, inattentive type. R/O dyslexia.",
    "His mother is easily distracted and often loses things. He does not fidget or leave his seat. "
    "Possible delay in adaptive functioning and daily living skills. No history of language delay.",
    "형은 주의가 산만하고 충동적인 행동이 잦았다. 언어 발달 지연은 없었다고 한다. "
    "적응 기능의 저하가 의심된다. 검사 중 자리에서 일어나거나 손발을 움직이지 않았다.",
]


def convert_to_html(text):
    return "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines())


def convert_to_rtf(text):
    escaped_characters = (
        char if char.isascii() else f"\\u{(ord(char) + 2**15) % 2**16 - 2**15}?" for char in text
    )
    return "{\\rtf1\\ansi " + "".join(escaped_characters).replace("\n", "\\par ") + "}"


def format_results():
    """Score `TEXTS`, and return one line for each result, fact and quote."""
    bodies = [(text, "text") for text in TEXTS]
    bodies += [(convert_to_html(TEXTS[-2]), "html"), (convert_to_rtf(TEXTS[-1]), "rtf")]
    texts = [read_document(body.encode(), body_format, "utf-8") for body, body_format in bodies]
    lines = []
    model = ReportModel(ModelFile.load(RELEASES_DIRECTORY / "0.1.0/reports-1-lr.zip"))
    for index, result in enumerate(model.score(texts)):
        lines.append(f"{index}: {result.state} {result.reason or result.label}")
        lines.append(f"{index}: {result.fsiq} {result.adaptive_score} «{result.impression}»")
        lines += [
            # A symptom's confidence is left out, since its last digits may differ between CPUs.
            f"{index}: {[value for name, value in asdict(fact).items() if name != 'confidence']}"
            for fact in (*result.scores, *result.diagnoses, *result.symptoms, *result.flags)
        ]
        lines += [
            f"{index}: {quote.start_char}-{quote.end_char} {quote.assertion} for {quote.supports} "
            f"«{quote.quote}» in «{quote.sentence}»"
            for quote in result.evidence
        ]
    return lines


def test_results_change_only_with_the_reading_revision():
    frozen = json.loads(FROZEN_PATH.read_text())
    assert get_reports_revision() == frozen["revision"], (
        "Run: python -m tests.compatibility.test_reading_revision"
    )
    assert format_results() == frozen["lines"], (
        "The results changed. Increment the revision in nightchart/revision.py."
    )


if __name__ == "__main__":
    revision = get_reports_revision()
    if FROZEN_PATH.exists() and json.loads(FROZEN_PATH.read_text())["revision"] == revision:
        raise SystemExit(
            f"Revision {revision} is already frozen. Increment it in nightchart/revision.py."
        )
    frozen = {"revision": revision, "lines": format_results()}
    FROZEN_PATH.write_text(json.dumps(frozen, ensure_ascii=False, indent=1) + "\n")
