"""Tests of the row and body that the template macros render from a `ReportView`."""

from datetime import UTC

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from db.results.review import StoredReport
from nightchart.results import Diagnosis, PsychometricScore, Quote
from web.render import TemplateRenderer
from web.review.criteria import ModelCriteria
from web.review.facts import FactFormatter
from web.review.highlighting import RankedQuote, highlight_text
from web.review.texts import NoTextReason
from web.review.translations import load_translations
from web.review.view import ReportView

TEXT = "IQ was 64 in 2020. FSIQ is 55. No tics. Fidgets. Loses things. Reads well. Is polite."
CRITERIA = ModelCriteria(
    0.9, {"ADHD": {"fsiq": (70, 200)}}, {"both": ["ADHD", "ID"]}, {}, {"ADHD": ["adhd"]}
)
TEMPLATE = TemplateRenderer().environment.from_string("""
    {% from "report.html" import render_body, render_row %}
    <div><div class=row>{% call render_row(view) %}+{% endcall %}</div>
    {% call(slot) render_body(view) %}<q>{{ slot }}</q>{% endcall %}</div>
""")


def build_quote(phrase, contribution, supports="ADHD", assertion="present", text=TEXT, **overrides):
    start = text.index(phrase)
    sentence_start, sentence_end = text.rfind(". ", 0, start) + 2, text.index(".", start) + 1
    span = {"sentence_start": sentence_start, "sentence_end": sentence_end} | overrides
    end = start + len(phrase)
    return Quote(
        1,
        supports,
        contribution,
        "",
        start,
        end,
        phrase,
        text[sentence_start:sentence_end],
        assertion,
        **span,
    )


def build_score(phrase, value, is_current):
    start = TEXT.index(phrase)
    return PsychometricScore("fsiq", value, is_current, start, start + len(phrase), phrase)


def render_report(reason=None, language="en", text=TEXT, **fields):
    fields = {"probabilities": {"ADHD": 0.896, "ID": 0.104}, "fsiq": 55} | fields
    fields.setdefault("evidence", [build_quote("Fidgets", 1)])
    state, label = ("needs_review", None) if reason else ("scored", "ADHD")
    report = StoredReport("r", "p", state, reason, label=label, **fields)
    view = ReportView(report, load_translations(language), UTC, CRITERIA, text)
    return html.fromstring(TEMPLATE.render(view=view))


def get_texts(root, xpath):
    return [" ".join(element.text_content().split()) for element in root.xpath(xpath)]


def test_top_three_supporting_and_top_opposing_passages_are_shown_with_bearings():
    root = render_report(
        evidence=[
            build_quote("Fidgets", 5, bearing="sign", section="History"),
            build_quote("Reads", 4, bearing="against_other"),
            build_quote("things", 3),
            build_quote("tics", -2, "ID", "negated", bearing="against_other"),
            build_quote("polite", 1),
        ],
        scores=[build_score("IQ was 64", 64, False), build_score("FSIQ is 55", 55, True)],
        impression="Depression, moderate\nADHD not supported",
    )
    assert get_texts(root, "//*[@class='gist']/span") == [
        "Impression Depression, moderate / ADHD not supported",
        "A sign of ADHD Fidgets.",
    ]
    assert get_texts(root, "//aside/ol//small") == [
        "A sign of ADHD · History",
        "Speaks against ID",
        "Points to ADHD",
        "Speaks against ADHD denied",
    ]
    assert get_texts(root, "//mark[@class='against']") == ["No tics."]
    assert get_texts(root, "//mark[@class='for']/b") == ["Fidgets", "things", "Reads"]
    assert get_texts(root, "//mark[@class='for extra']") == ["Is polite."]
    assert get_texts(root, "//u[@class='earlier'] | //u[not(@class)]") == ["64", "55"]
    assert get_texts(root, "//ul")[:2] == ["Full-scale IQ 55", "Full-scale IQ 64"]
    assert get_texts(root, "//q") == ["top", "aside", "end"]
    assert get_texts(root, "//*[@class='result']") == ["Resembles ADHD 90%+"]


