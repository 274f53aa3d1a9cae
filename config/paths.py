"""Compute the data and socket paths of the local Postgres and Redis, without creating them."""

import hashlib
import os
import pwd
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

DATABASE_NAME = DATABASE_USER = "nightchart"
POSTGRES_SOCKET = Path("postgres/.s.PGSQL.5432")
REDIS_SOCKET = Path("redis/redis.sock")

# A socket path is limited to 107 bytes, and clients parse "," and ":" as delimiters.
_SOCKET_SAFE_PATH_PATTERN = re.compile(r"[\w./-]{1,80}", re.ASCII)


def get_default_home() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "nightchart"


def get_stack_directory(home: Path) -> Path:
    """Return the servers' data directory, which is private regardless of the mode of `home`."""
    return home.expanduser().resolve() / "stack"


def get_stack_name(home: Path) -> str:
    """Return a name that distinguishes this stack's processes and symlinks from other stacks'."""
    return "nightchart-" + hashlib.sha256(bytes(get_stack_directory(home))).hexdigest()[:16]


def get_socket_directory(home: Path) -> Path:
    """Return the stack directory, or a symlink to it if its path is unusable for sockets."""
    stack_directory = get_stack_directory(home)
    if _SOCKET_SAFE_PATH_PATTERN.fullmatch(str(stack_directory)):
        return stack_directory
    # Avoid $TMPDIR and $XDG_RUNTIME_DIR: a shell and a cron job must compute the same path.
    symlink_directory = f"/tmp/nightchart-{os.geteuid()}" if os.geteuid() else "/run/nightchart"
    return Path(symlink_directory, get_stack_name(home))


def build_database_url(home: Path) -> str:
    socket_directory = get_socket_directory(home)
    host = socket_directory / POSTGRES_SOCKET.parent
    url = f"postgresql://{DATABASE_USER}@/{DATABASE_NAME}?host={host}&port=5432"
    if os.geteuid() and socket_directory != get_stack_directory(home):
        # After a reboot, another account could create the symlink in /tmp first.
        with suppress(KeyError):
            url += f"&requirepeer={quote(pwd.getpwuid(os.geteuid()).pw_name)}"
    return url


def build_broker_url(home: Path) -> str:
    return f"redis+socket://{get_socket_directory(home) / REDIS_SOCKET}"
