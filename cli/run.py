"""Run one night in the foreground, with progress and a summary on the terminal."""

from contextlib import closing

from cli.console import print_message, print_warnings, show_progress
from config.settings import Settings
from db.connection import Database
from db.queue import flag_queue, ledger, loss_rates, scans, skip_rates
from db.queue.runs import DiscoverySummary, RunProgress
from db.queue.source_positions import describe_source_lag
from db.results.flags import count_flags
from db.schema import open_database
from db.status import count_run_outcomes
from nightchart.printable import replace_unprintable
from scheduler.assets import fetch_run_assets
from scheduler.run_monitor import RunMonitor
from tasks.discover import DiscoveryRequest, run_discovery
from tasks.evaluate import refresh_trend_after_run
from tasks.pools import RECORD_TYPES
from workers.local_workers import LocalWorkers

EXIT_DONE, EXIT_FAILED, EXIT_DONE_WITH_QUARANTINE = 0, 1, 3


def run_night(settings: Settings, request: DiscoveryRequest, worker_count: int | None) -> int:
    """Run one night, with `worker_count` local worker processes if set. Return the exit code."""
    with closing(LocalWorkers()) as local_workers, open_database(settings) as database:
        summaries = run_discovery(settings, database, request)
        for summary in summaries:
            _print_discovery_summary(summary)
        if lag_warning := describe_source_lag(
            max((summary.source_lag_seconds or 0 for summary in summaries), default=0)
        ):
            print_message(lag_warning, style="yellow")
        if request.dry_run:
            print_message("This was a dry run: nothing was changed.")
            return _print_errors([summary.problem for summary in summaries])
        queued_pools = [
            summary.pool for summary in summaries if summary.queued and not summary.problem
        ]
        if worker_count and queued_pools:
            local_workers.start(worker_count)
        with show_progress() as progress:
            if worker_count:
                fetch_run_assets(settings, database, queued_pools, progress)
            monitor = RunMonitor(settings, database, progress, local_workers.restart_if_killed)
            run = monitor.wait_until_finished()
        if run.state == "done":
            local_workers.kill_node(database)
        exit_code = _print_run_summary(database, run)
        refresh_trend_after_run(settings, database, run)
        return exit_code


def _print_discovery_summary(summary: DiscoverySummary) -> None:
    if summary.source_records is not None:
        print_message(
            f"{summary.pool}: {summary.source_records:,} in the source; {summary.new:,} new, "
            f"{summary.changed:,} changed, {summary.withdrawn:,} withdrawn; "
            f"{summary.queued:,} to score."
        )


def _print_errors(error_messages: list[str | None]) -> int:
    for error_message in dict.fromkeys(filter(None, error_messages)):
        print_message(error_message, style="red")
    return EXIT_FAILED if any(error_messages) else EXIT_DONE


def _print_run_summary(database: Database, run: RunProgress) -> int:
    has_scored = any(pool.finished_count for pool in run.pools)
    with database.transaction(read_only=True) as cursor:
        outcomes = count_run_outcomes(cursor, run, RECORD_TYPES.values()) if has_scored else []
        flag_counts = count_flags(cursor) if has_scored else []
        flag_warnings = flag_queue.list_warnings(cursor)
        quarantined_count = ledger.count_quarantined(cursor, run.id)
        unusual_skip_rates = [
            skip_rate
            for skip_rate in skip_rates.find_unusual_skips(cursor)
            if skip_rate.run >= run.origin_run_id
        ]
        unusual_losses = loss_rates.find_unusual_losses(cursor)
        version_misses = scans.list_version_misses(cursor)
        notices = [
            notice
            for pool in run.pools
            if pool.finished_count and (derivation := RECORD_TYPES[pool.pool].derivation)
            for notice in derivation.get_notices(cursor)
        ]
    for outcome in outcomes:
        reason = f" ({outcome['reason']})" if outcome["reason"] else ""
        print_message(f"{outcome['records']:>9,} {outcome['pool']} {outcome['state']}{reason}")
    if flag_counts:
        print_message(f"{sum(count.flags for count in flag_counts):>9,} flags are open in all")
    print_warnings(flag_warnings)
    for outcome in outcomes:
        if remedy := RECORD_TYPES[outcome["pool"]].manual_action_messages.get(outcome["reason"]):
            print_message(remedy.format(outcome["records"]))
    for notice in [*unusual_skip_rates, *unusual_losses, *version_misses, *notices]:
        print_message(replace_unprintable(str(notice)), style="yellow")
    _print_errors([pool.error_message for pool in run.pools])
    print_message(f"Run {run.id} {run.state}.", style="bold")
    if quarantined_count:
        print_message(
            f"Records in quarantine: {quarantined_count:,}. The workers' logs say where "
            "scoring failed; `nightchart retry` queues them again.",
            style="yellow",
        )
    if run.state != "done":
        return EXIT_FAILED
    return EXIT_DONE_WITH_QUARANTINE if quarantined_count else EXIT_DONE
