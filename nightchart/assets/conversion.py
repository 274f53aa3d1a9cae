"""Convert downloads to assets in subprocesses, which release their libraries and memory on exit."""

import hashlib
import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from nightchart.assets.conda import install_environment
from nightchart.assets.paths import OFFLINE_HINT
from nightchart.errors import NightchartError
from nightchart.progress import ProgressCallback, ignore_progress
from nightchart.storage import get_cache_directory

# PyPI's PyTorch for Linux brings 5.5 GB of CUDA. conda-forge's CPU build is a 230 MB download.
CONVERTER_PACKAGES = (
    "python 3.14.*",
    "python-gil",
    "pytorch >=2.10,<3 cpu_generic*",
    "sentence-transformers >=5.3,<7",
    "onnx",
)
_HASHED_FILE_NAMES = ("config.json", "modules.json", "sentence_bert_config.json", "tokenizer.json")
_MAX_PROBE_ERROR = 1e-3


def install_converter(progress: ProgressCallback = ignore_progress) -> list[str]:
    """Return the command of a Python interpreter that has sentence-transformers.

    Unless this interpreter has it, the first call installs a CPU-only environment in the cache.
    """
    if find_spec("sentence_transformers"):
        return [sys.executable, "-P"]
    bin_directory = install_environment(
        CONVERTER_PACKAGES,
        get_cache_directory(),
        progress,
        description="the encoder converter",
        remedy=OFFLINE_HINT,
    )
    return [str(bin_directory / "python"), "-I"]  # -I ignores PYTHONPATH and the user's packages.


def convert_encoder(encoder: str, source: Path, target: Path, progress: ProgressCallback) -> None:
    """Convert the files of `encoder` in `source` to an asset in `target`, and verify it."""
    import numpy as np

    from nightchart.items.encoder import SentenceEncoder

    stage, script = f"Converting {encoder}", Path(__file__).with_name("export_encoder.py")
    run_conversion(stage, [*install_converter(progress), script, source, target], progress)
    (target / "digest").write_text(_compute_digest(source))
    probes_path = target / "probes.json"
    probes = json.loads(probes_path.read_text())
    probes_path.unlink()
    actual = [embedding.sentence for embedding in SentenceEncoder(target).encode(list(probes))]
    if not np.allclose(actual, list(probes.values()), atol=_MAX_PROBE_ERROR):
        raise NightchartError(
            f"{stage} failed: its vectors differ from the original's by more than "
            f"{_MAX_PROBE_ERROR}. Choose another encoder."
        )


def run_conversion(stage: str, command: list[str | Path], progress: ProgressCallback) -> None:
    progress(stage, 0, 1)
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    if process.returncode:
        last_line = process.stderr.strip().rpartition("\n")[2]
        cause = last_line if process.returncode > 0 else "the process was killed"
        raise NightchartError(
            f"{stage} failed: {cause}. It requires 4 GB of memory and 2 GB of disk, and an encoder "
            "must be a sentence-transformers model."
        )
    progress(stage, 1, 1)


def _compute_digest(source: Path) -> str:
    """Hash the published files, since the converted ones vary with the converter's version."""
    weight_paths = [*source.rglob("*.safetensors")] or [*source.rglob("pytorch_model.bin")]
    config_paths = [path for name in _HASHED_FILE_NAMES for path in source.rglob(name)]
    digest = hashlib.sha256()
    for path in sorted([*weight_paths, *config_paths]):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
