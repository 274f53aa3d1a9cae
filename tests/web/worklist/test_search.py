"""Tests of the worklist's search, fact filters, cohorts and navigation. All data is fictional."""

import csv
import io
import shutil
from threading import Thread
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright
from psycopg2.extras import NamedTupleCursor
from werkzeug.serving import make_server

from db.schema import open_transaction
from db.synthetic_emr import create_answers_table
from db.worklist.search import update
from db.worklist.search.keys import compute_quote_search_keys
from nightchart.answers.keyfiles import find_key
from tasks.refresh_answer_keys import approve_key
from tests.support.in_process_deployment import InProcessDeployment
from tests.support.worklist_client import REPORT_COLUMNS
from web.worklist.lists import cohort
from web.worklist.lists import query as list_query

SELF_HARM_TEXT = "He voiced SUICIDAL thoughts at school.\n\nWISC-V FSIQ {}.\n\nDiagnosis\n{}"
KOREAN_TEXT = "최근 자해를 반복하였다.\n\nK-WISC-V 전체지능 64.\n\n진단적 인상\n지적장애, 경도"
# Patient id, text and department, newest first and a year apart.
REPORTS = {
    "ex-501": ("A7701", SELF_HARM_TEXT.format(85, "ADHD, combined presentation"), "Youth"),
    "ex-502": ("A7702", SELF_HARM_TEXT.format(70, "R/O ADHD"), "Youth"),
    "ex-503": ("=7703", KOREAN_TEXT, "Youth"),
    "ex-504": ("A7704", SELF_HARM_TEXT.format(121, "Tourette's disorder"), "Youth"),
    "ex-505": ("A7705", SELF_HARM_TEXT.format(100, "ADHD"), "Youth"),
    "ex-506": ("A7706", SELF_HARM_TEXT.format(85, "ADHD"), "Adult"),
}
RESPONSE_DEPARTMENTS = {"Q8801": "Youth", "Q8802": "Adult", "A7704": None, "Q8803": None}
NEXT_LINK, BACK_LINK = "//a[@accesskey='n']/@href", "//main/nav/a[1]/@href"
RESPONSE_PATIENTS = "//*[@id='responses']//*[@class='who']/b/text()"
MOVED_WARNING = "Some reports are not shown"
DOWNLOAD_FORM = "//form[@class='download']"


@pytest.fixture(scope="module")
def worklist(stack, report_model, tmp_path_factory):
    """The tests run in order on one deployment, and the later ones change its data."""
    with InProcessDeployment(stack, tmp_path_factory.mktemp("search")) as deployment:
        deployment.initialize(report_model)
        rows = [
            (report_id, patient_id, text, "final", f"{2026 - index}-03-01", department, None)
            for index, (report_id, (patient_id, text, department)) in enumerate(REPORTS.items())
        ]
        deployment.insert_rows("reports", REPORT_COLUMNS, rows)
        with open_transaction(deployment.settings) as cursor:
            create_answers_table(cursor)
        rows = [
            (patient_id, patient_id, "SNAP", "parent", department, "2026-02-10", 9, str(item), "3")
            for patient_id, department in RESPONSE_DEPARTMENTS.items()
            for item in range(1, 19)
        ]
        columns = "response_id patient_id instrument informant department answered_at age_years"
        deployment.insert_rows("questionnaire_answers", f"{columns} item_id value", rows)
        approve_key(deployment.settings, find_key("snap-iv-18"), "SNAP", "Dr Kim")
        deployment.run_night()
        deployment.restart_app()
        yield deployment


@pytest.fixture(scope="module")
def client(worklist):
    return worklist.sign_in("kim", ["Youth"])


def list_numbers(page, section=None):
    return [int(report_id[-1]) for report_id in page.get_report_ids(section)]


def filter_reports(client, **fields):
    return list_numbers(client.get(f"/?{urlencode(fields)}"))


def follow_link(page, xpath):
    return page.client.get(page.tree.xpath(xpath)[0].partition("#")[0])


