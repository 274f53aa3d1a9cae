"""Measure worklist latency at 10,000 and 1,000,000 reports, and with 20 clients during a run."""

import socket
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

import requests
from lxml import html

from benchmarks.data import format_table
from benchmarks.harness import measure_seconds, start_servers
from benchmarks.worklist_data import copy_templates, generate_texts, insert_reports, score_reports
from db.worklist.administration import create_sign_in_link
from nightchart.modelfile import ModelFile
from nightchart.reports.training import train
from nightchart.synthetic.reports import generate_reports
from tests.support.deployment import Deployment, wait_until

REPORT_COUNTS = (10_000, 1_000_000)
NEW_REPORT_COUNT = 5000
CLIENT_COUNT = 20
REQUEST_DELAY_SECONDS = 1  # The delay between consecutive requests of one client.
REPEAT_COUNT = 5
SCOPES = {
    "one department": ["--department", "D1"],
    "one physician": ["--physician", "M1"],
    "all": ["--all"],
}
# The query string of each list. A rare value is in five reports at either size.
FILTERS = {
    "The list": "",
    "Flagged": "state=flagged",
    "A common diagnosis": "diagnosis=adhd",
    "A rare diagnosis": "diagnosis=tic_disorder",
    "A common IQ range": "min_iq=71&max_iq=128",
    "A rare IQ range": "min_iq=146",
    "A common flag": "flag=self_harm_mentioned",
    "A rare flag": "flag=informant_disagreement",
    "A common verdict": "verdict=agrees",
    "A rare verdict": "verdict=differs",
    "A common label": "label=ADHD",
    "A rare label": "label=tics",
    "Four filters": "diagnosis=tic_disorder&min_iq=71&flag=any&verdict=any",
}
SEARCH_TERMS = {
    "A patient's page, by her id": "p101",
    "A report, by its id": "r304",
    "A common part of an id": "01",
    "A rare part of an id": "03-x",
    "A common English word": "suicide",
    "A rare English word": "xylophone",
    "A common Korean word": "자해가",
    "A rare Korean word": "실로폰",
}


class _Worklist(NamedTuple):
    deployment: Deployment
    port: int


class BenchmarkClient:
    """A signed-in HTTP client that downloads whole pages and raises on any error."""

    def __init__(self, deployment: Deployment, port: int, username: str) -> None:
        self._session, self._base_url = requests.Session(), f"http://127.0.0.1:{port}"
        self._session.trust_env = False
        response = self._session.get(create_sign_in_link(deployment.settings, username, port))
        self._token = html.fromstring(response.text).forms[0].fields["token"]

    def fetch_list(self, query_string: str) -> None:
        self._assert_shows_reports(self._session.get(f"{self._base_url}/?{query_string}"))

    def search(self, search_term: str) -> None:
        form = {"token": self._token, "patient": search_term}
        self._assert_shows_reports(self._session.post(f"{self._base_url}/search", form))

    def get_page_fetchers(self) -> dict[str, Callable[[], None]]:
        return {page: partial(self.search, term) for page, term in SEARCH_TERMS.items()} | {
            page: partial(self.fetch_list, query_string) for page, query_string in FILTERS.items()
        }

    def _assert_shows_reports(self, response: requests.Response) -> None:
        response.raise_for_status()
        assert "<article" in response.text, response.url
        assert "does not answer" not in response.text


def measure(_: Path) -> str:
    training_rows = [
        {field: str(value) for field, value in asdict(report).items()}
        for report in generate_reports(400, seed=1)
    ]
    model, texts = train(training_rows, "nb").file, generate_texts()
    with ExitStack() as exit_stack:
        small, large = (_start_worklist(exit_stack, model, texts) for _ in REPORT_COUNTS)
        copy_templates(large.deployment, *REPORT_COUNTS)
        table = _compare_latencies(small, large)
        insert_reports(large.deployment, texts, -NEW_REPORT_COUNT, -1)
        return f"{table}\n\n{_measure_during_run(*large)}"


def _start_worklist(exit_stack: ExitStack, model: ModelFile, texts: list[str]) -> _Worklist:
    """Serve the smaller number of reports, from servers that `exit_stack` stops."""
    stack = exit_stack.enter_context(start_servers())
    deployment = exit_stack.enter_context(Deployment(stack, stack.home).initialize(model))
    score_reports(deployment, texts, REPORT_COUNTS[0])
    for username, options in SCOPES.items():
        deployment.run_command("users", "add", username, *options)
    with socket.create_server(("127.0.0.1", 0)) as probe_socket:
        port = probe_socket.getsockname()[1]
    server = deployment.start_process("serve", "--port", port)
    wait_until(lambda: "The worklist is at" in server.log.read_text())
    return _Worklist(deployment, port)


def _compare_latencies(small: _Worklist, large: _Worklist) -> str:
    """Fetch each page from both in alternation, so that machine load affects both equally."""
    medians_by_page = defaultdict(list)  # For each scope, the milliseconds at either size.
    for username in SCOPES:
        small_fetchers, large_fetchers = (
            BenchmarkClient(*worklist, username).get_page_fetchers() for worklist in (small, large)
        )
        for page in small_fetchers:
            pairs = [
                (measure_seconds(small_fetchers[page]), measure_seconds(large_fetchers[page]))
                for _ in range(REPEAT_COUNT)
            ]
            medians = [1000 * median(seconds) for seconds in zip(*pairs, strict=True)]
            medians_by_page[page].append(medians)
    rows = [
        [
            page,
            *(f"{min(times):.0f} to {max(times):.0f} ms" for times in zip(*medians, strict=True)),
            f"{max(large_time / small_time for small_time, large_time in medians):.1f}",
        ]
        for page, medians in medians_by_page.items()
    ]
    headings = ["Page", *(f"{size:,} reports" for size in REPORT_COUNTS), "Worst scope's ratio"]
    return format_table(headings, rows)


def _measure_during_run(deployment: Deployment, port: int) -> str:
    clients = [
        BenchmarkClient(deployment, port, list(SCOPES)[index % len(SCOPES)])
        for index in range(CLIENT_COUNT)
    ]
    run_process = deployment.start_process("run", "--workers", 1)

    def fetch_until_run_ends(client: BenchmarkClient) -> list[float]:
        fetchers, durations = list(client.get_page_fetchers().values()), []
        for request_index in count():
            durations.append(measure_seconds(fetchers[request_index % len(fetchers)]))
            if run_process.poll() is not None:
                break
            time.sleep(REQUEST_DELAY_SECONDS)
        return durations

    with ThreadPoolExecutor(CLIENT_COUNT) as executor:
        durations = [
            duration
            for client_durations in executor.map(fetch_until_run_ends, clients)
            for duration in client_durations
        ]
    assert run_process.returncode == 0, run_process.log.read_text()
    return (
        f"During a night of {NEW_REPORT_COUNT:,} new reports, {CLIENT_COUNT} readers fetched "
        f"{len(durations):,} pages with no error, in {1000 * median(durations):.0f} ms at the "
        f"median and {1000 * quantiles(durations, n=20)[-1]:.0f} ms at the 95th percentile."
    )
