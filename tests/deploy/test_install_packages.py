import os

import pytest

from deploy.install_packages import read_pip_settings, translate_pip_settings


def test_uv_follows_the_index_configuration_of_pip(tmp_path, monkeypatch):
    (tmp_path / "pip.conf").write_text(
        "[global]\nindex-url = https://global.example/simple\nfind-links = /unused\n"
        "[install]\nindex-url = https://user:a=b@mirror.example/simple\n"
        "extra-index-url =\n  https://first.example\n  https://second.example\n"
        "[download]\nindex-url = https://download.example/simple\n"
    )
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.setenv("PIP_FIND_LINKS", "/wheels /more-wheels")

    variables = translate_pip_settings(read_pip_settings())

    assert variables["UV_DEFAULT_INDEX"] == "https://user:a=b@mirror.example/simple"
    assert variables["UV_EXTRA_INDEX_URL"] == "https://first.example https://second.example"
    assert variables["UV_FIND_LINKS"] == "/wheels,/more-wheels"


@pytest.mark.parametrize("name", ["no-index", "proxy", "client-cert", "require-hashes"])
def test_a_setting_that_uv_would_ignore_leaves_the_installation_to_pip(name):
    assert translate_pip_settings({"index-url": "https://mirror.example", name: "1"}) is None
