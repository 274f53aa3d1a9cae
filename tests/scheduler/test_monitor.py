"""Tests of the stall rule that runs and comparisons share."""

from types import SimpleNamespace

import pytest

from scheduler.monitor import WORKER_START_TIMEOUT_SECONDS, StallTimer

TIMEOUT_SECONDS = 180


@pytest.fixture
def clock(monkeypatch):
    fake_clock = SimpleNamespace(now=1000.0, monotonic=lambda: fake_clock.now)
    monkeypatch.setattr("scheduler.monitor.time", fake_clock)
    return fake_clock


@pytest.fixture
def stall_timer(clock):
    timer = StallTimer(TIMEOUT_SECONDS)
    timer.record_activity([0], has_leases=False)
    return timer


@pytest.mark.parametrize(
    ("can_recover", "expected_seconds"),
    [(True, TIMEOUT_SECONDS), (False, WORKER_START_TIMEOUT_SECONDS)],
)
def test_timeout_is_shorter_if_workers_cannot_recover(
    clock, stall_timer, can_recover, expected_seconds
):
    clock.now += expected_seconds - 1
    assert not stall_timer.has_expired(can_recover=can_recover, include_leases=True)
    clock.now += 1
    assert stall_timer.has_expired(can_recover=can_recover, include_leases=True)


def test_lease_without_progress_is_activity_only_if_leases_are_included(clock, stall_timer):
    clock.now += TIMEOUT_SECONDS
    stall_timer.record_activity([0], has_leases=True)
    assert not stall_timer.has_expired(can_recover=True, include_leases=True)
    assert stall_timer.has_expired(can_recover=True, include_leases=False)


def test_changed_counts_and_reset_restart_the_timer(clock, stall_timer):
    clock.now += TIMEOUT_SECONDS
    stall_timer.record_activity([1], has_leases=False)
    assert not stall_timer.has_expired(can_recover=True, include_leases=False)

    clock.now += TIMEOUT_SECONDS
    stall_timer.reset()
    stall_timer.record_activity([1], has_leases=False)
    assert not stall_timer.has_expired(can_recover=True, include_leases=False)