def test_passage_against_combined_label_names_the_other_diagnosis():
    evidence = [build_quote("Reads", 1, bearing="against_other")]
    root = render_report(probabilities={"ADHD": 0.9, "both": 0.1}, evidence=evidence)
    assert get_texts(root, "//aside/ol//small") == ["Speaks against ID"]


def test_iq_from_earlier_test_is_annotated():
    root = render_report(fsiq=64, scores=[build_score("IQ was 64", 64, False)])
    assert get_texts(root, "//*[@class='figure']") == ["IQ 64earlier", ""]


@pytest.mark.parametrize("language", ["en", "ko"])
def test_withheld_result_has_explanation_and_no_percentage(language):
    def get_explanation(reason):
        root = render_report(reason, language)
        assert ("%" in root.text_content()) == (reason == "unsure")
        return get_texts(root, "//*[@class='result']/small")[0]

    assert all(part in get_explanation("conflicting_scores") for part in ("ADHD", "IQ 55", "70"))
    assert "ADHD" in get_explanation("conflicting_impression")
    assert all(part in get_explanation("unsure") for part in ("ADHD 89%", "ID 10%", "90%"))
    for reason in ("unfamiliar", "invalid_session"):
        assert get_explanation(reason) == load_translations(language)["reasons"][reason]


def test_result_without_sentence_offsets_shows_its_phrases():
    legacy_span = {"sentence_start": None, "sentence_end": None}
    evidence = [build_quote("things", 2, **legacy_span), build_quote("Loses", 1, **legacy_span)]
    assert get_texts(render_report(evidence=evidence, fsiq=None), "//mark") == ["Loses", "things"]
    root = render_report(evidence=evidence, fsiq=None, text=NoTextReason.SOURCE_UNREACHABLE)
    assert get_texts(root, "//*[@class='text stored']/p") == ["Loses things."]
    assert get_texts(root, "//aside/ol/li/b") == ["things", "Loses"]


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        (
            "지표\t점수\t분류\n언어이해\t\t평균",
            [["지표", "점수", "분류"], ["언어이해", "", "평균"]],
        ),
        ("VCI\t\t85\r\nWorking memory\t70", [["VCI", "85"], ["Working memory", "70"]]),
        ("| A | B |\n|---|:---:|\n| 1 | 2 |", [["A", "B"], ["1", "2"]]),
        ("VCI    85\nWMI    70", [["VCI", "85"], ["WMI", "70"]]),
        ("\t2020\t2026\nIQ\t\t96", [["", "2020", "2026"], ["IQ", "", "96"]]),
        ("Index\t\tThen\tNow\t\nIQ\t\t\t96", [["Index", "", "Then", "Now"], ["IQ", "", "", "96"]]),
        ("★ VCI\t85 ❗\nWMI\t★", [["★ VCI", "85 ❗"], ["WMI", "★"]]),
        ("Index  Then  Now\nVCI          96", []),  # Ambiguous: 96 is not the earlier score.
        ("He came.  He sat.\nHe read.  He left.", []),
    ],
)
def test_table_cells_keep_their_columns(table, rows):
    markup = highlight_text(f"Before\n{table}\nAfter", [], StoredReport("R", None, "scored"))
    root = html.fromstring(f"<div>{markup}")
    assert [get_texts(row, "td") for row in root.iter("tr")] == rows


@pytest.mark.parametrize(
    "table", ["         2020  2026\n전체 IQ  64    96", "        Then   Now\nVCI            96"]
)
def test_table_that_only_spaces_align_is_preformatted(table):
    markup = highlight_text(f"Before\n{table}\nAfter", [], StoredReport("R", None, "scored"))
    assert html.fromstring(f"<div>{markup}").xpath("//pre/text()") == [table]


