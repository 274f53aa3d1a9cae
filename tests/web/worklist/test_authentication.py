"""Tests of the worklist's authentication, authorization and access log."""

import json
from functools import partial
from itertools import product

import pytest
import requests
from lxml import html
from psycopg2.errors import InsufficientPrivilege

from tests.support.operations import find_free_port, parse_samples, wait_until_listening
from tests.support.seeded_deployment import execute_sql
from tests.support.worklist_client import WorklistClient
from web.worklist.authentication import PUBLIC_ENDPOINTS
from workers.logs import JsonFormatter


def test_every_route_rejects_anonymous_out_of_scope_and_removed_users(worklist, caplog):
    kim, adult_client, removed_client = (
        worklist.sign_in(),
        worklist.sign_in("lee", ["Adult"]),
        worklist.sign_in("gone"),
    )
    form = dict(kim.get_report("r2").tree.forms[-1].form_values()) | {"label": "ADHD"}
    record_id = worklist.execute_sql("SELECT id FROM nightchart.ledger WHERE key = 'r2'")[0].id
    tokens = {
        client: client.get().tree.forms[0].fields["token"]
        for client in (adult_client, removed_client)
    }
    unused_link = worklist.create_link_path("gone")
    worklist.run_command("users", "remove", "gone")
    assert removed_client.get(unused_link).status == 403
    worklist.run_command("users", "add", "gone", "--all")  # Must not restore the old session.

    route_arguments = {"report_id": "r2", "record_id": record_id, "secret": "x", "language": "en"}
    rules = sorted(worklist.app.url_map.iter_rules(), key=lambda rule: "out" in rule.endpoint)
    public_paths = {rule.rule for rule in rules if rule.endpoint in PUBLIC_ENDPOINTS}
    assert public_paths == {
        "/style.css",
        "/drafts.js",
        "/health",
        "/language/<language>",
        "/link/<secret>",
    }
    list_query = f"?verdict=none&at={record_id}"
    assert "PAT2" in kim.post(f"/cohort{list_query}", form).text
    for client in (WorklistClient(worklist.app), removed_client, adult_client):
        for rule, query_string in product(rules, ("", list_query)):
            # A rule with another method, or a new argument, fails until this test covers it.
            [method] = rule.methods - {"HEAD", "OPTIONS"}
            path = rule.build({name: route_arguments[name] for name in rule.arguments})[1]
            if "out" in rule.endpoint and query_string:
                continue
            data = form | {"token": tokens.get(client, ""), "patient": "PAT2"}
            send_request = {"GET": client.get, "POST": partial(client.post, data=data)}[method]
            page = send_request(path + query_string)
            assert "PAT2" not in page.text
            assert worklist.texts[2][-30:] not in page.html
            assert page.response.headers["Cache-Control"] == "no-store"
            assert "unsafe" not in page.response.headers["Content-Security-Policy"]
            if rule.endpoint not in PUBLIC_ENDPOINTS and client is not adult_client:
                assert page.status == 401
            elif {"report_id", "record_id"} & rule.arguments:
                assert page.status == 404
    assert not worklist.get_verdicts()

    adult_client = worklist.sign_in("lee", ["Adult"])
    assert (
        adult_client.get_report("r2").html
        == adult_client.get_report("none").html
        == adult_client.get_report("\0").html
    )
    assert kim.post("/reports/r2", form | {"token": tokens[removed_client]}).status == 403
    for header in ({"Origin": "https://other.example"}, {"Sec-Fetch-Site": "same-site"}):
        assert kim.post("/reports/r2", form, headers=header).status == 403
    assert not worklist.get_verdicts()
    assert kim.http.get("/language/en?then=//other.example").location == "/"
    worklist.run_command("users", "add", "kim", "--department", "Adult")
    assert kim.get_report("r2").status == 404

    # The error handler cannot parse this form either, so Flask logs the exception itself.
    fields = {f"field{index}": "" for index in range(1100)}
    WorklistClient(worklist.app).http.post(
        "/reports/r2", data=fields, content_type="multipart/form-data"
    )
    log_output = "".join(map(JsonFormatter().format, caplog.records))
    assert "RequestEntityTooLarge" in log_output
    assert "/reports/r2" not in log_output


def test_out_of_scope_patient_request_is_logged(worklist):
    worklist.add_user("kim", ["Child"])
    kim = WorklistClient(worklist.app)
    kim.get(worklist.create_link_path("kim"))
    [(out_of_scope_id,)] = worklist.execute_sql("SELECT id FROM nightchart.ledger WHERE key = 'r7'")

    assert kim.get(f"/patients/of/{out_of_scope_id}").status == 404
    query = "SELECT username, report_id FROM nightchart.access_log WHERE action = 'not_found'"
    assert worklist.execute_sql(query) == [("kim", None)]


