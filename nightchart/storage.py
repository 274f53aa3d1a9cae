"""Locate the cache and settings, and write files that contain patient data safely."""

import errno
import os
import secrets
import stat
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from nightchart.errors import NightchartError


def get_cache_directory() -> Path:
    """Return the cache directory, which holds only files that can be downloaded again."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nightchart"


def get_settings_path() -> Path:
    return Path(os.environ.get("NIGHTCHART_CONFIG") or "nightchart.toml")


def check_destination(
    output_path: Path, *input_paths: Path | None, allow_model_overwrite: bool = False
) -> None:
    """Raise if `output_path` is not writable or would overwrite an input or a model.

    Commands call this before doing any work.
    """
    with _translate_write_errors(output_path):
        if output_path.is_dir():
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        if not _is_stream(output_path):
            with _open_temporary_file(Path(os.path.realpath(output_path))):
                pass
        elif not os.access(output_path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        if not output_path.is_file():
            return
        for input_path in filter(None, (*input_paths, get_settings_path())):
            if os.access(input_path, os.F_OK) and output_path.samefile(input_path):
                raise NightchartError(
                    f"Writing {output_path} would replace {input_path}, which is an input. "
                    "Specify a different --out."
                )
        if not allow_model_overwrite and _is_model_file(output_path):
            raise NightchartError(
                f"Writing {output_path} would replace a model. Specify a different --out."
            )


@contextmanager
def open_private_file(path: Path) -> Iterator[IO[bytes]]:
    """Open `path` for an atomic write with mode 0600.

    A symbolic link is followed. A device or a pipe is written to directly.
    """
    with _translate_write_errors(path):
        if _is_stream(path):
            with path.open("ab") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        with _open_temporary_file(target) as (file, temporary_path):
            yield file
            file.flush()
            os.fsync(file.fileno())
            if not temporary_path.exists():
                # Python passes AT_SYMLINK_FOLLOW only when given a directory descriptor.
                os.link(f"/proc/self/fd/{file.fileno()}", temporary_path, src_dir_fd=file.fileno())
            temporary_path.replace(target)


@contextmanager
def _open_temporary_file(target: Path) -> Iterator[tuple[IO[bytes], Path]]:
    """Yield an unnamed file, which even SIGKILL cannot leave behind, and a path to link it to."""
    temporary_path = target.with_name(f".nightchart-{secrets.token_hex(8)}")
    try:
        try:
            descriptor = os.open(target.parent, os.O_WRONLY | os.O_TMPFILE, 0o600)
        except OSError:  # Network file systems do not support O_TMPFILE.
            descriptor = os.open(temporary_path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(descriptor, "wb") as file:
            yield file, temporary_path
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def _is_stream(path: Path) -> bool:
    try:
        is_regular = stat.S_ISREG(path.stat().st_mode)
    except FileNotFoundError:
        return False
    # These paths may resolve to a regular file that the shell has opened for appending.
    return not is_regular or str(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))


def _is_model_file(path: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return "manifest.json" in archive.namelist()
    return False


@contextmanager
def _translate_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NightchartError(
            f"Cannot write {path}: {error.strerror}. Specify a file in a writable directory."
        ) from None
