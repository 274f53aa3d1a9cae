"""Convert a Postgres URL to libpq options, defaulting to verified TLS for remote hosts."""

import configparser
import os
import re
from pathlib import Path

import psycopg2.extensions

from config.worklist import is_loopback
from nightchart.errors import NightchartError

# Keepalives detect a dead peer within 30 seconds. The URL can override each option.
_DEFAULT_OPTIONS = {
    "application_name": "nightchart",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "25000",
}
_ENVIRONMENT_VARIABLES = {
    name: f"PG{name.upper()}" for name in ("host", "hostaddr", "service", "sslmode", "sslrootcert")
}
# libpq ends a password at the first @ or /, and would print the rest as host, port or database.
_UNESCAPED_PASSWORD_PATTERN = re.compile(r"postgres(ql)?://[^@/]*[@/][^?]*@")

PASSWORD_ENCODING_HINT = (
    "In a password, write @ as %40, / as %2F, # as %23, ? as %3F, ; as %3B and % as %25"
)


def build_connection_options(url: str, setting_name: str) -> dict[str, str]:
    url_options = _parse_url(url, setting_name)
    return (
        _DEFAULT_OPTIONS
        | url_options
        | _get_default_tls_options(url_options)
        | {"client_encoding": "UTF8"}
    )


def _parse_url(url: str, setting_name: str) -> dict[str, str]:
    url = re.sub(r"^postgres(ql)?\+\w+:", "postgresql:", url)
    invalid_url_error = NightchartError(
        f"{setting_name} is not a Postgres URL. Write it as "
        f"postgresql://user:password@host/database. {PASSWORD_ENCODING_HINT}."
    )
    try:
        url_options: dict[str, str] = psycopg2.extensions.parse_dsn(url)
    except psycopg2.Error, ValueError:  # The messages of these exceptions contain the password.
        raise invalid_url_error from None
    if _UNESCAPED_PASSWORD_PATTERN.match(url) or not re.fullmatch(
        r"[\d, ]*", url_options.get("port", "")
    ):
        raise invalid_url_error
    return url_options


def _get_default_tls_options(url_options: dict[str, str]) -> dict[str, str]:
    """Return defaults for the `sslmode` and `sslrootcert` options that the user has not set.

    As in libpq, the URL overrides the service file, which overrides the PG* variables.
    """
    explicit_options = {
        option: os.environ[variable]
        for option, variable in _ENVIRONMENT_VARIABLES.items()
        if os.environ.get(variable)
    }
    service_name = (explicit_options | url_options).get("service")
    service_options = _read_service_options(service_name) if service_name else {}
    explicit_options |= (service_options or {}) | url_options
    # A service that only libpq can resolve is treated as remote.
    is_local = service_options is not None and _are_all_hosts_local(explicit_options)
    tls_options = {} if is_local or "sslmode" in explicit_options else {"sslmode": "verify-full"}
    has_root_certificate = "sslrootcert" in explicit_options or os.access(
        _expand_home_path(".postgresql/root.crt"), os.R_OK
    )
    if (explicit_options | tls_options).get(
        "sslmode"
    ) == "verify-full" and not has_root_certificate:
        import ssl  # Deferred to shorten the start-up of commands that use a local server.

        # With "system", the OpenSSL bundled in psycopg2's wheel searches its build-time path.
        tls_options["sslrootcert"] = ssl.get_default_verify_paths().cafile or "system"
    return tls_options


def _read_service_options(service_name: str) -> dict[str, str] | None:
    paths = [os.environ.get("PGSERVICEFILE") or _expand_home_path(".pg_service.conf")]
    if config_directory := os.environ.get("PGSYSCONFDIR"):
        paths.append(str(Path(config_directory, "pg_service.conf")))
    for path in paths:
        services = configparser.RawConfigParser(strict=False, delimiters="=")
        try:
            services.read(path, encoding="latin-1")
        except configparser.Error:
            return None
        if services.has_section(service_name):
            options = dict(services[service_name])
            return None if any(key.startswith("ldap") for key in options) else options
    return None


def _expand_home_path(relative_path: str) -> str:
    # Path.expanduser raises for an account without a home directory.
    return os.path.expanduser(f"~/{relative_path}")  # noqa: PTH111


def _are_all_hosts_local(options: dict[str, str]) -> bool:
    """Return whether every listed host is local. As in libpq, `hostaddr` overrides `host`."""
    hosts = options.get("host", "").split(",")
    addresses = options.get("hostaddr", "").split(",")
    return all(map(_is_local_host, addresses if all(addresses) else hosts + addresses))


def _is_local_host(host: str) -> bool:
    return not host or host.startswith(("/", "@")) or is_loopback(host)
