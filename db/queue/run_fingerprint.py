"""A run's fingerprint: the reading revision, source database and mapping that workers must use."""

from typing import NamedTuple

from db.connection import Cursor, fetch_one


class RunFingerprint(NamedTuple):
    """The configuration that a run pins in addition to its model.

    It contains no URL, credentials or mapping values. The source fields are None for runs that
    predate schema revision 0002.
    """

    reading_revision: str
    source_database: str | None
    source_digest: str | None  # A digest of `source_database` and the mapping.
    source_roles: list[str]  # The roles for which the source has a column.

    def describe_mismatch(self, expected: RunFingerprint) -> str | None:
        """Return an error message if this fingerprint differs from the run's, `expected`."""
        if self.reading_revision != expected.reading_revision:
            return (
                f"This node has reading revision {self.reading_revision}, but the run has "
                f"{expected.reading_revision}. Install the same nightchart version on every node, "
                "and restart its services."
            )
        if self.source_database != expected.source_database:
            return (
                f"This node's source database is {self.source_database}, but the run's is "
                f"{expected.source_database}. Set the same NIGHTCHART_SOURCE_URL on every node, "
                "and restart its services."
            )
        if self.source_digest != expected.source_digest:
            return (
                "This node's mapping or the source's status column differs from the run's. Use the "
                "same nightchart.toml on every node, restart its services, and run again."
            )
        return None


class ClaimableRun(NamedTuple):
    id: int
    model_version: str | None  # None if the pool is scored without a model.
    fingerprint: RunFingerprint


_COLUMNS = ", ".join(RunFingerprint._fields)


def get_claimable_run(cursor: Cursor, pool: str) -> ClaimableRun | None:
    """Return the open run from which workers of `pool` may claim batches, or None."""
    row = fetch_one(
        cursor,
        f"""
        SELECT run_id, model_version, {_COLUMNS} FROM nightchart.claimable_pools
        WHERE pool = %(pool)s
        """,
        pool=pool,
    )
    return ClaimableRun(row.run_id, row.model_version, RunFingerprint(*row[2:])) if row else None


def get_latest_fingerprint(cursor: Cursor, pool: str) -> RunFingerprint | None:
    """Return the fingerprint of the last discovery that updated the ledger for `pool`."""
    row = fetch_one(
        cursor,
        f"""
        SELECT {_COLUMNS} FROM nightchart.run_pools
        WHERE pool = %(pool)s AND reading_revision IS NOT NULL ORDER BY run_id DESC LIMIT 1
        """,
        pool=pool,
    )
    return RunFingerprint(*row) if row else None


def get_latest_source_database(cursor: Cursor) -> str | None:
    """Return the source database of the latest run. All pools share one source."""
    row = fetch_one(
        cursor,
        """
        SELECT source_database FROM nightchart.run_pools WHERE source_database IS NOT NULL
        ORDER BY run_id DESC LIMIT 1
        """,
    )
    return str(row.source_database) if row else None


def record_fingerprint(
    cursor: Cursor, run_id: int, pool: str, fingerprint: RunFingerprint, is_confirmed: bool
) -> None:
    cursor.execute(
        f"""
        UPDATE nightchart.run_pools SET ({_COLUMNS}) = %s, is_confirmed = is_confirmed OR %s
        WHERE run_id = %s AND pool = %s
        """,
        [tuple(fingerprint), is_confirmed, run_id, pool],
    )
