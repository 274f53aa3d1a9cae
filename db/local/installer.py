"""Install server programs from conda-forge, where the servers' uid can read them."""

import os
from collections.abc import Sequence
from pathlib import Path

from db.local.directories import is_world_traversable
from nightchart.assets.conda import build_unwritable_cache_error, install_environment
from nightchart.progress import ProgressCallback, ignore_progress
from nightchart.storage import get_cache_directory

SYSTEM_CACHE_DIRECTORY = Path("/var/cache/nightchart")


def install_packages(specs: Sequence[str], progress: ProgressCallback = ignore_progress) -> Path:
    """Install conda `specs`, such as `["postgresql 17.*"]`, once. Return their bin directory."""
    cache_directory = get_cache_directory()
    # The files are not secret, and servers started by root must read them under another uid.
    previous_umask = os.umask(0o022)
    try:
        cache_directory.mkdir(parents=True, exist_ok=True)
        is_readable = os.geteuid() or is_world_traversable(cache_directory)
        return install_environment(
            specs,
            cache_directory if is_readable else SYSTEM_CACHE_DIRECTORY,
            progress,
            description=" and ".join(spec.split()[0] for spec in specs),
            remedy="Check the network, or name servers of your own in NIGHTCHART_DATABASE_URL and "
            "NIGHTCHART_BROKER_URL.",
        )
    except OSError as error:
        raise build_unwritable_cache_error(error) from None
    finally:
        os.umask(previous_umask)
