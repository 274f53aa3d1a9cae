"""Create, read and delete worklist users."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from db.connection import Cursor, fetch_all, fetch_one

USER_COLUMNS_SQL = """users.id, name, departments, physician, sees_all, looked_at,
    is_confirmed AND NOT (SELECT is_restored FROM nightchart.database_state) AS is_confirmed"""


@dataclass(frozen=True)
class User:
    id: int
    name: str
    departments: list[str]
    physician: str | None
    sees_all: bool
    looked_at: datetime | None
    is_confirmed: bool  # False from a restore of the database until an operator confirms the user.

    @property
    def scopes(self) -> list[str]:
        """The user's departments and physician id, in the form of `ledger.extra_scopes`."""
        scopes = [f"department:{department}" for department in self.departments]
        return scopes + ([f"physician:{self.physician}"] if self.physician else [])

    def can_see(self, record_scopes: Collection[str]) -> bool:
        return self.sees_all or any(scope in record_scopes for scope in self.scopes)

    @property
    def has_scope(self) -> bool:
        return bool(self.sees_all or self.departments or self.physician)


@dataclass(frozen=True)
class NewReportCutoff:
    """Reports that arrived after run `run_id`, and so after `viewed_at`, are new to a user."""

    run_id: int
    viewed_at: datetime | None


def upsert_user(
    cursor: Cursor, name: str, departments: list[str], physician: str | None, sees_all: bool
) -> None:
    """Insert a user, or replace the scope of the existing user called `name`."""
    cursor.execute(
        """
        INSERT INTO nightchart.users (name, departments, physician, sees_all)
        VALUES (%s, %s, %s, %s)
        ON CONFLICT (name) DO UPDATE SET (departments, physician, sees_all, is_confirmed)
            = (excluded.departments, excluded.physician, excluded.sees_all, true)
        """,
        [name, departments, physician, sees_all],
    )


def confirm_user(cursor: Cursor, user: User) -> None:
    cursor.execute("UPDATE nightchart.users SET is_confirmed = true WHERE id = %s", [user.id])


def delete_user(cursor: Cursor, user: User) -> None:
    """Delete `user` with their sessions and links. Verdicts and access log entries are retained."""
    cursor.execute("DELETE FROM nightchart.users WHERE id = %s", [user.id])


def find_user(cursor: Cursor, name: str) -> User | None:
    query = f"SELECT {USER_COLUMNS_SQL} FROM nightchart.users WHERE name = %(name)s"
    row = fetch_one(cursor, query, name=name)
    return User(*row) if row else None


def read_users(cursor: Cursor) -> list[User]:
    query = f"SELECT {USER_COLUMNS_SQL} FROM nightchart.users ORDER BY name"
    return [User(*row) for row in fetch_all(cursor, query)]


def read_new_report_cutoff(cursor: Cursor, user: User) -> NewReportCutoff:
    query = "SELECT new_after, new_since FROM nightchart.users WHERE id = %(id)s"
    row = fetch_one(cursor, query, id=user.id)
    return NewReportCutoff(*row) if row else NewReportCutoff(0, None)


def record_list_view(cursor: Cursor, user: User) -> NewReportCutoff:
    """Record that `user` viewed the list, and return the cutoff for new reports.

    The cutoff advances only after another full run has ended, so neither a reload nor a daytime
    run clears the list. A recent run counts as seen only once none of its reports is queued.
    """
    row = fetch_one(
        cursor,
        """
        WITH seen AS (
            SELECT least(coalesce(max(id), 0), (
                -- The runs of the last day whose queue the latest run has taken over.
                SELECT min(priority) - 1 FROM nightchart.ledger WHERE pool = 'reports'
                AND priority >= (
                    SELECT min(id) FROM nightchart.runs
                    WHERE started_at > now() - interval '1 day' AND id >= (
                        SELECT origin_run_id FROM nightchart.runs ORDER BY id DESC LIMIT 1
                    )
                )
            )) AS last_run_id
            FROM nightchart.runs WHERE state <> 'running'
        )
        UPDATE nightchart.users
        SET new_after = CASE WHEN full_run_id > looked_run THEN looked_run ELSE new_after END,
            new_since = CASE WHEN full_run_id > looked_run THEN looked_at ELSE new_since END,
            looked_run = last_run_id, looked_at = now()
        FROM seen, LATERAL (
            SELECT max(id) AS full_run_id FROM nightchart.runs
            WHERE NOT is_daytime AND id <= last_run_id
        ) AS full_runs
        WHERE id = %(id)s RETURNING new_after, new_since
        """,
        id=user.id,
    )
    return NewReportCutoff(*row) if row else NewReportCutoff(0, None)
