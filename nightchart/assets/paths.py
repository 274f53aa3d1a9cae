"""Paths of the assets. Each asset is a directory that is created atomically, so is complete."""

import hashlib
import os
import re
from pathlib import Path

from nightchart.errors import NightchartError
from nightchart.storage import get_cache_directory

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
PARSER_ASSET = "en_core_web_sm-3.8.0"
WORDNET_ASSET = "wordnet-3.0"
ENCODERS_DIRECTORY = "encoders"
# Files in the default encoder's asset. They only reduce load time, so they are optional.
QUANTIZED_GRAPH_FILE = "int8.onnx"
QUANTIZED_WEIGHTS_FILE = "int8-weights"
OFFLINE_HINT = (
    "Check the connection and try again. For an offline machine, run `nightchart assets fetch "
    "--to DIR` on a connected one, copy DIR across and set NIGHTCHART_ASSETS to it."
)


def get_assets_directory() -> Path:
    """Return the directory set in `NIGHTCHART_ASSETS`, or the default in the cache directory."""
    return Path(
        os.environ.get("NIGHTCHART_ASSETS") or get_cache_directory() / "assets"
    ).expanduser()


def get_encoder_asset_name(encoder: str) -> str:
    """Return the asset name for `encoder`, a Hugging Face model name or a local directory.

    Modifying a file in a local directory changes the asset name.
    """
    source = Path(encoder)
    if not source.is_dir():
        return f"{ENCODERS_DIRECTORY}/{re.sub(r'[^A-Za-z0-9_.-]|^[.]', '--', encoder)}"
    modification_times = sorted(
        (str(path), path.stat().st_mtime_ns) for path in source.resolve().rglob("*.*")
    )
    digest = hashlib.sha256(repr(modification_times).encode()).hexdigest()
    return f"{ENCODERS_DIRECTORY}/folder-{digest[:16]}"


def is_quantized(encoder: str) -> bool:
    """Return True only for the default encoder, whose 8-bit accuracy has been measured."""
    return encoder == DEFAULT_ENCODER


def is_installed() -> bool:
    """Return whether every asset of the default encoder is in the assets directory."""
    names = (get_encoder_asset_name(DEFAULT_ENCODER), PARSER_ASSET, WORDNET_ASSET)
    return all((get_assets_directory() / name).is_dir() for name in names)


def locate_asset(asset: str) -> Path:
    if not (path := get_assets_directory() / asset).is_dir():
        raise build_missing_asset_error(f"The asset {asset}")
    return path


def locate_encoder(name: str, digest: str) -> Path:
    """Return the directory of the encoder with `digest`, whichever name it was fetched under."""
    for digest_path in get_assets_directory().glob(f"{ENCODERS_DIRECTORY}/*/digest"):
        if digest_path.read_text() == digest:
            return digest_path.parent
    raise build_missing_asset_error(
        f"The encoder {name} with digest {digest[:12]}",
        "" if name == DEFAULT_ENCODER else f" --encoder {name}",
    )


def build_missing_asset_error(description: str, option: str = "") -> NightchartError:
    return NightchartError(
        f"{description} is not in {get_assets_directory()}. Run `nightchart assets fetch{option}`, "
        "or set NIGHTCHART_ASSETS to a directory that this command has populated."
    )


def build_damaged_asset_error(path: Path) -> NightchartError:
    return NightchartError(
        f"The asset {path} is damaged or unreadable. Delete it and run `nightchart assets fetch`."
    )
