"""The local Postgres server."""

import shutil
from pathlib import Path

import psycopg2

from config.paths import DATABASE_NAME, DATABASE_USER, POSTGRES_SOCKET, build_database_url
from db.local.server import LocalServer

# Postgres would expand "." to an absolute path, which its uid may not traverse under root.
DATA_DIRECTORY = "/proc/self/cwd"
NOBODY_UID = 65534

SERVER_SETTINGS = {
    "listen_addresses": "",
    "unix_socket_directories": ".",
    "unix_socket_permissions": "0700",
    # An error message can quote a value, so ERROR, which ranks below LOG, is excluded too.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_parameter_max_length": "0",
    "log_checkpoints": "off",
    # Comparing a million keys with the ledger should stay in memory, between two checkpoints.
    "shared_buffers": "256MB",
    "work_mem": "64MB",
    "maintenance_work_mem": "128MB",
    "max_wal_size": "2GB",
    "random_page_cost": "1.1",
    "jit": "off",
    # The cores are for scoring, and parallel joins overflow a container's small /dev/shm.
    "max_parallel_workers_per_gather": "0",
}


class PostgresServer(LocalServer):
    program = "postgres"
    relative_socket_path = POSTGRES_SOCKET

    def _prepare_directory(self, bin_directory: Path) -> None:
        if not self.directory.exists():
            self._create_cluster(bin_directory)
        # Postgres would treat these lock files as live if another process had reused their pid.
        for lock_filename in ("postmaster.pid", f"{self.relative_socket_path.name}.lock"):
            (self.directory / lock_filename).unlink(missing_ok=True)

    def _build_arguments(self) -> list[str]:
        settings = {"cluster_name": self.stack_name, **SERVER_SETTINGS}
        return ["-D", DATA_DIRECTORY, *(f"--{name}={value}" for name, value in settings.items())]

    def _is_responding(self) -> bool:
        try:
            psycopg2.connect(build_database_url(self.home), connect_timeout=2).close()
        except psycopg2.OperationalError:
            return False
        return True

    def _create_cluster(self, bin_directory: Path) -> None:
        """Create an empty cluster in a temporary directory, and rename it atomically."""
        temporary_directory = self.directory.with_suffix(".new")
        shutil.rmtree(temporary_directory, ignore_errors=True)
        temporary_directory.mkdir(mode=0o700)

        def run_program(program: str, *arguments: str, sql: str = "") -> None:
            # initdb and single-user mode reject a uid with no name. No data needs protection yet.
            process = self._spawn_process(
                [bin_directory / program, *arguments], temporary_directory, NOBODY_UID
            )
            process.communicate(sql.encode())
            if process.returncode:
                raise self._build_error("could not create its database")

        run_program(
            "initdb",
            f"--pgdata={DATA_DIRECTORY}",
            f"--username={DATABASE_USER}",
            "--auth=trust",  # Only the directory's owner can access the socket.
            "--encoding=UTF8",
            "--locale-provider=builtin",
            "--builtin-locale=C.UTF-8",
            "--no-instructions",
        )
        create_sql = f"CREATE DATABASE {DATABASE_NAME}"
        run_program(
            "postgres",
            "--single",
            "-D",
            DATA_DIRECTORY,
            "--exit_on_error=on",
            "postgres",
            sql=create_sql,
        )
        temporary_directory.rename(self.directory)
