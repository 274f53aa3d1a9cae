"""Settings of the worklist: its public URL, session timeouts and OpenID Connect client."""

import ipaddress
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from config.mapping import SettingsSection


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _validate_secure_url(url: str) -> str:
    parts = urlsplit(url)
    is_loopback_http = parts.scheme == "http" and is_loopback(parts.hostname or "")
    if not (is_loopback_http or (parts.scheme == "https" and parts.hostname)):
        raise ValueError("must begin with https://, since plain HTTP is for loopback only")
    return parts.geturl().rstrip("/")


def _normalize_origin(url: str) -> str:
    parts = urlsplit(url)
    if parts.path or parts.query or parts.fragment or parts.username or parts.port == 0:
        raise ValueError("must have only a scheme, a host and an optional nonzero port")
    return url.lower().removesuffix(":443" if parts.scheme == "https" else ":80")


SecureUrl = Annotated[str, AfterValidator(_validate_secure_url)]


class WorklistSettings(SettingsSection):
    url: Annotated[SecureUrl, AfterValidator(_normalize_origin)] | None = None
    language: Literal["en", "ko"] | None = None
    idle_minutes: float = Field(default=30, gt=0, le=24 * 60)
    session_hours: float = Field(default=12, gt=0, le=7 * 24)
    link_minutes: float = Field(default=15, gt=0, le=24 * 60)

    issuer: SecureUrl | None = None
    client_id: str = ""
    client_secret: str = Field(default="", repr=False)
    name_claim: str = "sub"
    require_auth_time: bool = True

    @property
    def is_https(self) -> bool:
        return (self.url or "").startswith("https:")

    @property
    def discovery_url(self) -> str:
        return f"{self.issuer}/.well-known/openid-configuration"

    def get_base_url(self, port: int) -> str:
        return self.url or f"http://127.0.0.1:{port}"

    @model_validator(mode="after")
    def _validate_oidc_client(self) -> Self:
        if bool(self.issuer) != bool(self.client_id):
            raise ValueError("set both issuer and client_id, or neither")
        return self
