"""Install conda-forge's Python into the Debian root directory that is the script's argument."""

import asyncio
import sys
from pathlib import Path

import rattler

from nightchart.storage import get_cache_directory

PYTHON_VERSION = (Path(__file__).parents[3] / ".python-version").read_text().strip()


async def install_python(root_directory: Path) -> None:
    conda_cache = get_cache_directory() / "conda"
    records = await rattler.solve(
        ["conda-forge"],
        [f"python {PYTHON_VERSION}.*", "python-gil"],
        gateway=rattler.Gateway(cache_dir=conda_cache / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        root_directory / "opt/python",
        cache_dir=conda_cache / "packages",
        alternative_target_prefix="/opt/python",
        show_progress=False,
    )
    (root_directory / "usr/local/bin/python").symlink_to(f"/opt/python/bin/python{PYTHON_VERSION}")


if __name__ == "__main__":
    asyncio.run(install_python(Path(sys.argv[1])))
