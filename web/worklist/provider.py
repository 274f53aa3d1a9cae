"""Contact the OpenID Connect provider, and diagnose its failures for `check` and for sign-in."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.requests_client import OAuth2Session

from config.worklist import WorklistSettings
from nightchart.errors import NightchartError

CALLBACK_PATH = "/sign-in/callback"
PROVIDER_TIMEOUT_SECONDS = 5
_REQUIRED_METADATA_KEYS = ("issuer", "authorization_endpoint", "token_endpoint", "jwks_uri")
_CLIENT_ERROR_CODES = ("invalid_client", "unauthorized_client")


class ProviderError(NightchartError):
    """A failure with a remedy for the operator. `reason` is the error page's translation key."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def fetch_metadata(worklist: WorklistSettings) -> dict[str, Any]:
    """Fetch the provider's discovery document, and verify that it is for `worklist.issuer`."""
    with _translate_network_errors(worklist):
        response = requests.get(worklist.discovery_url, timeout=PROVIDER_TIMEOUT_SECONDS)
        if response.status_code >= 500:
            response.raise_for_status()
    try:
        metadata = response.json()
    except ValueError:
        metadata = None
    if not isinstance(metadata, dict) or not all(
        isinstance(metadata.get(key), str) for key in _REQUIRED_METADATA_KEYS
    ):
        raise ProviderError(
            "provider_issuer",
            f"{worklist.discovery_url} is not an OpenID Connect discovery document (HTTP "
            f"{response.status_code}). Correct `issuer` under [worklist].",
        )
    if metadata["issuer"].rstrip("/") != worklist.issuer:
        raise ProviderError(
            "provider_issuer",
            f"`issuer` under [worklist] is {worklist.issuer}, but the provider's discovery "
            f"document has {metadata['issuer']!r}. Set `issuer` to the provider's own value. At "
            "Entra ID, it has your tenant's id, not `common` or a domain name.",
        )
    return metadata


def verify_client_secret(worklist: WorklistSettings, token_endpoint: str) -> None:
    """Raise ProviderError if the provider rejects the client's credentials.

    Redeems a placeholder code, so a provider that accepts the credentials rejects only the code.
    """
    try:
        with (
            translate_token_errors(worklist),
            OAuth2Session(worklist.client_id, worklist.client_secret) as session,
        ):
            session.fetch_token(
                token_endpoint,
                grant_type="authorization_code",
                code="nightchart-check",
                redirect_uri=worklist.url and worklist.url + CALLBACK_PATH,
                timeout=PROVIDER_TIMEOUT_SECONDS,
            )
    except ProviderError as error:
        if error.reason != "sign_in_failed":
            raise


@contextmanager
def translate_token_errors(worklist: WorklistSettings) -> Iterator[None]:
    """Convert the errors of a token or UserInfo request to ProviderError."""
    with _translate_network_errors(worklist):
        try:
            yield
        except AuthlibBaseError as error:
            # The description is omitted: it may quote the request.
            raise _build_rejection_error(
                str(error.error), error.error in _CLIENT_ERROR_CODES
            ) from None
        except requests.HTTPError as error:
            if error.response is None or error.response.status_code >= 500:
                raise
            status = error.response.status_code
            is_token_request = error.response.request.method == "POST"
            raise _build_rejection_error(
                f"HTTP {status}", is_token_request and status == 401
            ) from None


def _build_rejection_error(error_code: str, is_client_error: bool) -> ProviderError:
    if is_client_error:
        return ProviderError(
            "provider_secret",
            f"The identity provider rejects `client_id` or the client secret ({error_code}). If "
            "the secret has expired, create a new one and set NIGHTCHART_WORKLIST__CLIENT_SECRET.",
        )
    return ProviderError(
        "sign_in_failed",
        f"The sign-in was rejected ({error_code[:80]!r}). If this recurs, see the provider's log.",
    )


@contextmanager
def _translate_network_errors(worklist: WorklistSettings) -> Iterator[None]:
    try:
        yield
    except requests.exceptions.SSLError:
        raise ProviderError(
            "provider_certificate",
            f"The TLS certificate of {worklist.issuer} cannot be verified. Check its host name and "
            "expiry date. If a private CA signed it, set REQUESTS_CA_BUNDLE to that CA's file.",
        ) from None
    except requests.RequestException as error:
        status = error.response is not None and f"HTTP {error.response.status_code}"
        raise ProviderError(
            "provider_down",
            f"The identity provider at {worklist.issuer} is down or unreachable "
            f"({status or type(error).__name__}). Check the provider, the firewall and `issuer`.",
        ) from None
    except OSError:  # Requests raises it directly only for a missing certificate file.
        raise ProviderError(
            "provider_certificate",
            "REQUESTS_CA_BUNDLE names a file that does not exist. In a container, set it to the "
            "file's path inside the container.",
        ) from None
