"""Sessions and single-use sign-in links. Only a digest of each secret is sent to Postgres."""

import secrets
from datetime import timedelta

from db.connection import Cursor, fetch_one, hash_patient_id
from db.worklist.users import USER_COLUMNS_SQL, User


def create_session(cursor: Cursor, user: User, lifetime: timedelta, is_link: bool = False) -> str:
    """Create a session (a sign-in link if `is_link`) valid for `lifetime`; return its secret."""
    secret = secrets.token_urlsafe(32)
    cursor.execute(
        """
        DELETE FROM nightchart.sessions WHERE expires_at < now();
        INSERT INTO nightchart.sessions (digest, user_id, is_link, expires_at)
        VALUES (%s, %s, %s, now() + %s)
        """,
        [hash_patient_id(secret), user.id, is_link, lifetime],
    )
    return secret


def resume_session(cursor: Cursor, secret: str, idle_timeout: timedelta) -> User | None:
    """Refresh the session and return its user with their current scope, or None if it expired."""
    statement = """
        SET LOCAL synchronous_commit = off;  -- A crash can only make the session end sooner.
        UPDATE nightchart.sessions SET used_at = now() FROM nightchart.users
        WHERE NOT is_link AND used_at > now() - %(idle_timeout)s
    """
    return _fetch_session_user(cursor, statement, secret, idle_timeout=idle_timeout)


def redeem_link(cursor: Cursor, secret: str) -> User | None:
    statement = "DELETE FROM nightchart.sessions USING nightchart.users WHERE is_link"
    return _fetch_session_user(cursor, statement, secret)


def delete_session(cursor: Cursor, secret: str) -> None:
    cursor.execute("DELETE FROM nightchart.sessions WHERE digest = %s", [hash_patient_id(secret)])


def _fetch_session_user(
    cursor: Cursor, statement: str, secret: str, **parameters: timedelta
) -> User | None:
    condition = "digest = %(digest)s AND users.id = user_id AND expires_at > now()"
    statement = f"{statement} AND {condition} RETURNING {USER_COLUMNS_SQL}"
    row = fetch_one(cursor, statement, digest=hash_patient_id(secret), **parameters)
    return User(*row) if row else None
