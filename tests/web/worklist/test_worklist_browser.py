"""End-to-end test of the worklist in Chromium, from sign-in to verdict."""

import shutil
import tomllib
from importlib.resources import files

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.operations import find_free_port, wait_until_listening
from tests.support.worklist_client import OIDC_PROVIDER_COMMAND

pytestmark = pytest.mark.extra

NOTE = "<b>Seen</b> today & 내일"
TABLET_VIEWPORT = {"width": 768, "height": 1024}


def test_review_workflow_by_keyboard_on_a_tablet_and_in_print(worklist):
    provider_port, port = find_free_port(), find_free_port()
    worklist.write_config(f"""[worklist]
        issuer = "http://127.0.0.1:{provider_port}"
        client_id = "nightchart"
        client_secret = "secret"
    """)
    worklist.add_user("en", ["Child"])
    worklist.add_user("ko", ["Child"])
    processes = [worklist.start_process("--port", provider_port, command=OIDC_PROVIDER_COMMAND)]
    for process in [*processes, worklist.start_process("serve", "--port", port)]:
        wait_until_listening(process)
    with sync_playwright() as playwright:
        chromium_path = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=chromium_path)
        for language, report_id in (("en", "odd"), ("ko", "r2")):
            page = browser.new_page(locale=language, viewport=TABLET_VIEWPORT)
            run_review_workflow(page, f"http://127.0.0.1:{port}", language, report_id)
            assert worklist.get_verdicts()[report_id][2:6] == (False, "tics", NOTE, language)


def run_review_workflow(page, base_url, language, report_id):
    translations = tomllib.loads((files("web.worklist") / f"{language}.toml").read_text())
    # Block the external stylesheet that the provider's page requests.
    page.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
    page.goto(base_url)
    page.get_by_role("link", name=translations["sign_in"]).click()
    page.locator("input[name=sub]").first.fill(language)
    page.keyboard.press("Enter")
    expect(page.locator("#open h2")).to_contain_text(translations["lists"]["open"])
    console_messages = []
    page.on("console", lambda message: console_messages.append(message.text))

    def focus_with_tab(selector):
        page.wait_for_load_state()
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"The keyboard cannot reach {selector}")

    def assert_no_horizontal_overflow():
        assert page.evaluate("document.documentElement.scrollWidth") <= TABLET_VIEWPORT["width"]

    assert_no_horizontal_overflow()
    focus_with_tab(f"a[href^='/reports/{report_id}']")
    page.keyboard.press("Enter")
    page.wait_for_url(f"**/{report_id}*")
    assert_no_horizontal_overflow()
    focus_with_tab("input[name=other]")
    page.keyboard.type("tics")
    focus_with_tab("textarea")
    page.keyboard.type(NOTE)
    focus_with_tab("#verdict button")
    page.keyboard.press("Enter")
    expect(page.locator("blockquote")).to_have_text(NOTE)

    page.emulate_media(media="print")
    expect(page.locator("blockquote")).to_be_visible()
    expect(page.locator("button:visible, input:visible")).to_have_count(0)
    page.emulate_media(media="screen")

    page.get_by_role("searchbox").fill("pat0")
    page.keyboard.press("Enter")
    expect(page.locator("#patient article")).to_have_count(2)
    page.locator(".home").click()
    expect(page.locator(f"#open a[href='/reports/{report_id}']")).to_have_count(0)
    page.locator("select[name=state]").select_option("reviewed")
    page.get_by_role("button", name=translations["filter"]).click()
    expect(page.locator(f"#reviewed a[href^='/reports/{report_id}?']")).to_contain_text("tics")
    assert not console_messages

    page.get_by_role("button", name=translations["sign_out"]).click()
    page.wait_for_url("**/oauth2/end_session?*")
    page.locator("form button").click()
    expect(page.locator("h1")).to_have_text(translations["refusals"]["signed_out"][0])
    page.go_back()
    expect(page.locator("article")).to_have_count(0)
