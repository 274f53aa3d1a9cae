"""Install environments from conda-forge into a cache, without requiring conda."""

import asyncio
import hashlib
import shutil
from collections.abc import Sequence
from pathlib import Path

from nightchart.errors import NightchartError
from nightchart.progress import ProgressCallback
from nightchart.storage import get_cache_directory


def install_environment(
    specs: Sequence[str],
    base_directory: Path,
    progress: ProgressCallback,
    *,
    description: str,
    remedy: str,
) -> Path:
    """Install conda `specs` under `base_directory`, once. Return the environment's bin directory.

    `description` names the packages in messages, and `remedy` ends the error of a failed download.
    """
    specs_digest = hashlib.sha256("\n".join(sorted(specs)).encode()).hexdigest()[:12]
    prefix = base_directory.absolute() / "programs" / specs_digest
    # Conda embeds the prefix in programs, so they cannot be installed elsewhere and renamed.
    completion_marker = prefix / ".finished"
    if completion_marker.exists():
        return prefix / "bin"
    from filelock import FileLock  # Deferred, like rattler, to save startup time.

    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(prefix.parent / ".lock"):
            if not completion_marker.exists():
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run(_download_packages(specs, prefix, progress, description, remedy))
                completion_marker.touch()
    except OSError as error:
        raise build_unwritable_cache_error(error) from None
    return prefix / "bin"


def build_unwritable_cache_error(error: OSError) -> NightchartError:
    return NightchartError(
        f"Cannot write {error.filename or get_cache_directory()}: {error.strerror}. "
        "Set XDG_CACHE_HOME to a writable directory."
    )


async def _download_packages(
    specs: Sequence[str], prefix: Path, progress: ProgressCallback, description: str, remedy: str
) -> None:
    import rattler

    stage, cache_directory = f"Installing {description}", get_cache_directory().absolute() / "conda"
    try:
        progress(stage, 0, 2)
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=cache_directory / "repodata"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        progress(stage, 1, 2)
        await rattler.install(
            records, prefix, cache_dir=cache_directory / "packages", show_progress=False
        )
        progress(stage, 2, 2)
    except Exception as error:  # rattler's errors share no base class
        raise NightchartError(
            f"Cannot install {description} from conda-forge: {str(error).strip()}\n{remedy}"
        ) from None
