import io
import json
import zipfile
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightchart import modelfile
from nightchart.errors import ModelError, NightchartError
from nightchart.modelfile import ModelFile, read_settings, upgrade_settings

MODEL = ModelFile("reports", {"labels": ["가", "b"]}, {"weights": np.arange(6.0)}, [{"text": "x"}])
CONTENT = MODEL.to_bytes()


def rewrite_member(member_name, transform):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(CONTENT)) as source_archive,
        zipfile.ZipFile(buffer, "w") as target_archive,
    ):
        for member in source_archive.namelist():
            target_archive.writestr(
                member,
                transform(source_archive.read(member))
                if member == member_name
                else source_archive.read(member),
            )
    return buffer.getvalue()


def serialize_array(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def test_saved_model_is_private_and_round_trips(tmp_path):
    MODEL.save(tmp_path / "model")
    loaded_model = ModelFile.load(tmp_path / "model")
    assert (loaded_model.version, loaded_model.settings, loaded_model.probes) == (
        MODEL.version,
        MODEL.settings,
        MODEL.probes,
    )
    assert (tmp_path / "model").stat().st_mode & 0o777 == 0o600


def test_version_depends_only_on_what_affects_scores():
    assert replace(MODEL, about={"summary": "new"}).version == MODEL.version
    changes = [{"settings": {}}, {"arrays": {"weights": np.ones(6)}}, {"demo": True}]
    assert MODEL.version not in {replace(MODEL, **change).version for change in changes}


@given(st.integers(0, len(CONTENT) - 1))
def test_truncated_file_is_rejected(length):
    with pytest.raises(ModelError, match="damaged"):
        ModelFile.from_bytes(CONTENT[:length])


def test_flipped_bit_is_rejected_or_harmless():
    for bit in range(8 * len(CONTENT)):
        content = bytearray(CONTENT)
        content[bit // 8] ^= 1 << bit % 8
        try:
            loaded_model = ModelFile.from_bytes(bytes(content))
        except ModelError:
            continue
        assert (loaded_model.version, loaded_model.probes) == (MODEL.version, MODEL.probes)


@pytest.mark.parametrize("array", [np.ones(6), np.array([{"a pickle": 1}])])
def test_replaced_weights_are_rejected(array):
    with pytest.raises(ModelError, match="damaged"):
        ModelFile.from_bytes(rewrite_member("weights.npy", lambda _: serialize_array(array)))


def test_a_later_format_asks_for_an_upgrade():
    future_content = rewrite_member(
        "manifest.json", lambda manifest: json.dumps(json.loads(manifest) | {"format": 99})
    )
    with pytest.raises(ModelError, match=r"format 99.*Upgrade"):
        ModelFile.from_bytes(future_content)


def test_upgrade_adds_missing_settings_and_keeps_stored_ones():
    settings = {"ranges": {"ID": {}}, "weighting": {"opening_length": 5}, "judge": {}}
    assert upgrade_settings("reports", settings) == {
        "reading": "paper",
        "ranges": {"ID": {}},
        "weighting": {"opening_length": 5, "bands": 0},
        "has_finding_features": False,
        "judge": {"min_finding_count": None, "min_familiar_word_ratio": 0},
    }
    assert settings == {"ranges": {"ID": {}}, "weighting": {"opening_length": 5}, "judge": {}}


def test_settings_read_from_a_corrupt_file_are_rejected_or_intact():
    model = replace(MODEL, kind="answers")
    intact_content = model.to_bytes()

    def load_settings(content):
        return read_settings(lambda size: content[:size], "The model")

    assert load_settings(intact_content) == model.settings
    for index in range(len(intact_content)):
        flipped_content = bytearray(intact_content)
        flipped_content[index] ^= 1
        for content in (intact_content[:index], flipped_content):
            with suppress(ModelError):
                assert load_settings(content) == model.settings


def test_oversized_model_is_rejected(monkeypatch):
    monkeypatch.setattr(modelfile, "MAX_MODEL_BYTES", 100)
    with pytest.raises(ModelError, match="over the limit"):
        ModelFile.from_bytes(CONTENT)


def test_error_names_the_missing_path(tmp_path):
    with pytest.raises(ModelError, match=r"Cannot read .*absent"):
        ModelFile.load(tmp_path / "absent")
    with pytest.raises(NightchartError, match=r"Cannot write .*absent"):
        MODEL.save(tmp_path / "absent" / "model")
