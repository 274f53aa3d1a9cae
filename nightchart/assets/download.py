"""Download and install assets. This is the only network access that item mapping requires.

The download and conversion libraries are imported on use, since most calls install nothing.
"""

import hashlib
import os
import shutil
import sys
import tarfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from nightchart.assets.conversion import convert_encoder, run_conversion
from nightchart.assets.paths import (
    DEFAULT_ENCODER,
    OFFLINE_HINT,
    PARSER_ASSET,
    QUANTIZED_GRAPH_FILE,
    WORDNET_ASSET,
    get_assets_directory,
    get_encoder_asset_name,
    is_quantized,
)
from nightchart.errors import NightchartError
from nightchart.progress import ProgressCallback, ignore_progress

_PARSER_PACKAGE = "noarch/spacy-model-en_core_web_sm-3.8.0-pyhd8ed1ab_0.conda"
_PARSER_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
# Only data files are extracted from this package, so its platform is irrelevant.
_NLTK_PACKAGE = "linux-64/nltk_data-2022.05.27-ha770c72_0.tar.bz2"
_NLTK_SHA256 = "d29646b53ef23631c7ce77058ef4523531b31b307e960c5225a4af2c0690ef3e"
_REVISIONS = {DEFAULT_ENCODER: "4328cf26390c98c5e3c738b4460a05b95f4911f5"}

AssetBuilder = Callable[[Path, Path, ProgressCallback], None]
"""Takes an empty temporary directory and an output path, and creates the asset at that path."""


def fetch(
    directory: Path | None = None,
    progress: ProgressCallback = ignore_progress,
    encoder: str = DEFAULT_ENCODER,
) -> None:
    """Download and prepare the assets missing from `directory`.

    The call is safe to interrupt and to run concurrently.
    """
    directory = directory or get_assets_directory()
    builders: dict[str, AssetBuilder] = {
        get_encoder_asset_name(encoder): partial(_build_encoder_asset, encoder),
        PARSER_ASSET: _build_parser_asset,
        WORDNET_ASSET: _build_wordnet_asset,
    }
    try:
        for asset, build in builders.items():
            if not (directory / asset).is_dir():
                installed_asset = get_assets_directory() / asset
                builder = (
                    partial(_copy_asset, installed_asset) if installed_asset.is_dir() else build
                )
                _install_asset(directory, directory / asset, builder, progress)
    except OSError as error:
        raise NightchartError(
            f"Cannot install assets in {directory}: {error.strerror}. Set NIGHTCHART_ASSETS to a "
            "writable directory with 2 GB free."
        ) from None
    if is_quantized(encoder):
        _add_quantized_graph(directory, directory / get_encoder_asset_name(encoder))


def _add_quantized_graph(directory: Path, asset_directory: Path) -> None:
    if (asset_directory / QUANTIZED_GRAPH_FILE).exists() or not os.access(asset_directory, os.W_OK):
        return
    from filelock import FileLock

    from nightchart.assets.quantize_encoder import save_quantized_encoder

    # Errors are ignored: if the disk is full, `SentenceEncoder` quantizes at load time, and it
    # also reports a damaged asset.
    with suppress(Exception), FileLock(directory / ".lock"):
        save_quantized_encoder(asset_directory)


def _install_asset(
    directory: Path, target: Path, build: AssetBuilder, progress: ProgressCallback
) -> None:
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(directory / ".lock"):
        if target.is_dir():
            return
        temporary_directory = directory / ".scratch"
        shutil.rmtree(temporary_directory, ignore_errors=True)  # Left by a killed fetch.
        temporary_directory.mkdir()
        try:
            build(temporary_directory, temporary_directory / "asset", progress)
            (temporary_directory / "asset").rename(target)
        finally:
            shutil.rmtree(temporary_directory, ignore_errors=True)


def _copy_asset(
    installed_asset: Path,
    temporary_directory: Path,
    asset_directory: Path,
    progress: ProgressCallback,
) -> None:
    progress(f"Copying {installed_asset.name}", 0, 1)
    shutil.copytree(installed_asset, asset_directory)
    progress(f"Copying {installed_asset.name}", 1, 1)