def test_search_finds_parts_of_ids_and_words_within_the_scope(worklist, client):
    for search_term, section, expected_numbers in [
        ("770", "ids", [1, 2, 3, 4, 5]),
        ("ａ77", "ids", [1, 2, 4, 5]),
        ("04", "ids", [4]),
        ("EX-50", "ids", [1, 2, 3, 4, 5]),
        ("Suicide", "quotes", [1, 2, 4, 5]),
        ("tourette thought", "quotes", [4]),
        ("자해가", "quotes", [3]),
        ("장애", "quotes", [3]),
        ("7706", None, []),
        ("7701770", None, []),
        ("%_", None, []),
    ]:
        page = client.search_patient(search_term)
        assert list_numbers(page) == list_numbers(page, section) == expected_numbers, search_term
    assert client.search_patient("자해가").tree.xpath("//q[@class='excerpt']/b/text()") == ["자해"]

    page = client.search_patient("q88")
    assert page.tree.xpath(RESPONSE_PATIENTS) == ["Q8801"]
    assert "ADHD is neither diagnosed" in follow_link(page, "//*[@id='responses']//a/@href").text

    for search_term, message in [("틱 ", "at least two"), ("zebra", "no patient with that id")]:
        page = client.get(client.search_patient(search_term).response.request.full_path)
        assert message in page.text
        assert page.tree.xpath("//input[@name='patient']/@value") == [search_term]
    long_page = client.search_patient("x" * 201)
    assert (long_page.status, "x" * 201 in long_page.html) == (400, True)
    assert worklist.sign_in("lee", ["Youth"]).get(page.response.request.full_path).status == 410


def test_search_term_reaches_no_url_statement_or_table(worklist, client, monkeypatch):
    statements = []
    execute = NamedTupleCursor.execute

    def record_statement(cursor, *arguments):
        execute(cursor, *arguments)
        statements.append(cursor.query.decode())

    monkeypatch.setattr(NamedTupleCursor, "execute", record_statement)
    page = client.search_patient("Tourett")
    report_page = follow_link(page, "//article/a/@href")
    assert list_numbers(follow_link(report_page, BACK_LINK)) == [4]
    page.submit_form(DOWNLOAD_FORM)

    urls = [url for shown in (page, report_page) for url in shown.tree.xpath("//@href | //@action")]
    log_rows = worklist.execute_sql("TABLE nightchart.access_log")
    assert any("search_index" in statement for statement in statements)
    [search_key] = compute_quote_search_keys("Tourett")
    for secret in ("tourett", str(search_key)):
        assert secret not in str([urls, statements, log_rows]).lower()


def test_filters_combine_and_stay_within_the_scope(worklist, client):
    assert client.get("/?diagnosis=adhd").tree.xpath("//form/a/text()") == ["Clear"]
    assert filter_reports(client, diagnosis="adhd") == [1, 5]
    assert filter_reports(client, diagnosis="adhd", diagnosis_status="any") == [1, 2, 5]
    assert filter_reports(client, diagnosis_status="suspected") == [2]
    new_numbers = filter_reports(client, state="new", max_iq=70)
    assert sorted(new_numbers + filter_reports(client, state="open", max_iq=70)) == [2, 3]
    assert filter_reports(client, max_iq=70) == [2, 3]
    assert filter_reports(client, min_iq=71, max_iq=100, diagnosis="adhd") == [1, 5]
    assert filter_reports(client, min_iq=101, flag="self_harm_mentioned") == [4]
    assert filter_reports(client, flag="unresolved_differential") == [2]
    assert filter_reports(client, diagnosis="adhd", to="2025-12-31") == [5]
    assert filter_reports(client, flag="any", **{"from": "2025-01-01"}) == [1, 2]
    assert filter_reports(client, diagnosis="adhd", department="Adult") == []
    chief = worklist.sign_in("chief", [], sees_all=True)
    assert filter_reports(chief, min_iq=85, max_iq=85) == [1, 6]
    page = client.get("/?flag=symptoms_without_diagnosis")
    assert sorted(page.tree.xpath(RESPONSE_PATIENTS)) == ["A7704", "Q8801"]
    first_page = follow_link(page, "//*[@id='responses']//a/@href")
    pages = first_page, follow_link(first_page, NEXT_LINK)
    assert [shown.tree.findtext(".//h1/bdi") for shown in pages] == page.tree.xpath(
        RESPONSE_PATIENTS
    )
    worklist.update_report("ex-504", "department = 'Adult'")
    assert client.get("/?state=flagged").tree.xpath(RESPONSE_PATIENTS) == ["Q8801"]
    worklist.update_report("ex-504", "department = 'Youth'")
    for query_string in ("min_iq=x", "min_iq=9&max_iq=8", "max_iq=999", "flag=x", "section=x"):
        assert client.get(f"/?{query_string}").status == 400


