"""A container of the nightchart image, run by buildah without a container engine."""

import os
from pathlib import Path

from tests.support.operations import get_command_output


class BuildahContainer:
    def __init__(self):
        store_directory = os.environ["TRIAL_STORE"]
        self.buildah_command = [
            "buildah",
            f"--root={store_directory}/images",
            f"--runroot={store_directory}/run",
        ]
        self.buildah_command.append("--storage-driver=vfs")
        self.name = get_command_output(
            *self.buildah_command, "from", "--pull-never", "localhost/nightchart"
        ).strip()
        self.root_directory = Path(
            get_command_output(*self.buildah_command, "mount", self.name).strip()
        )

    def build_command_prefix(self, *options):
        """Return the arguments to prepend to a command to run it in the container."""
        return [*self.buildah_command, "run", "--isolation=chroot", *options, self.name, "--"]

    def remove(self):
        get_command_output(*self.buildah_command, "rm", self.name)
