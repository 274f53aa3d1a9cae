"""Test the alerts and the dashboard against a Prometheus server (Debian package `prometheus`)."""

import json
import re
from contextlib import suppress
from urllib.error import HTTPError
from urllib.parse import urlencode

import pytest
import yaml

from tests.support.operations import (
    DEPLOY_DIRECTORY,
    find_free_port,
    get_command_output,
    http_get,
    start_exporter,
    wait_until_listening,
)
from tests.support.seeded_deployment import wait_until

pytestmark = pytest.mark.extra

PROMETHEUS_DIRECTORY = DEPLOY_DIRECTORY / "prometheus"
ALERT_RULES = (PROMETHEUS_DIRECTORY / "alerts.yml").read_text()


@pytest.mark.slow
def test_promtool_accepts_configuration_and_every_alert_fires():
    get_command_output("promtool", "check", "config", PROMETHEUS_DIRECTORY / "prometheus.yml")
    test_paths = sorted(PROMETHEUS_DIRECTORY.glob("*.test.yml"))
    get_command_output("promtool", "test", "rules", *test_paths)

    tests = [test for path in test_paths for test in yaml.safe_load(path.read_text())["tests"]]
    cases = [case for test in tests for case in test["alert_rule_test"]]
    fired_alerts = {case["alertname"] for case in cases if "exp_alerts" in case}
    assert fired_alerts == set(re.findall(r"alert: (\w+)", ALERT_RULES))


def test_every_panel_has_data_and_only_stale_feed_alert_fires(scored_deployment):
    exporter_port = start_exporter(scored_deployment)
    run_query = start_prometheus(scored_deployment, exporter_port)

    get_command_output("promtool", "check", "metrics", input=http_get(exporter_port))
    for panel in json.loads((DEPLOY_DIRECTORY / "grafana/nightchart.json").read_text())["panels"]:
        for target in panel["targets"]:
            series = run_query(target["expr"])
            assert series, panel["title"]
            for label in re.findall(r"\{\{(\w+)\}\}", target["legendFormat"]):
                assert any(label in entry["metric"] for entry in series), panel["title"]
    for name in set(re.findall(r"nightchart_\w+", ALERT_RULES)):
        assert run_query(name), name
    rules = yaml.safe_load(ALERT_RULES)["groups"][0]["rules"]
    assert [rule.get("alert") for rule in rules if run_query(rule["expr"])] == [
        "NightchartFeedQuiet"
    ]


def start_prometheus(deployment, exporter_port):
    """Start Prometheus with the shipped config at a 2 s interval. Return a query function."""
    config = yaml.safe_load((PROMETHEUS_DIRECTORY / "prometheus.yml").read_text())
    config["rule_files"] = [str(PROMETHEUS_DIRECTORY / name) for name in config["rule_files"]]
    config["scrape_configs"][0].update(
        scrape_interval="2s",
        scrape_timeout="2s",
        static_configs=[{"targets": [f"127.0.0.1:{exporter_port}"]}],
    )
    (deployment.directory / "prometheus.yml").write_text(yaml.safe_dump(config))
    port = find_free_port()
    options = ["--config.file=prometheus.yml", "--storage.tsdb.path=series"]
    wait_until_listening(
        deployment.start_process(
            *options, f"--web.listen-address=127.0.0.1:{port}", command=["prometheus"]
        )
    )

    def run_query(expression):
        response = http_get(port, "/api/v1/query?" + urlencode({"query": expression}))
        return json.loads(response)["data"]["result"]

    def has_scraped():
        with suppress(HTTPError):  # Prometheus is still starting.
            return run_query("nightchart_up == 1")

    wait_until(has_scraped)
    return run_query