def test_cohort_is_verified_logged_and_limited(worklist, client, monkeypatch):
    page = client.get("/?max_iq=100")
    worklist.update_report("ex-502", "department = 'Adult'")
    worklist.update_report("ex-505", "status = 'retracted'")
    worklist.update_report("ex-501", "text = text || ' Amended.'")
    content = page.submit_form(DOWNLOAD_FORM).response.data.decode("utf-8-sig")
    # Only a list that tests no fact may say that one of its reports has left the scope.
    assert [MOVED_WARNING in client.get(url).text for url in ("/?state=all", "/?max_iq=100")] == [
        True,
        False,
    ]
    worklist.update_report("ex-501", "text = replace(text, ' Amended.', '')")
    worklist.update_report("ex-502", "department = 'Youth'")
    worklist.update_report("ex-505", "status = 'final'")

    rows = list(csv.DictReader(io.StringIO(content)))
    assert rows[0]["state"] == "amended"
    assert [(row["patient_id"], row["fsiq"], row["affirmed_diagnoses"]) for row in rows] == [
        ("A7701", "", ""),
        ("'=7703", "64.0", "intellectual_disability"),
    ]
    query = (
        "SELECT report_id FROM nightchart.access_log WHERE detail = 'max_iq 100' AND action = %s"
    )
    assert worklist.execute_sql(query, ["cohort"]) == [("ex-501",), ("ex-503",)]

    worklist.execute_sql("ALTER TABLE emr.reports RENAME TO absent")
    assert page.submit_form(DOWNLOAD_FORM).status == 503
    worklist.execute_sql("ALTER TABLE emr.absent RENAME TO reports")
    monkeypatch.setattr(cohort, "MAX_COHORT_SIZE", 3)
    assert "A download may have 3 reports" in page.submit_form(DOWNLOAD_FORM).text


def test_position_and_filter_survive_a_verdict_and_a_closed_flag(worklist, client, monkeypatch):
    monkeypatch.setattr(list_query, "PAGE_SIZE", 2)
    second_page = follow_link(client.get("/?verdict=none&flag=any"), "//a[@rel='next']/@href")
    assert list_numbers(second_page) == [3, 4]
    worklist.update_report("ex-504", "status = 'retracted'")

    page = follow_link(second_page, "//article/a/@href").submit_verdict(other="tics")
    assert "ex-505" in follow_link(page, NEXT_LINK).response.request.path
    assert list_numbers(follow_link(page, BACK_LINK)) == [4, 5]
    worklist.update_report("ex-504", "status = 'final'")
    assert filter_reports(client, verdict="differs") == filter_reports(client, label="tics") == [3]

    page = follow_link(page, "//h1/a/@href")
    page = page.submit_form("(//section[@id='flags']//form)[1]", reason="Safety plan")
    assert "A7704" in follow_link(page, NEXT_LINK).text
    assert list_numbers(follow_link(page, BACK_LINK)) == [4, 5]
    assert list_numbers(client.get("/?verdict=none&flag=any&section=all&page=9")) == [4, 5]


