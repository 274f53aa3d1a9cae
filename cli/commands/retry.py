"""The `retry` command."""

from cli.console import print_message
from config.settings import load_settings
from db.queue import ledger
from db.schema import open_transaction
from nightchart.text.documents import UNREADABLE_REASONS


def retry_records() -> None:
    with open_transaction(load_settings()) as cursor:
        ledger.lock_ledger(cursor)
        requeued_count = ledger.requeue_failures(cursor)
        requeued_count += ledger.requeue_skipped(cursor, list(UNREADABLE_REASONS))
    print_message(f"Records queued for the next run: {requeued_count:,}.")
