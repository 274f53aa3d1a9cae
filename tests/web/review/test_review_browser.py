"""Tests of a review page with 2,000 reports, in Chromium."""

import re
import shutil

import pypdfium2 as pdfium
import pytest
from playwright.sync_api import expect, sync_playwright

from nightchart.synthetic.reports import INVALID_TEXTS
from tests.support.seeded_deployment import SeededDeployment
from web.review import write_review
from web.review.facts import FactFormatter
from web.review.translations import load_translations

pytestmark = pytest.mark.extra

MARKUP = (
    "</p></details></style><script>document.title = 'ran'</script><img src=missing.png>"
    '<meta http-equiv=refresh content=0;url=missing.html><!-- "&amp; {{ 7 * 7 }} {0}'
)
TIMEOUT_MILLISECONDS = 180_000  # The other test processes may leave Chromium little CPU.
MARKUP_LABEL = 'a"b</style><u>{0}'


@pytest.fixture(scope="module")
def large_deployment(stack, report_model, tmp_path_factory):
    with SeededDeployment(stack, tmp_path_factory.mktemp("browser")) as deployment:
        texts = deployment.initialize(report_model).add_reports(2000)
        markup_text = MARKUP + texts[0].replace(". ", ". <b>") + MARKUP
        bad_rows = [(f"bad{index}", None, text) for index, text in enumerate(INVALID_TEXTS)]
        deployment.insert_rows("reports", "report_id patient_id text", bad_rows)
        deployment.insert_rows(
            "reports", "report_id patient_id text", [(MARKUP, MARKUP, markup_text)]
        )
        deployment.run_night()
        # Labels are site-defined text, so they need escaping too.
        deployment.execute_sql(
            "UPDATE nightchart.predictions SET label = %s WHERE label = 'ADHD'",
            [MARKUP_LABEL],
        )
        yield deployment


@pytest.fixture(scope="module", params=["en", "ko"])
def page(large_deployment, request):
    path = large_deployment.directory / f"{request.param}.html"
    write_review(large_deployment.settings, path, request.param)
    with sync_playwright() as playwright:
        chromium_path = shutil.which("chromium") or shutil.which("chromium-browser")
        assert chromium_path, "Install Chromium."
        browser_page = playwright.chromium.launch(executable_path=chromium_path).new_page(
            offline=True
        )
        browser_page.translations, browser_page.requests, browser_page.console_messages = (
            load_translations(request.param),
            [],
            [],
        )
        browser_page.on(
            "request", lambda browser_request: browser_page.requests.append(browser_request.url)
        )
        browser_page.on(
            "console", lambda message: browser_page.console_messages.append(message.text)
        )
        browser_page.set_default_timeout(TIMEOUT_MILLISECONDS)
        browser_page.facts = FactFormatter(request.param)
        browser_page.goto(path.as_uri())
        yield browser_page


def select_filter(page, group, name):
    page.locator(f'nav [for^="{group}-"]', has_text=name).click()


def open_report(report):
    """Expand `report` unless an earlier test, which shares the page, left it open."""
    if report.get_attribute("open") is None:
        report.locator(".row").click()


def get_visible_report_ids(page):
    return page.evaluate("""() => [...document.querySelectorAll('.report')]
        .filter(report => report.checkVisibility())
        .map(report => report.querySelector('.who bdi').textContent)""")


def get_first_bodies_visibility(page):
    """Return whether the first three bodies are visible. Checking more forces slow styling."""
    query = "index => document.querySelectorAll('.body')[index].checkVisibility()"
    return [page.evaluate(query, index) for index in range(3)]


def test_page_makes_no_requests_and_escapes_markup(large_deployment, page):
    card = page.locator(".report").nth(get_visible_report_ids(page).index(MARKUP))

    assert card.locator(".who b").text_content() == MARKUP
    assert card.locator(".text").text_content().count(MARKUP) == 2
    assert page.evaluate("document.body.querySelector('script, img, meta, nav u, .row u')") is None
    assert card.locator(".text b:not(mark b)").count() == 0
    assert page.title().startswith("nightchart")
    assert (page.requests, page.console_messages) == ([page.url], [])


def test_filters_leave_exactly_the_matching_reports(large_deployment, page):
    rows = large_deployment.get_predictions().values()
    all_filter, states = page.translations["all"], page.translations["states"]
    assert len(get_visible_report_ids(page)) == len(rows) > 2000

    for state in {row.state for row in rows}:
        select_filter(page, "state", states[state])
        assert set(get_visible_report_ids(page)) == {
            row.report_id for row in rows if row.state == state
        }
    select_filter(page, "state", all_filter)
    for label in {row.label for row in rows if row.label}:
        select_filter(page, "label", page.facts.translate_label(label))
        assert set(get_visible_report_ids(page)) == {
            row.report_id for row in rows if row.label == label
        }
    assert not page.locator(".nothing").is_visible()

    select_filter(page, "state", states["needs_review"])
    assert get_visible_report_ids(page) == []
    assert page.locator(".nothing").is_visible()

    select_filter(page, "state", all_filter)
    page.locator("#label-0").focus()
    page.keyboard.press("ArrowLeft")
    assert len(get_visible_report_ids(page)) == len(rows)


def test_reports_open_singly_or_all_at_once_and_fit_a_narrow_screen(page):
    assert get_first_bodies_visibility(page) == [False, False, False]
    page.locator(".row").nth(0).click()
    page.locator(".row").nth(1).press("Enter")
    assert get_first_bodies_visibility(page) == [False, True, False]
    page.locator('[for="open-all"]').click()
    assert get_first_bodies_visibility(page) == [True, True, True]
    page.locator('[for="open-all"]').click()

    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    page.set_viewport_size({"width": 1280, "height": 720})


def test_extra_passages_are_highlighted_when_expanded(page):
    report = page.locator(".report.scored", has=page.locator("mark.extra")).first
    extra_mark = report.locator("mark.extra").first
    open_report(report)
    expect(extra_mark).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    report.locator(".more summary").press("Enter")
    expect(extra_mark).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")


def test_print_has_only_the_open_report_with_its_ids_on_every_page(page):
    report = page.locator(".report.scored").nth(1)
    open_report(report)
    expected_ids = [
        report.locator(selector).text_content() for selector in (".who > b", ".who bdi")
    ]

    pdf = pdfium.PdfDocument(page.pdf(width="210mm", height="110mm"))

    page_texts = [pdf_page.get_textpage().get_text_range() for pdf_page in pdf]
    assert 1 < len(page_texts) < 10
    for page_text in page_texts:
        assert set(re.findall(r"\b[pr]\d+\b", page_text)) == set(expected_ids)


def test_search_filters_by_id_and_prints_the_list_if_the_open_report_is_hidden(page):
    open_report(page.locator(".report.scored").first)
    all_ids, search_box = get_visible_report_ids(page), page.get_by_role("searchbox")

    search_box.fill(" ＢＡＤ")  # Case, full-width letters and padding are ignored.
    expected_ids = [report_id for report_id in all_ids if report_id.startswith("bad")]
    assert get_visible_report_ids(page) == expected_ids != []
    pdf_text = pdfium.PdfDocument(page.pdf())[0].get_textpage().get_text_range()
    assert expected_ids[0] in pdf_text
    assert page.locator(".report[open]").count() == 1

    search_box.fill("no such id")
    assert page.locator(".nothing").is_visible()
    search_box.fill("")
    assert get_visible_report_ids(page) == all_ids
    assert not page.locator(".nothing").is_visible()