def _build_parser_asset(
    temporary_directory: Path, asset_directory: Path, progress: ProgressCallback
) -> None:
    from rattler.package_streaming import extract

    package = _download_package(
        "the English parser", _PARSER_PACKAGE, _PARSER_SHA256, temporary_directory, progress
    )
    extract(package, temporary_directory / "package")
    (temporary_directory / "package/site-packages/en_core_web_sm" / PARSER_ASSET).rename(
        asset_directory
    )


def _build_wordnet_asset(
    temporary_directory: Path, asset_directory: Path, progress: ProgressCallback
) -> None:
    package = _download_package(
        "WordNet", _NLTK_PACKAGE, _NLTK_SHA256, temporary_directory, progress
    )
    size_megabytes = package.stat().st_size >> 20
    with package.open("rb") as file, tarfile.open(fileobj=file, mode="r:bz2") as archive:
        for member in archive:
            progress("Unpacking WordNet (MB)", file.tell() >> 20, size_megabytes)
            _, corpora, name = member.name.partition("corpora/")
            if name.startswith(("wordnet/", "stopwords/")) and (
                member_file := archive.extractfile(member)
            ):
                # Avoid `extract`: NLTK rejects files that keep the archive's owner.
                (target := asset_directory / corpora / name).parent.mkdir(
                    parents=True, exist_ok=True
                )
                target.write_bytes(member_file.read())
    command = [sys.executable, "-P", "-m", "nightchart.assets.index_wordnet"]
    run_conversion("Indexing WordNet", [*command, asset_directory], progress)


def _build_encoder_asset(
    encoder: str, temporary_directory: Path, asset_directory: Path, progress: ProgressCallback
) -> None:
    source = Path(encoder) if Path(encoder).is_dir() else download_snapshot(encoder, progress)
    convert_encoder(encoder, source, asset_directory, progress)


def _download_package(
    description: str,
    package: str,
    sha256: str,
    temporary_directory: Path,
    progress: ProgressCallback,
) -> Path:
    from http.client import HTTPException
    from urllib.request import urlopen

    from rattler import Channel

    path, digest = temporary_directory / Path(package).name, hashlib.sha256()
    with path.open("wb") as file:
        try:
            with urlopen(Channel("conda-forge").base_url + package, timeout=120) as response:
                size_bytes = response.length or 0
                while block := response.read(2**20):
                    file.write(block)
                    digest.update(block)
                    progress(f"Downloading {description} (MB)", file.tell() >> 20, size_bytes >> 20)
        except (OSError, HTTPException) as error:
            raise NightchartError(
                f"Cannot download {description}: {error}. {OFFLINE_HINT}"
            ) from None
    if digest.hexdigest() != sha256:
        raise NightchartError(
            f"The download of {description} has SHA-256 checksum {digest.hexdigest()}, expected "
            f"{sha256}. {OFFLINE_HINT}"
        )
    return path


def download_snapshot(encoder: str, progress: ProgressCallback = ignore_progress) -> Path:
    """Download the files of `encoder` to the Hugging Face cache, and return their directory."""
    from huggingface_hub import constants, snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    # Sites with a slow mirror set this to years, which overflows the client's socket timeout.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 3600)

    class DownloadProgressBar(tqdm):
        def display(self, *args: Any, **kwargs: Any) -> None:
            if self.unit == "B" and self.total:
                progress("Downloading the encoder (MB)", int(self.n) >> 20, int(self.total) >> 20)

    download = partial(
        snapshot_download, encoder, revision=_REVISIONS.get(encoder), tqdm_class=DownloadProgressBar
    )
    try:
        source = Path(str(download(allow_patterns=["*.json", "*.txt", "*.model", "*.safetensors"])))
        if not any(source.glob("*.safetensors")):  # Older models, such as the paper's.
            download(allow_patterns=["*pytorch_model.bin"])
    except Exception as error:  # The hub client propagates any exception of its HTTP library.
        raise NightchartError(
            f"Cannot download the encoder {encoder} ({type(error).__name__}). It must be a "
            f"directory, or the name of a model on the Hugging Face hub. {OFFLINE_HINT}"
        ) from None
    return source
