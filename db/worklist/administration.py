"""Validate and look up the user names that an operator gives, and create sign-in links."""

from datetime import timedelta

from config.settings import Settings
from db.connection import Cursor
from db.registry import get_os_account
from db.schema import open_transaction
from db.worklist import access_log, sessions, users
from db.worklist.users import User
from nightchart.errors import NightchartError
from nightchart.text.normalization import normalize_nfc

MAX_NAME_LENGTH = 255  # The limit for a subject identifier in OpenID Connect.


def normalize_name(text: str) -> str:
    normalized_name = normalize_nfc(text).strip()
    if not 0 < len(normalized_name) <= MAX_NAME_LENGTH or not normalized_name.isprintable():
        raise NightchartError(
            f"A user name, --department or --physician must have 1 to {MAX_NAME_LENGTH} "
            "printable characters."
        )
    return normalized_name


def create_sign_in_link(settings: Settings, name: str, port: int) -> str:
    lifetime = timedelta(minutes=settings.worklist.link_minutes)
    with open_transaction(settings) as cursor:
        user = require_user(cursor, name)
        secret = sessions.create_session(cursor, user, lifetime, is_link=True)
        access_log.record_access(cursor, get_os_account(), "link_made", detail=user.name)
    return f"{settings.worklist.get_base_url(port)}/link/{secret}"


def require_user(cursor: Cursor, name: str) -> User:
    if user := users.find_user(cursor, normalize_name(name)):
        return user
    raise NightchartError(
        f"There is no user {name}. `nightchart users list` shows them, and `users add` adds one."
    )
