"""The local Redis server. It only notifies workers, so persistence is disabled."""

import socket
from pathlib import Path

from config.paths import REDIS_SOCKET
from db.local.server import LocalServer


class RedisServer(LocalServer):
    program = "redis-server"
    relative_socket_path = REDIS_SOCKET

    def _prepare_directory(self, bin_directory: Path) -> None:
        self.directory.mkdir(mode=0o700, exist_ok=True)

    def _build_arguments(self) -> list[str]:
        settings = {
            "port": "0",
            "unixsocket": self.relative_socket_path.name,
            "unixsocketperm": "700",
            "save": "",
            # These two options keep the stack name in the process's command line.
            "syslog-ident": self.stack_name,
            "set-proc-title": "no",
        }
        return [argument for name, value in settings.items() for argument in (f"--{name}", value)]

    def _is_responding(self) -> bool:
        try:
            with socket.socket(socket.AF_UNIX) as client:
                client.settimeout(2)
                client.connect(str(self.socket_path))
                client.sendall(b"PING\r\n")
                return client.recv(16) == b"+PONG\r\n"
        except OSError:
            return False
