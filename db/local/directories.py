"""Create private directories, and lock directories between processes."""

import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nightchart.errors import NightchartError


def make_private_directory(directory: Path) -> None:
    """Create `directory` with mode 0700. Raise NightchartError if another account owns it."""
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    check_owner(directory)
    directory.chmod(0o700)


def check_owner(directory: Path) -> None:
    if directory.lstat().st_uid != os.geteuid():
        raise NightchartError(
            f"{directory} belongs to another account. Run this command as that account, "
            "or set NIGHTCHART_HOME to a short path of your own."
        )


def is_world_traversable(directory: Path) -> bool:
    directory = directory.resolve()
    return all(
        ancestor.stat().st_mode & stat.S_IXOTH for ancestor in (directory, *directory.parents)
    )


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Hold an exclusive lock on `directory`, blocking until it is available.

    The kernel releases the lock when the process exits, so a crash leaves no stale lock.
    """
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
