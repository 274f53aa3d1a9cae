"""Test the parsing of connection URLs: password redaction and the default `sslmode`."""

import os
from unittest.mock import patch

import pytest
import redis
from hypothesis import given
from hypothesis import strategies as st

from config.settings import Settings
from db.connection_url import build_connection_options
from nightchart.errors import NightchartError
from tasks.broker import get_broker_url

PASSWORD_PARTS = st.text("QXZ", min_size=3, max_size=3) | st.just("7331")


@given(
    st.lists(st.tuples(PASSWORD_PARTS, st.text("@/#?;:%[] ", min_size=1, max_size=2)), max_size=3)
)
def test_password_is_fully_parsed_or_rejected_without_leaking(segments):
    password = "".join(part + symbols for part, symbols in segments) + "QQQ"
    error_messages = ""
    try:
        options = build_connection_options(f"postgresql://me:{password}@localhost/db", "URL")
        assert (options["host"], options["dbname"], options.get("port")) == (
            "localhost",
            "db",
            None,
        )
    except NightchartError as error:
        error_messages += str(error)
    try:
        url = get_broker_url(Settings(broker_url=f"redis://:{password}@localhost/0"))
        assert redis.connection.parse_url(url)["host"] == "localhost"
    except NightchartError as error:
        error_messages += str(error)
    assert not any(part in error_messages for part in ("QQQ", *dict(segments)))


@pytest.mark.parametrize(
    ("url", "variables", "expected_sslmode"),
    [
        ("postgresql://remote/db", {}, "verify-full"),
        ("postgresql://localhost,remote/db", {}, "verify-full"),
        ("postgresql:///db?host=remote", {}, "verify-full"),
        ("host=localhost hostaddr=192.0.2.1", {}, "verify-full"),
        ("postgresql:///db", {"PGHOST": "remote"}, "verify-full"),
        ("postgresql://localhost/db", {"PGHOSTADDR": "192.0.2.1"}, "verify-full"),
        ("postgresql:///db?service=remote", {"PGHOST": "localhost"}, "verify-full"),
        ("postgresql:///db", {"PGSERVICE": "remote"}, "verify-full"),
        ("service=unknown", {}, "verify-full"),
        ("postgresql://remote/db?sslmode=disable", {}, "disable"),
        ("postgresql://remote/db?ssl=true", {}, "require"),
        ("postgresql://remote/db", {"PGSSLMODE": "require"}, None),
        ("service=plain", {}, None),
        ("service=local", {"PGHOST": "remote"}, None),
        ("postgresql://127.0.0.1,[::1],localhost,%2Frun/db", {"PGHOST": "remote"}, None),
        ("postgresql://me%40there:a%2Fb@/db?user=me@there", {}, None),
    ],
)
def test_sslmode_follows_url_service_and_environment(tmp_path, url, variables, expected_sslmode):
    service_file = tmp_path / "services"
    service_file.write_text(
        "[remote]\nhost=remote\n[local]\nhost=/run\n[plain]\nhost=remote\nsslmode=disable"
    )
    with patch.dict(os.environ, variables | {"PGSERVICEFILE": str(service_file)}, clear=True):
        assert build_connection_options(url, "URL").get("sslmode") == expected_sslmode
