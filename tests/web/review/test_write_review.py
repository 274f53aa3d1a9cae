"""Tests of the review page's content. Browser tests are in test_review_browser.py."""

import re

import pytest
from lxml import html

from db.results.review import STATES_BY_URGENCY, select_patient_reports
from db.schema import open_transaction
from nightchart.errors import NightchartError
from nightchart.synthetic.reports import INVALID_TEXTS
from web import review
from web.review import texts, write_review
from web.review.criteria import build_criteria
from web.review.translations import load_translations

ENGLISH = load_translations("en")
BACKDATE_RUNS_SQL = """
    UPDATE nightchart.runs SET started_at = '2020-03-01 12:00Z';
    UPDATE nightchart.ledger SET queued_at = '2020-03-01 12:00Z'
"""


@pytest.fixture
def review_deployment(deployment):
    """A deployment that has scored 12 reports, a surgical note, an empty report and a draft."""
    deployment.texts = deployment.add_reports(12)
    irregular_reports = [
        ("surgery", "p20", INVALID_TEXTS[-1], "final"),
        ("empty", "p21", None, "final"),
        ("draft", "p22", deployment.texts[0], "draft"),
    ]
    deployment.insert_rows("reports", "report_id patient_id text status", irregular_reports)
    deployment.run_night()
    return deployment


def strip_layout(text):
    """Remove whitespace and table separators from `text`."""
    return re.sub(r"[\s|:-]", "", text)


class ReviewPage:
    def __init__(self, path, stderr=""):
        self.stderr = stderr
        self.root = html.fromstring(path.read_text(encoding="utf-8"))
        self.text = self.root.body.text_content()
        self.cards = {card.findtext(".//bdi"): card for card in self.root.find_class("report")}
        self.groups = {
            section.findtext("h2", "").strip(): set(section.xpath(".//bdi/text()"))
            for section in self.root.iter("section")
        }

    def get_card_text(self, report_id, class_name):
        return self.cards[report_id].find_class(class_name)[0].text_content()

    def get_stored_passages(self, report_id):
        return {
            strip_layout(paragraph.text_content())
            for paragraph in self.cards[report_id].find_class("stored")[0].iter("p")
        }


def generate_page(deployment, *arguments):
    stderr = deployment.run_command("review", *arguments).stderr
    return ReviewPage(deployment.directory / "review.html", stderr)


def read_quotes(deployment, report_id):
    query = "SELECT * FROM nightchart.current_evidence WHERE report_id = %s ORDER BY start_char"
    return deployment.execute_sql(query, [report_id])


def assert_only_stored_passages(deployment, page, report_id):
    sentences = {re.sub(r"\W", "", quote.sentence) for quote in read_quotes(deployment, report_id)}
    assert (
        {re.sub(r"\W", "", passage) for passage in page.get_stored_passages(report_id)}
        == sentences
        != set()
    )


def test_the_page_shows_each_text_with_its_evidence_and_review_comes_first(
    review_deployment, report_model
):
    review_deployment.execute_sql("""
        UPDATE emr.reports
        SET authored_at = '2019-05-06 12:00Z', age_years = 8, sex = 'F', department = 'Pediatrics'
    """)
    review_deployment.run_night()
    page = generate_page(review_deployment)
    rows = review_deployment.get_predictions()

    assert (review_deployment.directory / "review.html").stat().st_mode & 0o777 == 0o600
    assert set(page.cards) == set(rows)
    is_flagged = ["flagged" in card.classes for card in page.cards.values()]
    assert is_flagged == sorted(is_flagged, reverse=True)
    states = [rows[report_id].state for report_id in page.cards][sum(is_flagged) :]
    assert states == sorted(states, key=STATES_BY_URGENCY.index)
    assert states[0] == "needs_review"
    assert ENGLISH["reasons"]["not_final"] in page.get_card_text("draft", "row")
    assert page.get_card_text("draft", "text") == ENGLISH["no_text"]["unread"]
    assert re.fullmatch("p0 8 y F2019-05-0. · r0Pediatrics", page.get_card_text("r0", "who"))
    for index, text in enumerate(review_deployment.texts):
        report_id = f"r{index}"
        assert strip_layout(page.get_card_text(report_id, "text")) == strip_layout(text)
        marks = "".join(page.cards[report_id].xpath(".//mark//text()"))
        assert strip_layout(marks) == strip_layout(
            "".join(quote.sentence for quote in read_quotes(review_deployment, report_id))
        )
        assert not rows[report_id].fsiq or f"IQ {rows[report_id].fsiq:g}" in page.get_card_text(
            report_id, "row"
        )
    assert f"{build_criteria(report_model.settings).min_probability:.0%} or more" in page.text
    for caution in ("not a diagnosis", "resembles past reports", "not exclude the other"):
        assert caution in page.text
    assert page.root.xpath("//@style | //body//script") == []
    assert "진단이 아닙니다" in generate_page(review_deployment, "--language", "ko").text


