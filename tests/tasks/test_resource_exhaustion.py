"""Tests that a lack of memory or disk space is named as the cause, and loses nothing."""

import subprocess
import sys

import pytest

from db.connection import OutageError
from db.schema import open_transaction
from nightchart.text.documents import Unreadable, read_document, subprocess_client
from tasks.broker import check_broker
from tests.support.deployment import wait_until
from tests.support.document_writers import DOCUMENT_WRITERS
from tests.support.in_process_night import run_night

LOW_MEMORY_SCRIPT = """
import resource, sys
from nightchart.text.documents import read_document
resource.setrlimit(resource.RLIMIT_AS, (70 * 2**20,) * 2)
print(read_document(sys.stdin.buffer.read(), "text", "utf-8").reason)
"""


def test_a_low_memory_limit_is_not_blamed_on_the_document():
    body = DOCUMENT_WRITERS["docx"]("A line.\n" * 30_000)
    command = [sys.executable, "-c", LOW_MEMORY_SCRIPT]
    assert subprocess.check_output(command, input=body).strip() == b"out_of_memory"


def test_a_killed_reader_is_not_blamed_on_the_document(monkeypatch):
    request_text = subprocess_client._ExtractionProcess.request_text

    def kill_and_request(process, *arguments):  # As the kernel's OOM killer does.
        process.process.kill()
        return request_text(process, *arguments)

    monkeypatch.setattr(subprocess_client._ExtractionProcess, "request_text", kill_and_request)
    assert read_document(b"<p>a</p>", "text", "utf-8") == Unreadable("out_of_memory")


def test_skipped_documents_are_read_again(empty_deployment, monkeypatch):
    deployment = empty_deployment.initialize()
    text = "The Full Scale IQ was 68. " * 20
    reasons = ["out_of_memory", "too_complex"]
    deployment.insert_rows("reports", "report_id text", [(reason, reason) for reason in reasons])

    def read_reasons():
        run_night(deployment)
        return {key: row.reason for key, row in deployment.get_predictions().items()}

    reader = "db.source.relation.read_document"
    monkeypatch.setattr(reader, lambda body, *_: Unreadable(body.decode()))
    assert read_reasons() == {reason: reason for reason in reasons}
    monkeypatch.setattr(reader, lambda *_: text)
    assert read_reasons() == {"out_of_memory": None, "too_complex": "too_complex"}
    assert "next run: 1" in deployment.run_command("retry").stderr
    assert read_reasons() == dict.fromkeys(reasons)


def test_a_full_disk_is_named(empty_deployment):
    settings = empty_deployment.initialize().settings
    with pytest.raises(OutageError, match="full disk"), open_transaction(settings) as cursor:
        cursor.execute("DO $$ BEGIN RAISE disk_full; END $$")


def test_a_worker_waits_for_a_redis_that_is_out_of_memory(empty_deployment):
    deployment = empty_deployment.initialize()
    deployment.redis.config_set("maxmemory", 1)
    try:
        with pytest.raises(OutageError, match="Redis is out of memory"):
            check_broker(deployment.settings)
        worker = deployment.start_process("worker", "--pool", "answers")
        wait_until(lambda: worker.log.read_text().count("OutOfMemoryError") > 1, 200)
        assert "Redis is out of memory" in worker.log.read_text()
    finally:
        deployment.redis.config_set("maxmemory", 0)
    wait_until(lambda: '"Ready"' in worker.log.read_text() or worker.poll() is not None)
    assert worker.poll() is None