@pytest.mark.parametrize("gap_width", [2, 3, 8])
@pytest.mark.parametrize("second_gap_count", [1, 2])
def test_paragraphs_with_stray_spaces_are_prose(gap_width, second_gap_count):
    paragraph = "He was referred by his teacher for trouble with reading. " * 4
    gap_counts = (1, second_gap_count)
    text = "\n".join(
        paragraph.replace(" ", " " * gap_width, 1).replace(" by", " " * gap_width + "by", count - 1)
        for count in gap_counts
    )
    assert highlight_text(text, [], StoredReport("R", None, "scored")) == f"<p>{text.rstrip()}</p>"


@given(st.text("ab<&산★ \t|\r\n", max_size=40), st.data())
def test_highlighting_preserves_text_for_any_spans(text, data):
    offsets = sorted(data.draw(st.lists(st.integers(0, len(text)), min_size=4, max_size=4)))
    sentence_start, start, end, sentence_end = offsets
    quote = Quote(
        1, "x", 1, "", start, end, text[start:end], "", "present", sentence_start, sentence_end
    )
    crossing_score = PsychometricScore("fsiq", 1, True, start, len(text), text[start:])

    markup = highlight_text(
        text,
        [RankedQuote(quote, "for", 1, False)],
        StoredReport("R", None, "scored", scores=[crossing_score]),
    )

    def strip_layout(fragment):
        return "".join(fragment.replace("|", "").split())

    root = html.fromstring(f"<div>{markup}</div>")
    assert strip_layout(root.text_content()) == strip_layout(text)
    assert strip_layout("".join(root.xpath("//mark//b//text()"))) == strip_layout(text[start:end])


def test_passages_are_grouped_for_and_against_each_diagnosis():
    adhd, low_iq = {"diagnosis": "adhd"}, {"diagnosis": "intellectual_disability"}
    against = {"direction": "against", "bearing": "against_other"}
    root = render_report(
        evidence=[
            build_quote("55", 5, **low_iq, **against),
            build_quote("Fidgets", 4, **adhd, direction="for", bearing="sign"),
            build_quote("polite", -1, "other", "negated", **adhd, **against),
        ],
        scores=[build_score("55", 55, True)],
    )
    assert get_texts(root, "//aside/h3")[:3] == [
        "For ADHD",
        "Against ADHD",
        "Against intellectual disability",
    ]
    assert get_texts(root, "//aside/ol//small") == [
        "A sign of ADHD",
        "Speaks against ADHD",
        "Speaks against intellectual disability · Full-scale IQ",
    ]


@pytest.mark.parametrize(
    ("statuses", "impression", "expected"),
    [
        ({"adhd": "excluded"}, "No ADHD", "the conclusion has: ADHD (excluded)"),
        ({"autism": "affirmed"}, "ASD", "the conclusion has: Autism spectrum disorder (affirmed)"),
        ({}, "A bright child", "this was not found in the conclusion: ADHD"),
        ({}, None, "the report's own words do not clearly support that"),
        (
            {"adhd": "suspected", "autism": "affirmed"},
            "ASD, R/O ADHD",
            "the report's own words do not clearly support that",
        ),
    ],
)
def test_conflict_with_the_conclusion_says_what_was_seen(statuses, impression, expected):
    diagnoses = [
        Diagnosis(name, None, status, None, None, 0, 2, "IQ") for name, status in statuses.items()
    ]
    root = render_report("conflicting_impression", diagnoses=diagnoses, impression=impression)
    assert get_texts(root, "//*[@class='result']/small")[0] == f"Resembles ADHD, but {expected}."


@pytest.mark.parametrize(
    ("label", "language", "expected"),
    [("intellectual disability", "ko", "지적장애"), ("F70", "ko", "F70"), ("adhd", "en", "adhd")],
)
def test_label_that_names_a_diagnosis_is_translated(label, language, expected):
    assert FactFormatter(language).translate_label(label) == expected
