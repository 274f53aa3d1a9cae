"""Tests of the worklist's lists, filters, search and pagination."""

import tomllib
from importlib.resources import files
from urllib.parse import urlencode

import pytest

from tests.support.worklist_client import FIRST_DAY, REPORT_COLUMNS
from web.worklist.lists import query as list_query

CHILD_REPORT_IDS = {"r0", "r1", "r2", "r3", "r4", "r5", "odd"}


def test_scope_filters_search_and_pages(worklist, monkeypatch):
    kim, results = worklist.sign_in(), worklist.get_predictions()
    needs_review_ids = {
        report_id for report_id in CHILD_REPORT_IDS if results[report_id].state == "needs_review"
    }

    home_page = kim.get()
    assert "odd" in needs_review_ids == set(home_page.get_report_ids("open"))
    assert home_page.get_report_ids("new") == sorted(
        CHILD_REPORT_IDS - needs_review_ids, reverse=True
    )
    assert set(worklist.sign_in("lee", [], physician="d1").get().get_report_ids()) == {"r1", "r7"}
    assert sorted(worklist.sign_in("park", physician="d1").get().get_report_ids()) == sorted(
        CHILD_REPORT_IDS | {"r7"}
    )
    assert not worklist.sign_in("nobody", []).get().get_report_ids()
    chief = worklist.sign_in("chief", [], sees_all=True)
    assert set(chief.get().get_report_ids()) == set(results)
    assert chief.get().tree.xpath("//select[@name='department']/*/@value") == ["", "Adult", "Child"]

    def get_filtered_ids(client, **query):
        return client.get(f"/?{urlencode(query)}").get_report_ids()

    assert get_filtered_ids(kim, **{"from": "2026-03-03", "to": "2026-03-04"}) == ["r3", "r2"]
    assert get_filtered_ids(chief, department="Adult") == ["r9", "r8", "r7", "r6"]
    assert get_filtered_ids(kim, department="Adult") == []
    assert set(get_filtered_ids(kim, state="needs_review")) == needs_review_ids
    assert set(get_filtered_ids(kim, label="ADHD")) == {
        report_id for report_id in CHILD_REPORT_IDS if results[report_id].label == "ADHD"
    }
    for bad_query in (
        "from=soon",
        "from=2026-03-02&to=2026-03-01",
        "state=x",
        "page=0",
        "label=%00",
    ):
        assert kim.get(f"/?{bad_query}").status == 400

    for search_term in ("PAT0", " pat0 ", "ＰＡＴ０"):
        results_page = kim.search_patient(search_term)
        assert results_page.get_report_ids() == ["r1", "r0"]
        assert "PAT0" not in results_page.response.request.url
    for search_term in ("PAT7", "%%", "' OR 1=9999 --", "zq\0zq"):
        assert "no patient with that id" in kim.search_patient(search_term).text
    assert kim.get_report("r0").get_report_ids("others") == ["r1"]
    assert chief.get_report("r0").get_report_ids("others") == ["r6", "r1"]

    monkeypatch.setattr(list_query, "PAGE_SIZE", 4)
    page, seen_ids = chief.get("/?state=all"), []
    while next_links := page.tree.xpath("//a[@rel='next']/@href"):
        seen_ids += page.get_report_ids()
        page = chief.get(next_links[0])
    assert sorted(seen_ids + page.get_report_ids()) == sorted(results)


def test_lists_show_new_reports_and_source_changes(worklist, other_report_model):
    kim = worklist.sign_in()
    assert kim.get().get_report_ids("new") == kim.get().get_report_ids("new") != []
    special_id = "/a//b?c#d %2F 가"
    worklist.insert_rows(
        "reports",
        REPORT_COLUMNS,
        [(special_id, "P", worklist.texts[0], "draft", FIRST_DAY, "Child", "")],
    )
    worklist.update_report("r2", "text = text || ' Addendum: MARKER.'")
    worklist.update_report("r3", "status = 'retracted'")
    worklist.update_report("r4", "patient_id = 'PAT99'")
    worklist.update_report("r5", "status = 'signed'")

    def assert_no_result(report_id, expected_text):
        page = kim.get_report(report_id)
        assert expected_text in page.text
        assert not page.tree.xpath("//section[@id='verdict']")
        for checked_page in (page, kim.get("/?state=all")):
            for row in checked_page.tree.xpath(f"//article[.//bdi='{report_id}']"):
                for stale_text in ("ADHD", "intellectual", "MARKER", "PAT99", "%"):
                    assert stale_text not in row.text_content()

    assert_no_result("r2", "was amended")
    assert_no_result("r3", "was withdrawn")
    assert_no_result("r4", "was reassigned")
    assert kim.get_report("r5").tree.xpath("//mark")

    worklist.run_night()
    home_page = kim.get()
    assert {"r2", "r4"} <= {*home_page.get_report_ids("new"), *home_page.get_report_ids("open")}
    assert not {"r0", "r1", "r3"} & set(home_page.get_report_ids("new"))
    assert_no_result("r3", "was withdrawn")
    assert kim.get("/?state=withdrawn").get_report_ids() == ["r3"]
    assert "was amended" in kim.get_report("r2").text
    assert "as when two charts are merged" in kim.get_report("r4").text
    assert "not been signed" in kim.get_report(special_id).text

    worklist.update_report(special_id, "status = 'final'")
    assert "Signed since" in kim.get_report(special_id).text
    worklist.promote_model(other_report_model)
    worklist.run_night("--rescore")
    [link] = kim.get().tree.xpath("//section[@id='new']//article/a/@href")
    assert special_id in kim.get(link).text


@pytest.mark.parametrize("package", ["web.worklist", "web.worklist.lists"])
def test_both_languages_have_the_same_translation_keys(package):
    def get_translation_keys(language):
        translations = tomllib.loads((files(package) / f"{language}.toml").read_text())
        return {
            name: isinstance(value, dict) and list(value) for name, value in translations.items()
        }

    assert get_translation_keys("en") == get_translation_keys("ko")


def test_flag_that_rests_on_a_report_out_of_scope_is_hidden(worklist):
    rows = [
        (report_id, "PAT30", f"WISC-V FSIQ {fsiq}.", "final", authored_at, department, None)
        for report_id, fsiq, authored_at, department in [
            ("before", 112, "2024-01-05", "Adult"),
            ("after", 90, "2026-01-05", "Child"),
        ]
    ]
    worklist.insert_rows("reports", REPORT_COLUMNS, rows)
    worklist.run_night()
    both_departments = worklist.sign_in("lee", ["Child", "Adult"])
    child_department = worklist.sign_in("kim", ["Child"])

    assert "after" in both_departments.get("/?state=flagged").get_report_ids()
    assert "IQ fell from 112 (2024-01-05) to 90." in both_departments.get_report("after").text
    assert "after" not in child_department.get("/?state=flagged").get_report_ids()
    assert "IQ fell" not in child_department.get_report("after").text

    worklist.execute_sql("DELETE FROM nightchart.flags WHERE rule <> 'score_decline'")
    assert both_departments.search_patient("PAT2").tree.xpath("//a[@accesskey='n']")
    assert not child_department.search_patient("PAT2").tree.xpath("//a[@accesskey='n']")
