"""Print the system status in 80 columns, with errors first."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby

from rich.table import Table
from rich.text import Text

from cli.console import get_console
from db.queue.source_positions import describe_source_lag
from db.restore import INCOMPLETE_RESTORE_MESSAGE
from db.status import PoolRun, SystemStatus
from nightchart.printable import replace_unprintable
from tasks.pools import RECORD_TYPES

StatusCell = str | int | Text | None

MAX_SOURCE_IDLE_TIME = timedelta(days=4)  # A long weekend, as in the alert on an idle source.
MAX_DAYTIME_RUN_DELAY = timedelta(hours=1)  # As in the alert on late daytime runs.

_STATE_STYLES = {"done": "green", "failed": "red", "stopped": "yellow", "quarantined": "yellow"}
_SECONDS_PER_UNIT = {"days": 86400, "h": 3600, "min": 60}


def print_status(status: SystemStatus) -> None:
    get_console().print(_format_headline(status), style="bold", soft_wrap=True)
    for error_message in dict.fromkeys(_iter_error_messages(status)):
        get_console().print(replace_unprintable(error_message), style="red", soft_wrap=True)
    for pool in status.pools_off:
        get_console().print(f"The {pool} pool is off: nightchart.toml has enabled = false.")
    for record_count in status.records:
        if remedy := RECORD_TYPES[record_count.pool].manual_action_messages.get(
            record_count.reason or ""
        ):
            get_console().print(remedy.format(record_count.records), soft_wrap=True)

    def format_age(timestamp: datetime | None) -> str | None:
        return f"{_format_duration(status.now - timestamp)} ago" if timestamp else None

    _print_section(
        ["Run", "Started", "Took", "State", "Pool", "New", "Changed", "Gone", "Finished"],
        list(_iter_run_rows(status.runs)),
    )
    _print_section(
        ["Source", "Rows", "Last new record", "Newest authored", "Last scored"],
        [
            [
                source.pool,
                source.records,
                format_age(source.last_new_at) or "never",
                format_age(source.newest_authored_at),
                format_age(source.last_commit_at) or "never",
            ]
            for source in status.sources
        ],
    )
    _print_section(
        ["Backlog", "Waiting", "In progress", "Longest wait"],
        [
            [
                backlog.pool,
                backlog.records,
                backlog.in_progress,
                _format_duration(timedelta(seconds=backlog.oldest_seconds)),
            ]
            for backlog in status.backlog
            if backlog.records
        ],
        empty_message="No backlog.",
    )
    _print_section(
        ["Records", "State", "Reason", "Count"],
        [
            [
                record_count.pool,
                _format_state(record_count.state),
                record_count.reason,
                record_count.records,
            ]
            for record_count in status.records
        ],
    )
    _print_section(["Flag", "Count"], [[count.rule, count.flags] for count in status.flags])
    _print_section(
        ["Worker", "Pool", "Processes", "Health"],
        [
            [worker.name, worker.pool, worker.processes, "troubled" if worker.problem else "ready"]
            for worker in status.workers
        ],
        empty_message="No worker is running.",
    )
    _print_section(
        ["Model", "Version", "Promoted", "Summary"],
        [
            [model.pool, model.version, format_age(model.promoted_at), model.summary]
            for model in status.models
        ],
        empty_message="No model is active.",
    )


def _format_headline(status: SystemStatus) -> str:
    if not status.runs:
        return "No run yet. Start one with `nightchart run` or `nightchart scheduler`."
    run = status.runs[0]
    elapsed_time = _format_duration(status.now - (run.finished_at or run.started_at))
    if run.is_daytime:
        last_event = "started" if run.state == "running" else run.state
        headline = f"Daytime run {run.id} {last_event} {elapsed_time} ago."
        if status.last_success_at is None:
            return f"{headline} No full run has succeeded yet."
        success_age = _format_duration(status.now - status.last_success_at)
        return f"{headline} A full run last succeeded {success_age} ago."
    if run.state == "done":
        return f"Run {run.id} was done {elapsed_time} ago."
    state_description = (
        f"has been running for {elapsed_time}"
        if run.state == "running"
        else f"{run.state} {elapsed_time} ago"
    )
    if status.last_success_at is None:
        return f"Run {run.id} {state_description}. No run has succeeded yet."
    success_age = _format_duration(status.now - status.last_success_at)
    return f"Run {run.id} {state_description}. The last success was {success_age} ago."


def _iter_error_messages(status: SystemStatus) -> Iterator[str]:
    latest_messages = {run.problem for run in status.latest_run}
    for run in status.failed_pool_runs:
        prefix = "" if run.problem in latest_messages else f"Run {run.id}, the last full run: "
        yield f"{prefix}{run.problem}"
    if (delay := status.now - (status.daytime_run_due_at or status.now)) > MAX_DAYTIME_RUN_DELAY:
        yield f"A daytime run is {_format_duration(delay)} late. Check `nightchart scheduler`."
    yield from (
        f"Worker {worker.name}: {worker.problem}" for worker in status.workers if worker.problem
    )
    yield from map(str, [*status.unusual_skips, *status.unusual_losses, *status.version_misses])
    yield from status.flag_warnings
    if status.is_restore_incomplete:
        yield INCOMPLETE_RESTORE_MESSAGE
    if lag_warning := describe_source_lag(
        max((source.lag_seconds or 0 for source in status.sources), default=0)
    ):
        yield lag_warning
    for source in status.sources:
        idle_time = status.now - (source.last_new_at or status.now)
        if RECORD_TYPES[source.pool].grows_daily and idle_time > MAX_SOURCE_IDLE_TIME:
            record_noun = RECORD_TYPES[source.pool].record_noun
            yield (
                f"No new {record_noun} for {_format_duration(idle_time)}. "
                "Check that the source is still being fed."
            )
    state_counts = [count for count in status.records if count.pool not in status.pools_off]
    if quarantined_count := sum(
        count.records for count in state_counts if count.state == "quarantined"
    ):
        yield f"Records in quarantine: {quarantined_count:,}. `nightchart retry` queues them again."


def _iter_run_rows(runs: list[PoolRun]) -> Iterator[list[StatusCell]]:
    """Yield a row for each run, and an extra row for each other pool with a nonzero count."""
    for _, (first_run, *other_runs) in groupby(runs, key=lambda run: run.id):
        start_time = f"{first_run.started_at.astimezone():%b %d %H:%M}"
        duration = (
            _format_duration(first_run.finished_at - first_run.started_at)
            if first_run.finished_at
            else None
        )
        yield [
            str(first_run.id),
            start_time,
            duration,
            _format_state(first_run.state),
            first_run.pool,
            *_get_run_counts(first_run),
        ]
        for other_run in other_runs:
            if any(_get_run_counts(other_run)):
                yield ["", "", "", "", other_run.pool, *_get_run_counts(other_run)]


def _get_run_counts(run: PoolRun) -> list[int]:
    return [run.new, run.changed, run.withdrawn, run.finished]


def _format_duration(duration: timedelta) -> str:
    """Format `duration` in the largest unit in which its value is at least 2."""
    seconds = max(duration.total_seconds(), 0)
    for unit, unit_seconds in _SECONDS_PER_UNIT.items():
        if seconds >= 2 * unit_seconds:
            return f"{seconds / unit_seconds:.0f} {unit}"
    return f"{seconds:.0f} s"


def _print_section(
    headings: list[str], rows: Sequence[Sequence[StatusCell]], empty_message: str = ""
) -> None:
    if not rows:
        if empty_message:
            get_console().print("\n" + empty_message)
        return
    table = Table(box=None, pad_edge=False, header_style="bold underline")
    for heading, cells in zip(headings, zip(*rows, strict=True), strict=True):
        is_number = any(isinstance(cell, int) for cell in cells)
        table.add_column(heading, justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_format_cell, row))
    get_console().print()
    get_console().print(table)


def _format_state(state: str) -> Text:
    return Text(state, _STATE_STYLES.get(state, ""))


def _format_cell(cell: StatusCell) -> Text:
    if isinstance(cell, Text):
        return cell
    return Text(
        f"{cell:,}" if isinstance(cell, int) else replace_unprintable("-" if cell is None else cell)
    )
