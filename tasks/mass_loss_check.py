"""Reject a discovery that would remove or change too many results, verdicts or access scopes.

Limits are relative to the records at risk: those that have a result or are queued for one. A
night's limits apply to the sum of a discovery and the daytime runs since the last full run.
"""

from collections import Counter
from dataclasses import dataclass

from db.connection import Cursor
from db.queue import loss_counts, record_metadata
from db.queue.daytime_changes import DaytimeChanges, load_daytime_changes, stage_daytime_changes
from db.source.reader import Source
from tasks.result_sample import SampleComparison, compare_sample

MAX_NIGHTLY_LOSS_RATIO = 1 / 5
MAX_WEEKLY_LOSS_RATIO = 1 / 4
MAX_DEPARTMENT_EXIT_RATIO = 1 / 2
# Up to ALLOWED_LOSS_COUNT losses pass regardless of the ratios, unless they include every at-risk
# record and number at least MIN_TOTAL_LOSS_COUNT.
ALLOWED_LOSS_COUNT = 20
MIN_TOTAL_LOSS_COUNT = 5
# In a large pool, amendments never explain this many changes, even below MAX_NIGHTLY_LOSS_RATIO.
BULK_CHANGE_COUNT = 1000
BULK_CHANGE_RATIO = 1 / 50

_CAUSE_DESCRIPTIONS = {
    "vanished": "have vanished from the source",
    "withdrawn": "are retracted or cancelled",
    "not_final": "no longer have one of the `final_statuses`",
    "bad_key": "have a bad key",
    "conflicting_rows": "have conflicting rows",
    "missing_rows": "lack a numbered row (see `require_all_lines`)",
    "too_long": "have grown too long",
    "no_patient": "have no patient id",
    "other_patient": "have another patient id",
    "shrunk": "are blank or have lost over half of their text",
    "unreadable": "can no longer be read (check `format` and `encoding`)",
    "skipped": "could no longer be scored",
    "different": "would get a different result",
    "department": "would leave their department",
    "physician": "would leave their physician",
    "verdicts": "would lose their verdict",
}


@dataclass(frozen=True)
class GuardStop:
    """The reason why a pool's changes were refused, and the affected record counts by cause."""

    description: str
    counts: Counter[str]

    def format_error(self, was_confirmation_refused: bool) -> str:
        remedy = (
            "`--confirm-withdrawals` covers only the pools and counts that were shown before. To "
            "accept these counts, use it again."
            if was_confirmation_refused
            else "If this is intended, use `nightchart run --confirm-withdrawals`."
        )
        return (
            f"{self.description}. Nothing was changed. If the source is being reloaded or is "
            f"faulty, run again when it is complete. {remedy}"
        )


@dataclass(frozen=True)
class _LossLimits:
    pool: str
    at_risk_count: int
    weekly_loss_count: int
    weekly_at_risk_count: int
    daytime_loss_count: int
    daytime_at_risk_count: int
    daytime_changes: DaytimeChanges

    def is_mass_change(self, changed_count: int) -> bool:
        total_count = changed_count + self.daytime_changes.changed_count
        return changed_count > 0 and (
            _exceeds_ratio(total_count, self.at_risk_count)
            or total_count > max(BULK_CHANGE_COUNT, BULK_CHANGE_RATIO * self.at_risk_count)
        )

    def describe_excess(self, loss_count: int) -> str | None:
        """Return a summary if `loss_count` exceeds the nightly or the weekly limit."""
        if _exceeds_loss_limit(loss_count, self.at_risk_count):
            return (
                f"{loss_count:,} of {self.at_risk_count:,} {self.pool} would lose their result or "
                "their patient"
            )
        daytime_count = loss_count + self.daytime_loss_count
        if loss_count and _exceeds_loss_limit(daytime_count, self.daytime_at_risk_count):
            return (
                f"{daytime_count:,} of {self.daytime_at_risk_count:,} {self.pool} would have lost "
                f"their result or their patient since the last full run, {loss_count:,} of them now"
            )
        weekly_count = loss_count + self.weekly_loss_count
        if loss_count and _exceeds_ratio(
            weekly_count, self.weekly_at_risk_count, MAX_WEEKLY_LOSS_RATIO
        ):
            return (
                f"{weekly_count:,} of {self.weekly_at_risk_count:,} {self.pool} would have lost "
                f"their result or their patient within seven days, {loss_count:,} of them now"
            )
        return None


