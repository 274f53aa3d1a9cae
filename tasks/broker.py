"""Publish to Redis. The only message type tells a worker to claim batches for a named pool."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from kombu.connection import Connection
from kombu.entity import Exchange, Queue
from kombu.exceptions import KombuError
from redis import RedisError
from redis.exceptions import NoPermissionError

from config.settings import POOL_NAMES, Settings
from db.connection import OutageError
from db.connection_url import PASSWORD_ENCODING_HINT
from nightchart.errors import NightchartError

TASK_NAME = "nightchart.score"
REQUIRED_ACL_RULES = "~nightchart.* ~_kombu.* +@read +@write +@connection +@transaction -@dangerous"
TRANSPORT_OPTIONS = {
    # Without timeouts, publishing to an unresponsive Redis blocks indefinitely.
    "socket_timeout": 5,
    "socket_connect_timeout": 5,
    # With emulation, one acknowledgment that fails to reach Redis stops the worker from consuming.
    "ack_emulation": False,
}


def get_queue_name(pool: str) -> str:
    return f"nightchart.{pool}"


def get_broker_url(settings: Settings) -> str:
    """Return the validated broker URL, with `ssl_cert_reqs=required` as the default for TLS.

    Kombu's own default does not verify certificates.
    """
    url = settings.broker_url
    if url.startswith("rediss:") and not re.search("[?&]ssl_cert_reqs=[^&]", url):
        url += f"{'&' if '?' in url else '?'}ssl_cert_reqs=required"
    if not _is_valid_redis_url(url):
        raise NightchartError(
            "NIGHTCHART_BROKER_URL is not a Redis URL. Write it as redis://:password@host:6379/0. "
            f"{PASSWORD_ENCODING_HINT}."
        )
    return url


def enqueue_tasks(settings: Settings, pool: str, target_count: int) -> None:
    """Publish messages until the queue of `pool` contains `target_count` of them.

    The messages are built directly in Celery's message protocol 2, so that `run` need not import
    Celery, which would increase its startup time by over 25%.
    """
    with _open_connection(settings) as connection:
        message_count = connection.default_channel.queue_declare(get_queue_name(pool)).message_count
        for _ in range(target_count - message_count):
            headers = {"lang": "py", "task": TASK_NAME, "id": str(uuid4())}
            connection.Producer().publish([[pool], {}, {}], get_queue_name(pool), headers=headers)


def check_broker(settings: Settings) -> None:
    """Test the Redis commands that runs and workers use, without adding or consuming a task."""
    with _open_connection(settings) as connection:
        channel = connection.default_channel
        for name in map(get_queue_name, POOL_NAMES):
            Queue(name, Exchange(name), routing_key=name).declare(channel=channel)
            channel.client.lpush(f"{name}.check", "")
            channel.client.brpop(f"{name}.check", timeout=1)


def _is_valid_redis_url(url: str) -> bool:
    """Return whether `url` is a valid Redis URL.

    A URL is invalid if part of its password would be parsed as the host, port or path, because
    error messages would then expose it.
    """
    try:
        parts = urlsplit(url)
        Connection(url)
    except ValueError, TypeError, KeyError, KombuError:
        return False
    return (
        url.startswith(("redis://", "rediss://", "redis+socket://"))
        and not re.search("[#;]", url)
        and "@" not in parts.path + parts.query
        and (parts.scheme == "redis+socket" or bool(re.fullmatch(r"/?\d*", parts.path)))
    )


@contextmanager
def _open_connection(settings: Settings) -> Iterator[Any]:
    try:
        with Connection(
            get_broker_url(settings), transport_options=TRANSPORT_OPTIONS
        ) as connection:
            connection.ensure_connection(max_retries=0)
            yield connection
    except (KombuError, RedisError, OSError) as error:
        cause = str(error).rstrip(".")
        if isinstance(error, NoPermissionError) or isinstance(error.__cause__, NoPermissionError):
            raise OutageError(
                f"Redis's ACL refuses the user in NIGHTCHART_BROKER_URL: {cause}. Grant the user "
                f"these rules: {REQUIRED_ACL_RULES}"
            ) from None
        if "maxmemory" in cause:
            raise OutageError(
                "Redis is out of memory, and refuses writes. Raise its `maxmemory`, or delete "
                "other applications' keys. Nothing is lost: workers wait for it."
            ) from None
        if "MISCONF" in cause:
            raise OutageError(
                "Redis cannot write to its disk, which may be full, and refuses writes. Free disk "
                "space there, or turn off its persistence. Nothing is lost: workers wait for it."
            ) from None
        remedy = "Check NIGHTCHART_BROKER_URL, or start the private servers with "
        remedy += "`nightchart local up`."
        if "certificate" in cause:
            remedy = (
                "In NIGHTCHART_BROKER_URL, use the host name on the server's certificate, and add "
                "?ssl_ca_certs=FILE for the certificate authority that signed it."
            )
        raise OutageError(f"Cannot reach Redis: {cause}. {remedy}") from None
