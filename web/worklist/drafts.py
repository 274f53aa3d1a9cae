"""The server's part of `drafts.js`, which keeps unsaved form input in the browser's tab."""

import base64
import hmac

from werkzeug import Response

from web.worklist import cookies


def compute_draft_key() -> str:
    """Return the session's AES-256 key in Base64. Only a signed-in user's page may contain it."""
    return base64.b64encode(_compute_session_digest("draft key")).decode()


def compute_draft_id(*identifiers: object) -> str:
    """Return a storage key that is unique to the session and reveals none of `identifiers`."""
    return _compute_session_digest(f"draft id {identifiers!r}").hex()


def clear_drafts(response: Response) -> None:
    response.headers["Clear-Site-Data"] = '"storage"'


def _compute_session_digest(message: str) -> bytes:
    return hmac.digest(cookies.get_session_secret().encode(), message.encode(), "sha256")