def test_page_shows_source_changes_since_the_run(review_deployment):
    review_deployment.execute_sql("""
        UPDATE emr.reports SET text = text || ' Addendum.' WHERE report_id = 'r0';
        UPDATE emr.reports SET status = 'retracted' WHERE report_id IN ('r1', 'empty');
        UPDATE emr.reports SET patient_id = 'elsewhere' WHERE report_id = 'r2';
        DELETE FROM emr.reports WHERE report_id = 'r4';
        UPDATE emr.reports SET status = 'final' WHERE report_id = 'draft';
        UPDATE nightchart.runs SET started_at = started_at - interval '5 days'
    """)
    page = generate_page(review_deployment)

    assert "Addendum" not in page.text
    assert strip_layout(page.get_card_text("r3", "text")) == strip_layout(
        review_deployment.texts[3]
    )
    assert page.get_card_text("r0", "result") == "Amended" + ENGLISH["reasons"]["amended"]
    assert page.cards["r0"].find(".//aside").text_content().strip() == ""
    assert_only_stored_passages(review_deployment, page, "r0")
    for report_id in ("r1", "r2", "r4", "empty"):
        assert (
            page.get_card_text(report_id, "result") == "Withdrawn" + ENGLISH["reasons"]["withdrawn"]
        )
        assert page.get_card_text(report_id, "gist") == ""
        assert page.get_card_text(report_id, "sides").strip() == ENGLISH["no_text"]["withdrawn"]
    assert "Withdrawn 4" in page.text
    assert ENGLISH["reasons"]["signed_since"] in page.get_card_text("draft", "row")
    assert "Nothing has run since" in page.text


def test_change_between_final_statuses_keeps_the_result(review_deployment):
    original_page = generate_page(review_deployment)
    review_deployment.execute_sql("UPDATE emr.reports SET status = 'signed' WHERE status = 'final'")

    page = generate_page(review_deployment)

    assert "Amended" not in page.text
    assert page.cards.keys() == original_page.cards.keys()
    for report_id, card in page.cards.items():
        assert card.text_content() == original_page.cards[report_id].text_content()


def test_where_filter_applies_and_source_outage_shows_stored_passages(review_deployment):
    review_deployment.execute_sql(
        "UPDATE emr.reports SET department = 'Pediatrics' WHERE report_id IN ('r0', 'r1')"
    )
    review_deployment.write_config('reports.where.department = ["Pediatrics"]')
    page = generate_page(review_deployment)
    assert set(page.cards) == {"r0", "r1"}
    assert "All 2\n" in page.text
    assert (
        "No current report"
        in review_deployment.run_command("review", "--patient", "p2", expected_exit_code=1).stderr
    )

    review_deployment.env["NIGHTCHART_SOURCE_URL"] = (
        f"postgresql:///emr?host={review_deployment.directory}"
    )
    assert "`where`" in review_deployment.run_command("review", expected_exit_code=1).stderr
    review_deployment.write_config("")
    page = generate_page(review_deployment)
    assert "NIGHTCHART_SOURCE_URL" in page.stderr
    assert ENGLISH["unreachable"] in page.text
    assert_only_stored_passages(review_deployment, page, "r0")


