"""Tests of model storage and promotion."""

import socket
import tracemalloc
from dataclasses import replace

import numpy as np

from db import registry
from db.schema import open_transaction


def test_storing_activates_nothing_and_promotions_keep_their_history(
    deployment, report_model, other_report_model
):
    first_version, second_version = report_model.version, other_report_model.version
    with open_transaction(deployment.settings) as cursor:
        registry.store_model(cursor, other_report_model)
        assert registry.get_active_version(cursor, "reports") == first_version
        assert [
            model.version for model in registry.list_stored_models(cursor) if not model.promoted_at
        ] == [second_version]
        registry.promote_model(cursor, second_version, reason="It's better")
    deployment.run_command("models", "promote", first_version)

    history = deployment.execute_sql("SELECT * FROM nightchart.promotions ORDER BY id")
    assert [(row.version, row.reason) for row in history] == [
        (first_version, None),
        (second_version, "It's better"),
        (first_version, None),
    ]
    assert {row.login for row in history} == {"nightchart"}
    assert all(row.account.endswith(f"@{socket.gethostname()}") for row in history)


def test_a_models_settings_are_read_without_its_weights(deployment, report_model):
    weights = {"weights": np.random.default_rng(0).random(2**20)}
    large_model = replace(report_model, arrays=weights)
    with open_transaction(deployment.settings) as cursor:
        version = registry.store_model(cursor, large_model)
        tracemalloc.start()
        try:
            settings = registry.load_model_settings(cursor, version)
            _, peak_bytes = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        assert settings == registry.load_model_file(cursor, version).settings
    assert peak_bytes < weights["weights"].nbytes / 4
