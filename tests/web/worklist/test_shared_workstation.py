"""Two physicians share one Chromium. Glewlwyd and the worklist are behind nginx with HTTPS."""

import re
import shutil

import pypdfium2 as pdfium
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.deployment import wait_until
from tests.support.https_provider import CLIENT_ID, CLIENT_SECRET, PASSWORD, HttpsProvider
from tests.support.operations import wait_until_listening
from web.worklist.health import check_provider

pytestmark = pytest.mark.extra

NOTE = "Seen with her mother, 내일 재진"


@pytest.fixture
def provider(worklist):
    https_provider = HttpsProvider(worklist)
    worklist.write_config(f"""[worklist]
        url = "{https_provider.worklist_url}"
        issuer = "{https_provider.issuer}"
        client_id = "{CLIENT_ID}"
        client_secret = "{CLIENT_SECRET}"
    """)
    for username in ("kim", "lee"):
        https_provider.add_user(username)
    return https_provider


@pytest.fixture
def page(provider):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
            args=[f"--ignore-certificate-errors-spki-list={provider.compute_spki_digest()}"],
        )
        context = browser.new_context(base_url=provider.worklist_url, locale="en")
        context.set_default_timeout(60_000)
        yield context.new_page()


def test_sign_in_drafts_expiry_and_sign_out(worklist, provider, page, monkeypatch):
    check_diagnostics(worklist, provider, monkeypatch)

    # Glewlwyd 2.7 sends auth_time = 0 in the code flow, which the default settings refuse.
    server = start_server(worklist, provider)
    assert "password was not confirmed" in sign_in(page, "kim")
    server.terminate()
    server.wait()
    worklist.env["NIGHTCHART_WORKLIST__REQUIRE_AUTH_TIME"] = "false"
    start_server(worklist, provider)
    subjects = {name: re.search("“(.+)”", sign_in(page, name))[1] for name in ("lee", "kim")}
    for subject in subjects.values():
        worklist.add_user(subject, ["Child"])
    assert "PAT2" in sign_in(page, "kim")

    check_printed_pages(page)
    check_draft_survives_navigation(page)

    worklist.execute_sql("UPDATE nightchart.sessions SET used_at = now() - interval '1 hour'")
    submit_verdict(page)
    expect(page.locator("textarea")).to_have_value(NOTE)
    assert page.evaluate("sessionStorage.length") == 0
    other_page = page.context.new_page()
    sign_in(other_page, "lee")
    assert "Only its author" in submit_verdict(page)
    sign_in(other_page, "kim")
    assert NOTE in submit_verdict(page)
    assert worklist.get_verdicts()["r2"].username == subjects["kim"]
    expect(page.locator("textarea")).to_have_value("")

    page.goto("/reports/r3")
    type_note(page)
    profile_url = f"{provider.provider_url}/api/profile_list"
    assert '"kim"' in other_page.goto(profile_url).text()
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/login.html?*", wait_until="networkidle")
    with page.expect_response(f"{provider.provider_url}/api/auth/"):
        page.get_by_role("button", name="Logout").click()
    assert other_page.evaluate("async url => (await fetch(url)).status", profile_url) == 401
    assert page.goto("/reports/r3").status == 401
    assert page.evaluate("sessionStorage.length") == 0

    provider.set_client_secret("rotated-secret")
    assert "client secret" in sign_in(page, "kim")
    assert "has expired" in check_provider(worklist.settings.worklist)[1]
    provider.process.kill()
    provider.process.wait()
    assert page.goto("/sign-in").status == 503
    assert "does not answer" in page.inner_text("main")
    assert "HTTP 502" in check_provider(worklist.settings.worklist)[1]


def check_diagnostics(worklist, provider, monkeypatch):
    settings = worklist.settings.worklist
    assert "set REQUESTS_CA_BUNDLE" in check_provider(settings)[1]
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(worklist.directory / "missing.crt"))
    assert "does not exist" in check_provider(settings)[1]
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(provider.ca_path))
    assert check_provider(settings)[0] == "ok"
    alias = provider.issuer.replace("localhost", "127.0.0.1")
    message = check_provider(settings.model_copy(update={"issuer": alias}))[1]
    assert f"discovery document has '{provider.issuer}'" in message


def check_printed_pages(page):
    page.goto("/reports/r0")
    document = pdfium.PdfDocument(page.pdf(width="210mm", height="80mm"))
    page_texts = [pdf_page.get_textpage().get_text_range() for pdf_page in document]
    assert len(page_texts) > 3
    assert all("Patient PAT0 · Report r0" in text for text in page_texts)


def check_draft_survives_navigation(page):
    note_field = page.locator("textarea")
    page.goto("/reports/r2")
    type_note(page)
    page.get_by_label("Agree:").first.check()
    assert "mother" not in page.evaluate("JSON.stringify(sessionStorage)")
    page.goto("/reports/r3")
    expect(note_field).to_have_value("")
    page.go_back()
    expect(note_field).to_have_value(NOTE)
    for language in ("ko", "en"):
        with page.expect_navigation():
            page.locator(f"header a[lang={language}]").click()
        expect(note_field).to_have_value(NOTE)
    expect(page.get_by_label("Agree:").first).to_be_checked()
    expect(page.locator(".draft-notice")).to_be_visible()


def start_server(worklist, provider):
    worklist.env["REQUESTS_CA_BUNDLE"] = str(provider.ca_path)
    server = worklist.start_process("serve", "--port", provider.worklist_port)
    wait_until_listening(server)
    return server


def sign_in(page, username):
    """Sign in, which must always ask for a password, and return the resulting page's text."""

    def fill_form():
        page.fill("#username", username)
        page.fill("#password", PASSWORD)
        return page.input_value("#username") == username

    page.goto("/sign-in", wait_until="networkidle")
    wait_until(fill_form)  # Glewlwyd inserts the previous user's name asynchronously.
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Continue").click()
    page.wait_for_url(lambda url: url.startswith("https://127.0.0.1:"))
    return page.inner_text("main")


def type_note(page):
    page.fill("textarea", NOTE)
    page.wait_for_function("() => sessionStorage.length > 0")


def submit_verdict(page):
    with page.expect_navigation():
        page.locator("#verdict form button").click()
    return page.inner_text("main")