def check_mass_loss(cursor: Cursor, source: Source, is_new_revision: bool) -> GuardStop | None:
    """Return why the pending changes must not be applied, or None if they are within the limits."""
    pool = source.record_type.name
    losses = loss_counts.count_current_losses(cursor, pool)
    changed_count = loss_counts.count_group(cursor, pool, "changed")
    unchanged_count = loss_counts.count_group(cursor, pool, "unchanged") if is_new_revision else 0
    scope_exits = record_metadata.count_scope_exits(cursor, pool)
    max_loss_count = losses.total() + changed_count + unchanged_count
    if not (max_loss_count or scope_exits):
        return None
    limits = _load_limits(cursor, pool)
    earlier = limits.daytime_changes

    # Sampling fetches bodies and loads a model, so it is done only if a limit could be exceeded.
    changed = unchanged = SampleComparison(0, 0)
    if limits.describe_excess(max_loss_count) or limits.is_mass_change(changed_count):
        if losses["shrunk"] and _is_shrinking_harmless(cursor, source):
            loss_counts.clear_shrunk_losses(cursor, pool)
            losses = loss_counts.count_current_losses(cursor, pool)
        changed = compare_sample(cursor, source, "changed")
        if is_new_revision:
            unchanged = compare_sample(cursor, source, "unchanged")
    estimates = changed.estimate_counts() + unchanged.estimate_counts()
    counts = losses + estimates
    lost_verdict_count, verdict_count = loss_counts.count_lost_verdicts(cursor, pool)

    summary = limits.describe_excess(counts.total() - counts["different"])
    if not summary and (
        _exceeds_ratio(counts.total(), limits.at_risk_count)
        or (limits.is_mass_change(changed.population_count) and not changed.has_same_results)
    ):
        affected_count = losses.total() + changed.population_count
        summary = f"{affected_count:,} of {limits.at_risk_count:,} {pool} have changed at once"
        if earlier.changed_count:
            summary += f", and {earlier.changed_count:,} more since the last full run"
    is_harmless = limits.is_mass_change(changed_count) and changed.has_same_results
    totals = DaytimeChanges(
        0 if is_harmless else earlier.changed_count + changed_count,
        earlier.lost_verdict_count + lost_verdict_count,
        earlier.scope_exits + scope_exits,
    )
    if scope_exits:
        summary = summary or _describe_scope_excess(cursor, limits, totals.scope_exits)
    verdict_count += earlier.lost_verdict_count
    if lost_verdict_count and _exceeds_loss_limit(totals.lost_verdict_count, verdict_count):
        summary = summary or (
            f"The text has changed in {totals.lost_verdict_count:,} of {verdict_count:,} reviewed "
            f"{pool}"
        )
    if not summary:
        stage_daytime_changes(cursor, pool, totals)
        return None

    counts += _sum_by_role(scope_exits) + Counter(verdicts=lost_verdict_count)
    is_estimated = any(
        group.population_count > group.sample_count for group in (changed, unchanged)
    )
    causes = (
        f"{'about ' * (is_estimated and cause in estimates)}{count:,} {_CAUSE_DESCRIPTIONS[cause]}"
        for cause, count in counts.most_common()
    )
    return GuardStop(f"{summary}: {'; '.join(causes)}", counts)


def _load_limits(cursor: Cursor, pool: str) -> _LossLimits:
    weekly_loss_count, no_longer_at_risk_count = loss_counts.count_weekly_losses(cursor, pool)
    daytime_loss_count, daytime_not_at_risk_count = loss_counts.count_daytime_losses(cursor, pool)
    at_risk_count = loss_counts.count_at_risk(cursor, pool)
    return _LossLimits(
        pool,
        at_risk_count,
        weekly_loss_count,
        at_risk_count + no_longer_at_risk_count,
        daytime_loss_count,
        at_risk_count + daytime_not_at_risk_count,
        load_daytime_changes(cursor, pool),
    )


def _is_shrinking_harmless(cursor: Cursor, source: Source) -> bool:
    """Return whether the shrunk records keep their results, as when markup was removed."""
    if not source.record_type.has_same_outcome:
        return False
    comparison = compare_sample(cursor, source, "shrunk")
    return comparison.sample_count > 0 and comparison.has_same_results


def _describe_scope_excess(
    cursor: Cursor, limits: _LossLimits, scope_exits: Counter[tuple[str, str]]
) -> str | None:
    pool, at_risk_count = limits.pool, limits.at_risk_count
    for role, exit_count in _sum_by_role(scope_exits).most_common():
        if _exceeds_ratio(exit_count, at_risk_count):
            return f"The {role} of {exit_count:,} of {at_risk_count:,} {pool} has changed"
    # A renamed department may be a small part of the hospital, and its users would see nothing.
    for (role, name), exit_count in scope_exits.most_common():
        if role == "department" and exit_count > ALLOWED_LOSS_COUNT:
            record_count = loss_counts.count_in_department(cursor, pool, name)
            record_count += limits.daytime_changes.scope_exits[role, name]
            if _exceeds_ratio(exit_count, record_count, MAX_DEPARTMENT_EXIT_RATIO):
                return f"A department with {record_count:,} {pool} would lose {exit_count:,}"
    return None


def _sum_by_role(scope_exits: Counter[tuple[str, str]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for (role, _), exit_count in scope_exits.items():
        counts[role] += exit_count
    return counts


def _exceeds_ratio(count: int, total_count: int, ratio: float = MAX_NIGHTLY_LOSS_RATIO) -> bool:
    return count > max(ALLOWED_LOSS_COUNT, ratio * total_count)


def _exceeds_loss_limit(loss_count: int, total_count: int) -> bool:
    is_total_loss = loss_count >= max(MIN_TOTAL_LOSS_COUNT, total_count)
    return is_total_loss or _exceeds_ratio(loss_count, total_count)
