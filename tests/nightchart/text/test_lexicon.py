"""Tests of site lexicon additions, loaded from NIGHTCHART_LEXICON in a subprocess."""

import os
import subprocess
import sys

import pytest

PRINT_SECTION_SCRIPT = """
from nightchart.errors import NightchartError
try:
    from nightchart.text.lexicon import additions_digest
    from nightchart.text.pipeline import annotate_texts
    passages = annotate_texts(["Take-home message\\nHe is restless."]).passages
    print(passages.label_names[passages.labels[-1]], additions_digest())
except NightchartError as error:
    print(error)
"""


PRINT_PASSAGE_COUNT_SCRIPT = """
from nightchart.text.pipeline import annotate_texts
print(len(annotate_texts(["He saw a neuropsych. trainee today."]).passages))
"""


def run_with_lexicon(directory, file_name=None, content="", script=PRINT_SECTION_SCRIPT):
    if file_name:
        (directory / file_name).write_text(content, encoding="utf-8-sig")
    env = os.environ | {"NIGHTCHART_LEXICON": str(directory)}
    return subprocess.check_output([sys.executable, "-c", script], env=env, text=True)


def test_site_heading_is_recognized_and_changes_digest(tmp_path):
    assert run_with_lexicon(tmp_path).split() == ["other"]
    addition = '[sections]\nimpression = ["take home message"]\n'
    kind, digest = run_with_lexicon(tmp_path, "headings.toml", addition).split()
    assert kind == "impression"
    assert run_with_lexicon(tmp_path, "headings.toml", f"# Ours.\n{addition}").split() == [
        kind,
        digest,
    ]


@pytest.mark.parametrize(
    ("file_name", "content", "message"),
    [
        ("heading.toml", "", "would be ignored"),
        ("headings.toml", "topics = [", "is not TOML"),
        ("headings.toml", 'topic = ["sleep"]', "headings.topic adds to no list"),
        ("headings.toml", "topics = [1]", "headings.topics adds to no list"),
        ("headings.toml", 'topics = [""]', "headings.toml has '' in topics, which is empty"),
        ("sentences.toml", 'units = ["\\u200b "]', "in units, which is empty"),
        ("measures.toml", 'measures.fsiq = [":"]', "':' in measures.fsiq, which is only punct"),
        ("phrases.toml", 'separators = ["."]', "'.' in separators, which is only punctuation"),
        ("cues-en.toml", 'phrases.no = ["."]', "'.' in phrases.no, which is only punctuation"),
        ("cues-ko.toml", 'phrases.denial_after = ["-"]', "which is only punctuation"),
        ("diagnoses.toml", '[[diagnoses]]\nid = "adhd"\nnames = ["-"]', "in diagnoses.names"),
        ("measures.toml", 'measures.fsiq = ["V-C-I"]', "is also a name in measures.vci"),
        ("measures.toml", 'measures.sq = ["xq"]\nmeasures.gai = ["XQ"]', "name in measures.gai"),
        ("measures.toml", "measures.premorbid_iq = [1]", "premorbid_iq adds to no list"),
    ],
)
def test_invalid_lexicon_file_is_reported(tmp_path, file_name, content, message):
    assert message in run_with_lexicon(tmp_path, file_name, content)


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        ("cues-ko.toml", 'phrases.yes = ["+", "⊕"]\nphrases.no = ["--"]'),
        ("measures.toml", 'measures.fsiq = ["FSIQ"]\nwords.bounds = ["≒"]'),
    ],
)
def test_answer_symbols_and_repeated_names_are_accepted(tmp_path, file_name, content):
    assert run_with_lexicon(tmp_path, file_name, content).split()[0] == "other"


@pytest.mark.parametrize(
    ("entry", "expected_count"), [("other", 2), ("NeuroPsych", 1), ("Neuropsych.", 1)]
)
def test_site_abbreviation_matches_in_any_case(tmp_path, entry, expected_count):
    content = f'abbreviations = ["{entry}"]'
    output = run_with_lexicon(tmp_path, "sentences.toml", content, PRINT_PASSAGE_COUNT_SCRIPT)
    assert int(output) == expected_count
