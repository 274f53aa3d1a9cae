"""The `check` command's diagnostics for problems that would block access to the worklist."""

from collections.abc import Iterator
from typing import Literal
from urllib.parse import urlsplit

from config.settings import Settings
from config.worklist import WorklistSettings
from db.schema import open_transaction
from db.worklist import health

_ENTRA_HOSTS = ("login.microsoftonline.com", "login.microsoftonline.us", "sts.windows.net")
_MUTABLE_CLAIMS = ("preferred_username", "name", "nickname")

WorklistFinding = tuple[Literal["ok", "warning"], str]  # No worklist problem stops a run.


def check_worklist(settings: Settings) -> Iterator[WorklistFinding]:
    """Yield findings, or nothing if the site has no users and no [worklist] settings."""
    with open_transaction(settings, read_only=True) as cursor:
        user_count = health.count_users(cursor)
        if not user_count and not settings.worklist.model_fields_set:
            return
        unmatched_counts, missing_grants = (
            health.count_unmatched_users(cursor),
            health.find_missing_grants(cursor),
        )
    if user_count:
        yield "ok", f"Users: {user_count:,}."
    else:
        yield "warning", "Nobody can sign in. Use `nightchart users add`."
    if unmatched_counts.unscoped:
        yield "warning", f"Users with no scope, who see nothing: {unmatched_counts.unscoped:,}."
    if unmatched_counts.mismatched:
        yield (
            "warning",
            f"Users in whose scope there is no report: {unmatched_counts.mismatched:,}. Compare "
            "`nightchart users list` with the source's `department` and `physician`.",
        )
    if missing_grants:
        yield (
            "warning",
            f"{health.WORKLIST_ROLE} lacks {'; '.join(missing_grants)}. Run deploy/grants.sql.",
        )
    if settings.worklist.issuer:
        yield from check_name_claim(settings.worklist)
        if not settings.worklist.require_auth_time:
            yield (
                "warning",
                "require_auth_time is false, so nothing proves that a password was entered. On a "
                "shared workstation, set the provider's session to expire within idle_minutes.",
            )
        yield check_provider(settings.worklist)


def check_name_claim(worklist: WorklistSettings) -> Iterator[WorklistFinding]:
    is_entra = urlsplit(worklist.issuer or "").hostname in _ENTRA_HOSTS
    remedy = f'Set name_claim = "{"oid" if is_entra else "sub"}", and add the users by that id.'
    if worklist.name_claim in _MUTABLE_CLAIMS:
        yield (
            "warning",
            f"The {worklist.name_claim} claim can be changed or reassigned, so one person could "
            f"get another's patients. {remedy}",
        )
    elif is_entra and worklist.name_claim == "email":
        yield "warning", f"Entra ID sends no email_verified, so nobody can sign in. {remedy}"


def check_provider(worklist: WorklistSettings) -> WorklistFinding:
    # Deferred to keep `check` fast at sites that have no identity provider.
    from web.worklist.provider import ProviderError, fetch_metadata, verify_client_secret

    try:
        metadata = fetch_metadata(worklist)
        if worklist.client_secret:
            verify_client_secret(worklist, metadata["token_endpoint"])
    except ProviderError as error:
        return "warning", str(error)
    secret_status = (
        "It does not reject the client secret."
        if worklist.client_secret
        else "The client secret was not tested: NIGHTCHART_WORKLIST__CLIENT_SECRET is not set here."
    )
    return "ok", f"The identity provider answers, as {metadata['issuer']}. {secret_status}"
