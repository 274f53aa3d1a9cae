"""Tests of sign-in through an OpenID Connect provider that runs in a subprocess."""

import time
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from pydantic import ValidationError

from config.worklist import WorklistSettings
from tests.support.operations import find_free_port, wait_until_listening
from tests.support.worklist_client import OIDC_PROVIDER_COMMAND, WorklistClient
from web.worklist.health import check_name_claim, check_provider


def test_provider_authenticates_users_but_grants_no_scope(worklist):
    port = find_free_port()
    provider = worklist.start_process(
        "--port", port, "--require-nonce", "true", command=OIDC_PROVIDER_COMMAND
    )
    issuer, session = f"http://127.0.0.1:{port}", requests.Session()
    session.trust_env = False
    settings = f'[worklist]\nissuer = "{issuer}"\nclient_id = "nightchart"\n'
    worklist.write_config(settings)
    assert "CLIENT_SECRET" in worklist.run_command("serve", expected_exit_code=1).stderr
    worklist.env["NIGHTCHART_WORKLIST__CLIENT_SECRET"] = "secret"
    worklist.restart_app()
    worklist.add_user("kim", ["Child"])
    wait_until_listening(provider)
    assert "The identity provider answers" in worklist.run_command("check").stdout

    def get_callback_url(client, **form):
        """Start sign-in from a report's page, and return the provider's redirect URL."""
        [button] = client.get_report("r2").tree.xpath("//main//a/@href")
        authorization_url = client.http.get(button).location
        parameters = parse_qs(urlsplit(authorization_url).query)
        assert parameters["code_challenge_method"] == ["S256"]
        assert (parameters["prompt"], parameters["max_age"]) == (["login"], ["60"])
        return session.post(authorization_url, form, allow_redirects=False).headers["Location"]

    def sign_in(**form):
        client = WorklistClient(worklist.app)
        return client.get(get_callback_url(client, **form))

    kim = WorklistClient(worklist.app)
    callback_url = get_callback_url(kim, sub="kim")
    # A different client has no state cookie.
    assert WorklistClient(worklist.app).get(callback_url).status == 403
    worklist.restart_app()
    kim.http.application = worklist.app  # Another server instance handles the callback.
    assert "PAT2" in kim.get(callback_url).text
    assert kim.get(callback_url).status == 403
    assert sign_in(action="deny").status == 403

    # The mock always authenticates, so substitute the claims of a provider that reuses a session.
    for claims in ({"sub": "kim"}, {"sub": "kim", "auth_time": time.time() - 60}):
        with patch.object(worklist.app.extensions["provider"], "parse_id_token") as parse_id_token:
            parse_id_token.return_value = claims
            page = sign_in(sub="kim")
        assert (page.status, page.client.get().status) == (403, 401)
        assert "password was not confirmed" in page.text

    assert kim.get("/sign-out/provider").get_report_ids()  # A link does not sign the user out.
    for idle_minutes in (0, 31):
        page = sign_in(sub="kim")
        worklist.execute_sql(
            f"UPDATE nightchart.sessions SET used_at = now() - interval '{idle_minutes} minutes'"
        )
        page = page.submit_form("//form[@action='/sign-out']")
        logout_url = page.response.headers["Refresh"].removeprefix("0; url=")
        assert logout_url.startswith(f"{issuer}/oauth2/end_session?")
        parameters = parse_qs(urlsplit(logout_url).query)
        assert parameters["post_logout_redirect_uri"] == ["http://localhost/"]
        assert parameters["id_token_hint"][0].count(".") == 2
        assert not page.client.http.get_cookie("nightchart-id-token")
        assert page.client.get().status == 401

    unknown_user_page = sign_in(sub="lee")
    assert (unknown_user_page.status, unknown_user_page.client.get().status) == (403, 401)
    assert "“lee”" in unknown_user_page.text
    query = "SELECT username FROM nightchart.access_log WHERE action = 'sign_in_refused'"
    assert worklist.execute_sql(query) == [("lee",)]

    worklist.write_config(settings + 'name_claim = "email"')
    worklist.restart_app()
    worklist.add_user("kim@hospital.example", ["Child"])
    for is_verified, status in ((False, 403), (True, 200)):
        claims = {"email": "kim@hospital.example", "email_verified": is_verified}
        session.put(f"{issuer}/users/u1", json=claims).raise_for_status()
        assert sign_in(sub="u1").status == status

    # Okta's ID token has no `email_verified`, but its UserInfo response does.
    with patch.object(worklist.app.extensions["provider"], "parse_id_token") as parse_id_token:
        parse_id_token.return_value = {"sub": "u1", "auth_time": time.time(), "email": "other"}
        assert "kim@hospital.example" in sign_in(sub="u1").text
        assert sign_in(sub="u2").status == 403  # UserInfo is for another subject.
        session.put(f"{issuer}/users/u1", json={"email": "kim@hospital.example"})
        assert "email address is verified" in sign_in(sub="u1").text
    session.put(f"{issuer}/users/u1", json=claims)
    signed_in_page = sign_in(sub="u1")

    worklist.write_config(settings.replace(issuer, f"{issuer}/realms/staff"))
    worklist.restart_app()
    assert "(issuer)" in WorklistClient(worklist.app).get("/sign-in").text
    assert (
        "not an OpenID Connect discovery document" in check_provider(worklist.settings.worklist)[1]
    )

    provider.kill()
    provider.wait()
    assert "down or unreachable" in check_provider(worklist.settings.worklist)[1]
    # This client's application has already loaded the provider's metadata.
    assert "does not answer" in signed_in_page.client.get("/sign-in").text
    page = signed_in_page.submit_form("//form[@action='/sign-out']")
    assert "signed out of the worklist only" in page.text
    assert page.client.get().status == 401

    worklist.write_config('[worklist]\nurl = "https://List.hospital.example/"')
    worklist.restart_app()
    headers = worklist.app.test_client().get(worklist.create_link_path("kim")).headers
    assert headers["Set-Cookie"].startswith("__Host-")
    assert {"Secure", "HttpOnly", "SameSite=Lax"} <= set(headers["Set-Cookie"].split("; "))
    assert "Strict-Transport-Security" in headers


@pytest.mark.parametrize(
    "options",
    [
        {"url": "http://list.hospital.example"},
        {"url": "https://hospital.example/list"},
        {"issuer": "http://login.hospital.example", "client_id": "nightchart"},
        {"issuer": "https://login.hospital.example"},
    ],
)
def test_unsafe_or_partial_settings_are_refused(options):
    with pytest.raises(ValidationError):
        WorklistSettings(**options)


@pytest.mark.parametrize(
    ("host", "name_claim", "expected_claim"),
    [
        ("login.microsoftonline.com", "email", "oid"),
        ("login.microsoftonline.com", "preferred_username", "oid"),
        ("login.microsoftonline.com", "oid", None),
        ("login.hospital.example", "preferred_username", "sub"),
        ("login.hospital.example", "email", None),
    ],
)
def test_check_advises_a_stable_name_claim(host, name_claim, expected_claim):
    settings = WorklistSettings(issuer=f"https://{host}", client_id="id", name_claim=name_claim)
    has_advice = [f'"{expected_claim}"' in message for _, message in check_name_claim(settings)]
    assert has_advice == ([True] if expected_claim else [])
