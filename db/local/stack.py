"""The local stack: one Postgres and one Redis, which outlive the command that starts them."""

import shutil
from contextlib import suppress
from pathlib import Path

from config.paths import (
    build_broker_url,
    build_database_url,
    get_socket_directory,
    get_stack_directory,
)
from db.local.directories import check_owner
from db.local.installer import install_packages
from db.local.postgres import PostgresServer
from db.local.redis import RedisServer
from db.local.server import PACKAGES
from nightchart.progress import ProgressCallback, ignore_progress


class LocalStack:
    def __init__(self, home: Path) -> None:
        self.home = home.expanduser().resolve()
        self.database_url = build_database_url(self.home)
        self.broker_url = build_broker_url(self.home)
        self.postgres = PostgresServer(self.home)
        self.redis = RedisServer(self.home)

    def start_servers(self, progress: ProgressCallback = ignore_progress) -> None:
        """Install and start any server that is not running, and wait until both respond."""
        install_packages(PACKAGES, progress)
        self.postgres.start()
        self.redis.start()

    def stop_servers(self) -> None:
        """Stop both servers. Their data is preserved."""
        directory, link = get_stack_directory(self.home), get_socket_directory(self.home)
        with suppress(OSError):  # Servers may still be running after `home` was deleted.
            check_owner(directory)
        self.redis.stop()
        self.postgres.stop()
        if link != directory:
            with suppress(OSError):
                link.unlink()

    def erase_data(self) -> None:
        """Stop both servers and delete their data."""
        self.stop_servers()
        shutil.rmtree(get_stack_directory(self.home), ignore_errors=True)