def test_links_sessions_and_the_access_log(worklist):
    worklist.add_user("kim", ["Child"])
    kim, link = WorklistClient(worklist.app), worklist.create_link_path("kim")
    kim.http.set_cookie("nightchart", link.rpartition("/")[2])
    assert kim.get().status == 401
    kim.http.head(link)
    assert [kim.get(link).status, WorklistClient(worklist.app).get(link).status] == [200, 403]

    kim.search_patient("PAT2")
    kim.get_report("r2").submit_verdict(label="ADHD")
    kim.get_report("r7")
    worklist.run_command("export", "--department", "Child")
    worklist.run_command("review", "--patient", "PAT3")
    access_rows = worklist.execute_sql("SELECT * FROM nightchart.access_log")
    user_accesses = {(row.action, row.report_id) for row in access_rows if row.username == "kim"}
    assert user_accesses == {("list", report_id) for report_id in kim.get().get_report_ids()} | {
        *[(action, "r2") for action in ("search", "report", "verdict")],
        *[("sign_in", None), ("not_found", None)],
    }
    assert [row.report_id for row in access_rows if row.action == "review"] == ["r3"]
    assert ["Child" in row.detail for row in access_rows if row.action == "export"] == [True]
    assert "PAT" not in str(access_rows)
    with pytest.raises(InsufficientPrivilege):
        worklist.execute_sql("DELETE FROM nightchart.accesses")

    form = kim.get()
    worklist.execute_sql(
        "ALTER TABLE nightchart.accesses ADD CONSTRAINT no_room CHECK (false) NOT VALID"
    )
    for page in (
        kim.get(),
        kim.get_report("r2"),
        form.submit_form("//form[@role='search']", patient="PAT2"),
    ):
        assert (page.status, "PAT" in page.html) == (503, False)
    assert not worklist.run_command("export", expected_exit_code=1).stdout
    worklist.run_command("review", "--out", "unlogged.html", expected_exit_code=1)
    assert not (worklist.directory / "unlogged.html").exists()
    worklist.execute_sql("ALTER TABLE nightchart.accesses DROP CONSTRAINT no_room")

    cookie = kim.http.get_cookie("nightchart").value
    assert kim.get().submit_form("//form[@action='/sign-out']").status == 401
    kim.http.set_cookie("nightchart", cookie)
    assert kim.get().status == 401
    kim, link = worklist.sign_in(), worklist.create_link_path("kim")
    worklist.execute_sql("UPDATE nightchart.sessions SET expires_at = now()")
    assert [kim.get().status, kim.get(link).status] == [401, 403]


def test_the_commands_serve_under_the_roles_and_log_no_id(
    empty_deployment, role_urls, report_model
):
    deployment, ports = empty_deployment, [find_free_port(), find_free_port()]
    deployment.promote_model(report_model)
    deployment.env["NIGHTCHART_DATABASE_URL"] = deployment.url
    deployment.add_reports(2)
    deployment.execute_sql(
        "UPDATE emr.reports SET patient_id = 'MARKER', department = '소아정신과'"
    )
    deployment.env["NIGHTCHART_DATABASE_URL"] = role_urls["runtime"]
    deployment.run_night()
    assert (
        "소아정신과"
        in deployment.run_command("users", "add", "김", "--department", "소아과").stderr
    )
    assert "in whose scope there is no report: 1" in deployment.run_command("check").stdout
    deployment.run_command("users", "add", " 김", "--department", "소아정신과")
    assert json.loads(deployment.run_command("users", "list").stdout)["departments"] == [
        "소아정신과"
    ]
    assert "no user" in deployment.run_command("users", "link", "lee", expected_exit_code=1).stderr
    link = deployment.run_command("users", "link", "김", "--port", ports[0]).stdout.strip()
    assert (
        "HTTPS" in deployment.run_command("serve", "--host", "0.0.0.0", expected_exit_code=1).stderr
    )

    deployment.execute_sql("ALTER ROLE nightchart_worklist SET log_statement = 'all'")
    deployment.env["NIGHTCHART_DATABASE_URL"] = role_urls["worklist"]
    servers = [deployment.start_process("serve", "--port", port) for port in ports]
    assert [wait_until_listening(server) for server in servers] == [
        [("127.0.0.1", port)] for port in ports
    ]
    assert (
        "Try another"
        in deployment.run_command("serve", "--port", ports[0], expected_exit_code=1).stderr
    )
    with requests.Session() as session:
        session.trust_env = False
        assert "MARKER" in session.get(link).text
        first_url, second_url = (f"http://127.0.0.1:{port}" for port in ports)
        form = dict(html.fromstring(session.get(f"{second_url}/reports/r0").text).forms[-1].fields)
        fields = form | {"label": "ADHD", "note": "MARKER's note", "patient": "MARKER"}
        assert "s note</blockquote>" in session.post(f"{first_url}/reports/r0", fields).text
        assert "/reports/r1" in session.post(f"{second_url}/search", fields).text
        search_page = session.post(f"{second_url}/search", fields | {"patient": "ARKE"})
        assert "/reports/r1" in search_page.text
        secrets = ["ARKE", link.rpartition("/")[2], session.cookies["nightchart"]]
    for server in servers:
        server.terminate()
    assert [server.wait(30) for server in servers] == [0, 0]
    server_log, postgres_log = (
        servers[0].log.read_text(),
        deployment.stack.postgres.log_path.read_text(),
    )
    assert "report.give_verdict" in {
        json.loads(line).get("route") for line in server_log.splitlines()
    }
    assert "FROM nightchart.verdicts" in postgres_log
    assert not [secret for secret in secrets if secret in server_log + servers[1].log.read_text()]
    assert not [
        secret for secret in secrets if secret in postgres_log.partition("nightchart.sessions")[2]
    ]

    for statement in (
        "UPDATE nightchart.users SET sees_all = true",
        "DELETE FROM nightchart.verdicts",
        "SELECT FROM nightchart.access_log",
        "UPDATE nightchart.ledger SET department = ''",
    ):
        with pytest.raises(InsufficientPrivilege):
            execute_sql(role_urls["worklist"], statement)
    assert execute_sql(role_urls["reader"], "SELECT username FROM nightchart.current_verdicts") == [
        ("김",)
    ]
    deployment.env["NIGHTCHART_DATABASE_URL"] = role_urls["monitor"]
    metrics = parse_samples(deployment.run_command("metrics").stdout)
    assert metrics["worklist_users"] == metrics["recent_accesses verdict"] == 1