def test_index_follows_corrections_moves_amendments_and_purges(worklist, client):
    page = client.get("/corrections/ex-501")
    page.submit_form("//form[.//input[@name='value' and @value='85']]", value="58", action="change")
    assert filter_reports(client, max_iq=60) == [1]
    assert filter_reports(client, min_iq=85, max_iq=85) == []

    worklist.update_report("ex-506", "department = 'Youth'")
    worklist.update_report("ex-504", "text = replace(text, 'Tourette''s disorder', 'ADHD')")
    worklist.run_night()
    assert list_numbers(client.search_patient("tourette")) == []
    assert filter_reports(client, diagnosis="adhd") == [1, 4, 5, 6]

    [(record_id,)] = worklist.execute_sql("SELECT id FROM nightchart.ledger WHERE key = 'ex-506'")
    worklist.execute_sql("DELETE FROM emr.reports WHERE report_id = 'ex-506'")
    worklist.purge_patient("A7706")
    for table in ("search_index", "search_queue"):
        assert not worklist.execute_sql(
            f"SELECT FROM nightchart.{table} WHERE record_id = {record_id}"
        )


def test_backlog_gives_a_warning_and_no_cohort_until_it_is_indexed(worklist, client):
    page = client.get("/?diagnosis=adhd")
    worklist.execute_sql("INSERT INTO nightchart.search_queue SELECT generate_series(1, 5000)")
    assert "still being indexed" in client.get("/?diagnosis=adhd").text
    assert page.submit_form(DOWNLOAD_FORM).status == 503

    with open_transaction(worklist.settings) as cursor:
        assert not update.index_next_batch(cursor)
    assert "still being indexed" not in client.get("/?diagnosis=adhd").text


@pytest.fixture
def browser_page(worklist, client):
    server = make_server("127.0.0.1", 0, worklist.app, threaded=True)
    Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        chromium_path = shutil.which("chromium") or shutil.which("chromium-browser")
        page = playwright.chromium.launch(executable_path=chromium_path).new_page(locale="en")
        page.goto(f"http://127.0.0.1:{server.port}{worklist.create_link_path('kim')}")
        yield page
    server.shutdown()


@pytest.mark.extra
def test_browser_goes_from_a_flag_to_a_closed_review_and_on_under_the_filter(browser_page):
    page = browser_page
    page.get_by_role("searchbox").fill("zebra")
    page.keyboard.press("Enter")
    expect(page.locator("#unfound")).to_be_visible()
    page.get_by_role("searchbox").fill("suicidal")
    page.keyboard.press("Enter")
    expect(page.locator("#quotes")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("zebra")
    page.go_forward()

    page.locator("[name=flag]").select_option("self_harm_mentioned")
    page.locator("[name=diagnosis]").select_option("adhd")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("article .who > b")).to_have_text(["A7701", "A7704", "A7705"])
    page.locator("article a").first.click()
    page.locator("[name=other]").fill("ADHD and depression")
    page.get_by_role("button", name="Save the verdict").click()
    expect(page.locator("#verdict .given")).to_contain_text("ADHD and depression")
    page.locator("h1 a").click()
    page.locator(".self_harm_mentioned [name=reason]").fill("Safety plan made")
    page.keyboard.press("Enter")
    expect(page.locator(".open.self_harm_mentioned")).to_have_count(0)

    page.get_by_role("link", name="Next flagged patient").click()
    expect(page.locator("h1")).to_contain_text("A7704")
    page.get_by_role("link", name="Back to the list").click()
    expect(page.locator("article .who > b")).to_have_text(["A7704", "A7705"])
    expect(page.locator("article:target")).to_contain_text("A7704")
    expect(page.locator("[name=diagnosis]")).to_have_value("adhd")
    expect(page.get_by_role("searchbox")).to_have_value("suicidal")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as CSV").click()
    assert download.value.path().read_text().count("A770") == 2
