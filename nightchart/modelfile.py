"""The model file: a zip of one JSON manifest and NumPy arrays, with no pickle."""

import hashlib
import io
import json
import struct
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nightchart.errors import ModelError
from nightchart.storage import open_private_file

# For report models, format 2 adds the clinical feature mode, and format 3 findings as features.
SUPPORTED_FORMATS = (1, 2, 3)
# Hex encoding doubles the size, and a Postgres statement is limited to 1 GB.
MAX_MODEL_BYTES = 400 * 2**20

# The fields of a zip member's local header: CRC-32, compressed size, name length and extra length.
_ZIP_MEMBER_HEADER = struct.Struct("<14xII4xHH")


@dataclass(frozen=True)
class ModelFile:
    """A stored model of any kind.

    `settings` and `arrays` hold everything that affects a score, and `probes` holds synthetic
    inputs with their expected scores. `about` is descriptive metadata: its `summary` is the model's
    line in `models list`.
    """

    kind: str  # The name of the pool that the model scores.
    settings: dict[str, Any]
    arrays: dict[str, NDArray[Any]]
    probes: list[dict[str, Any]] = field(default_factory=list)
    about: dict[str, Any] = field(default_factory=dict)
    demo: bool = False
    format: int = 1

    @cached_property
    def version(self) -> str:
        """A digest of everything that affects a score."""
        identity = [self.format, self.kind, self.demo, self.settings]
        digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode())
        for name, array in sorted(self.arrays.items()):
            digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
            digest.update(array.tobytes())
        return digest.hexdigest()[:16]

    def to_bytes(self) -> bytes:
        manifest = {name: value for name, value in vars(self).items() if name != "arrays"}
        manifest["version"] = self.version
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            # `read_settings` relies on the manifest being the first member.
            archive.writestr("manifest.json", json.dumps(manifest, ensure_ascii=False))
            for name, array in self.arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, array, allow_pickle=False)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes, display_name: str = "The model") -> Self:
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if sum(member.file_size for member in archive.filelist) > MAX_MODEL_BYTES:
                    raise _build_size_error(display_name)
                manifest = json.loads(archive.read("manifest.json"))
                if (format_version := manifest["format"]) not in SUPPORTED_FORMATS:
                    raise ModelError(
                        f"{display_name} has format {format_version}, and this nightchart reads up "
                        f"to format {SUPPORTED_FORMATS[-1]}. Upgrade nightchart."
                    )
                arrays = {
                    member.removesuffix(".npy"): np.load(archive.open(member), allow_pickle=False)
                    for member in archive.namelist()
                    if member.endswith(".npy")
                }
            version = manifest.pop("version")
            model = cls(arrays=arrays, **manifest)
        except _CORRUPTION_ERRORS:
            raise _build_corruption_error(display_name) from None
        if model.version != version:
            raise _build_corruption_error(display_name)
        return model

    def save(self, path: Path) -> None:
        with open_private_file(path) as file:
            file.write(self.to_bytes())

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            if path.stat().st_size > MAX_MODEL_BYTES:
                raise _build_size_error(str(path))
            return cls.from_bytes(path.read_bytes(), str(path))
        except OSError as error:
            raise ModelError(
                f"Cannot read {path}: {error.strerror}. Specify a model file that "
                "`nightchart train` wrote."
            ) from None


def upgrade_settings(kind: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Return `settings` with every key that earlier releases did not store for this `kind`.

    Each added value reproduces the scores of the release that wrote the file. `settings` is not
    modified, since the model's version is a digest of the stored keys.
    """
    match kind:
        case "reports":
            weighting = {"opening_length": 30, "bands": 0} | settings["weighting"]
            judge = {"min_finding_count": None, "min_familiar_word_ratio": 0} | settings["judge"]
            defaults = {"reading": "paper", "ranges": {}, "has_finding_features": False}
            return defaults | settings | {"weighting": weighting, "judge": judge}
        case "items":
            defaults = {"quantised": False, "criteria": [], "uses_jamo": False}
            return defaults | {"symptom_review_below": 0} | settings
        case _:
            return settings


def read_settings(read_prefix: Callable[[int], bytes], display_name: str) -> dict[str, Any]:
    """Return the upgraded `settings` of a serialized model, without reading its arrays.

    `read_prefix(size)` returns the first `size` bytes of the output of `ModelFile.to_bytes`.
    """
    try:
        header = read_prefix(_ZIP_MEMBER_HEADER.size)
        checksum, compressed_size, name_length, extra_length = _ZIP_MEMBER_HEADER.unpack(header)
        start = len(header) + name_length + extra_length
        content = zlib.decompress(read_prefix(start + compressed_size)[start:], -zlib.MAX_WBITS)
        if zlib.crc32(content) != checksum:
            raise _build_corruption_error(display_name)
        manifest = json.loads(content)
        return upgrade_settings(manifest["kind"], manifest["settings"])
    except _CORRUPTION_ERRORS:
        raise _build_corruption_error(display_name) from None


# The exceptions that parsing raises on truncated, corrupt or unrelated bytes.
_CORRUPTION_ERRORS = (
    struct.error,
    zipfile.BadZipFile,
    zlib.error,
    AttributeError,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


def _build_corruption_error(display_name: str) -> ModelError:
    return ModelError(
        f"{display_name} is damaged or is not a nightchart model. Copy the file again, or train a "
        "new model."
    )


def _build_size_error(display_name: str) -> ModelError:
    return ModelError(
        f"{display_name} is over the limit of {MAX_MODEL_BYTES >> 20} MB for a model. Train on "
        "fewer reports."
    )
