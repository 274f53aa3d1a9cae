"""Test fetching with a tiny local encoder, so that no large asset is downloaded again."""

import hashlib
import json
import shutil
import string
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from nightchart import assets
from nightchart.assets import conversion
from nightchart.assets.paths import PARSER_ASSET, WORDNET_ASSET, get_encoder_asset_name
from nightchart.errors import NightchartError
from nightchart.items.encoder import SentenceEncoder
from nightchart.items.model import ItemModel, default_model_file, load_built_in_model_file
from nightchart.items.training_data import load_training_statements
from nightchart.storage import get_cache_directory

pytestmark = pytest.mark.slow

TINY_ENCODER_SCRIPT = """
import json, sys, torch
from transformers import BertConfig, BertModel, BertTokenizerFast
from pathlib import Path

vocabulary, directory = [token for token in json.load(sys.stdin) if token.strip()], sys.argv[1]
sizes = {"hidden_size": 48, "intermediate_size": 48, "num_hidden_layers": 2}
torch.manual_seed(0)
BertModel(BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(directory)
Path(directory, "vocab.txt").write_text("\\n".join(vocabulary), encoding="utf-8")
BertTokenizerFast.from_pretrained(directory).save_pretrained(directory)
"""


@pytest.fixture(scope="module")
def converter_command():
    return conversion.install_converter()


@pytest.fixture
def assets_directory(item_model, converter_command, tmp_path, monkeypatch):
    """An assets directory with the language data but no encoder, and a cache with the converter."""
    (tmp_path / "cache/nightchart").mkdir(parents=True)
    (tmp_path / "cache/nightchart/programs").symlink_to(get_cache_directory() / "programs")
    assets_directory = tmp_path / "assets"
    assets_directory.mkdir()
    for asset in (PARSER_ASSET, WORDNET_ASSET):
        (assets_directory / asset).symlink_to(assets.get_assets_directory() / asset)
    monkeypatch.setenv("NIGHTCHART_ASSETS", str(assets_directory))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return assets_directory


@pytest.fixture
def tiny_encoder(converter_command, tmp_path):
    words = {
        word for statement in load_training_statements() for word in statement.text.lower().split()
    } | set(string.printable)
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words)]
    command = [*converter_command, "-c", TINY_ENCODER_SCRIPT, tmp_path / "tiny"]
    subprocess.run(command, input=json.dumps(vocabulary), text=True, check=True)
    return str(tmp_path / "tiny")


@pytest.fixture
def _limit_training_statements(monkeypatch):
    """Train on at most 20 statements of each label, since the whole bank takes a minute."""
    statements_by_label = defaultdict(list)
    for statement in load_training_statements():
        statements_by_label[statement.label].append(statement)
    sample = [statement for group in statements_by_label.values() for statement in group[:20]]
    monkeypatch.setattr("nightchart.items.training.load_training_statements", lambda: sample)


def test_missing_asset_error_names_the_fetch_command(assets_directory):
    with pytest.raises(NightchartError, match="`nightchart assets fetch`"):
        ItemModel(default_model_file())


def test_damaged_asset_error_names_the_fetch_command(tmp_path):
    with pytest.raises(NightchartError, match=r"damaged.*`nightchart assets fetch`"):
        SentenceEncoder(tmp_path)


def test_fetch_does_nothing_when_all_assets_exist(item_model):
    stages = []
    assets.fetch(progress=lambda *step: stages.append(step))
    assert stages == []


def test_fetch_to_unwritable_directory_raises(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(NightchartError, match="Cannot install assets"):
        assets.fetch(tmp_path / "file")


def test_a_failed_conversion_leaves_no_asset(assets_directory, tmp_path):
    (empty_directory := tmp_path / "empty").mkdir()
    with pytest.raises(NightchartError, match="must be a sentence-transformers model"):
        assets.fetch(encoder=str(empty_directory))
    assert not (assets_directory / get_encoder_asset_name(str(empty_directory))).exists()


@pytest.mark.usefixtures("_limit_training_statements")
def test_custom_encoder_is_fetched_once_trained_and_relocatable(
    assets_directory, tiny_encoder, run_items_cli, monkeypatch
):
    (assets_directory / ".scratch/asset").mkdir(parents=True)  # Simulate a killed fetch.
    completed_counts = []
    with ThreadPoolExecutor() as executor:
        futures = [
            executor.submit(
                assets.fetch,
                None,
                lambda _, completed_count, __: completed_counts.append(completed_count),
                tiny_encoder,
            )
            for _ in range(2)
        ]
    assert [future.result() for future in futures] == [None, None]
    assert completed_counts == [0, 1]

    Path("form.csv").write_text("text\nOften talks excessively\n말이 많다\n", encoding="utf-8")
    english_row, korean_row = run_items_cli("items", "map", "form.csv", "--encoder", tiny_encoder)
    assert (korean_row["state"], korean_row["reason"]) == ("needs_review", "other_language")
    assert run_items_cli("items", "compare", "form.csv", "--encoder", tiny_encoder) == []
    file = load_built_in_model_file(tiny_encoder)
    assert english_row["model_version"] == file.version != default_model_file().version

    # The encoder is located by digest after its source is deleted and the assets are moved.
    run_items_cli("assets", "fetch", "--to", assets_directory, "--encoder", tiny_encoder)
    shutil.rmtree(tiny_encoder)
    monkeypatch.setenv(
        "NIGHTCHART_ASSETS", str(assets_directory.rename(assets_directory.with_name("carried")))
    )
    assert ItemModel(file).score(["Often talks excessively"])[0].semantic == english_row["semantic"]


def test_extracted_wordnet_matches_the_archive_digest(item_model):
    files = sorted((assets.get_assets_directory() / WORDNET_ASSET).glob("corpora/*/*"))
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    assert digest == "d5b9ab8237942530f240852fbd92688c744821e9834dd99012c1e250d251b5e5"


def test_converter_is_not_installed_when_the_assets_exist(item_model, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    monkeypatch.setenv("NIGHTCHART_ASSETS", str(assets.get_assets_directory()))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assets.fetch()
    assert not (tmp_path / "cache").exists()