def test_new_reports_come_first_and_open_reports_remain(
    review_deployment, other_report_model, monkeypatch
):
    def get_open_report_ids():
        return {
            report_id
            for report_id, row in review_deployment.get_predictions().items()
            if row.state == "needs_review"
        }

    first_night_ids = set(review_deployment.get_predictions())
    review_deployment.execute_sql(BACKDATE_RUNS_SQL)
    review_deployment.write_config('schedule.timezone = "UTC"')
    review_deployment.run_night()
    assert set(generate_page(review_deployment).cards) == first_night_ids

    review_deployment.execute_sql(
        "UPDATE emr.reports SET text = text || ' Addendum.' WHERE report_id = 'r0'"
    )
    new_ids = {"r0", "new", "newer"}
    for report_id in ("new", "newer"):
        review_deployment.insert_rows(
            "reports", "report_id text", [(report_id, review_deployment.texts[0])]
        )
        review_deployment.run_night()
    assert generate_page(review_deployment).groups == {
        "New": new_ids,
        ENGLISH["groups"]["open"]: get_open_report_ids() - new_ids,
    }
    assert (
        set(generate_page(review_deployment, "--night", "2020-03-01").cards)
        == first_night_ids - new_ids
    )
    assert (
        "No run started"
        in review_deployment.run_command(
            "review", "--night", "2020-03-02", expected_exit_code=1
        ).stderr
    )

    review_deployment.promote_model(other_report_model)
    review_deployment.run_night("--rescore")
    monkeypatch.setattr(review, "MAX_REPORTS", 4)
    path = review_deployment.directory / "page.html"
    summary = write_review(review_deployment.settings, path)
    page = ReviewPage(path)
    assert page.groups["New"] == new_ids
    assert list(page.cards)[3] in get_open_report_ids()
    assert (summary.displayed_count, summary.omitted_count) == (4, 12)
    assert "All 16" in page.text
    assert f"Needs review {len(get_open_report_ids())}" in page.text


def test_night_without_a_model_shows_facts_with_flagged_reports_first(deployment):
    assert "No night has run" in deployment.run_command("review", expected_exit_code=1).stderr
    texts = {
        "plain": "WISC-V FSIQ 101.\n\nDiagnosis\nADHD, combined presentation",
        "low": "WISC-V FSIQ 66. Social quotient (SQ) 68.\n\nDiagnosis\nLanguage disorder",
        "amended": "She said that she wants to die.\n\nDiagnosis\nR/O ADHD",
        "picture": "<p>The scores follow.<img width=600 height=300></p>",
    }
    rows = [(report_id, f"p-{report_id}", text) for report_id, text in texts.items()]
    deployment.insert_rows("reports", "report_id patient_id text", rows)
    deployment.execute_sql("UPDATE nightchart.models SET is_active = false")
    deployment.run_night()
    deployment.execute_sql("UPDATE emr.reports SET text = 'Later.' WHERE report_id = 'amended'")

    page = generate_page(deployment)

    assert "has a large picture" in page.cards.pop("picture").text_content()
    assert list(page.cards) == ["amended", "low", "plain"]
    assert page.cards["low"].get("class") == "report extracted flagged"
    assert "IQ 66, SQ 68, and no diagnosis of intellectual disability." in page.text
    assert "ADHD, combined F90.2" in page.cards["plain"].text_content()
    assert "Flagged 1" in page.text
    assert "Self-harm" not in page.text
    assert "its absence shows nothing" in page.text


def test_patient_id_is_absent_from_errors_and_sql(review_deployment):
    patient_id = "00홍'길동%s"
    review_deployment.execute_sql(
        "UPDATE emr.reports SET patient_id = %s WHERE report_id < 'r2'", [patient_id]
    )
    review_deployment.run_night()
    page = generate_page(review_deployment, "--patient", patient_id)
    assert set(page.cards) == {"r0", "r1", "r10", "r11", "draft", "empty"}
    error_output = review_deployment.run_command(
        "review", "--patient", "1홍'길동", expected_exit_code=1
    ).stderr
    assert "No current report" in error_output
    assert "길동" not in error_output + page.stderr

    with open_transaction(review_deployment.settings) as cursor:
        assert select_patient_reports(cursor, patient_id, 10).counts.total() == 6
        assert "길동".encode() not in cursor.query


def test_truncated_page_keeps_needs_review_reports_and_warns(review_deployment, monkeypatch):
    monkeypatch.setattr(review, "MAX_REPORTS", 8)
    monkeypatch.setattr(texts, "MAX_PAGE_CHARACTERS", 1)
    path = review_deployment.directory / "page.html"

    summary = write_review(review_deployment.settings, path)

    page = ReviewPage(path)
    assert (summary.displayed_count, summary.omitted_count) == (len(page.cards), 7) == (8, 7)
    assert "surgery" in page.cards
    assert ENGLISH["left_out"].format(8, 7) in page.text
    assert page.text.count(ENGLISH["no_text"]["no_room"]) == 7
    with pytest.raises(NightchartError, match="Cannot write"):
        write_review(review_deployment.settings, review_deployment.directory)
