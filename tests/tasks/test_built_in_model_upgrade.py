from pathlib import Path

from db import registry
from db.schema import open_transaction
from nightchart.items.model import default_model_file
from nightchart.modelfile import ModelFile
from tests.support.discovery import discover_reports

LINEAR_MODEL_PATH = Path(__file__).parents[1] / "nightchart/items/linear-model.zip"


def test_a_night_replaces_an_earlier_built_in_model_only_once(deployment):
    def promote_previous_model_and_discover(**request):
        with open_transaction(deployment.settings) as cursor:
            registry.promote_model(cursor, registry.store_model(cursor, previous_file))
        discover_reports(deployment, **request)
        with open_transaction(deployment.settings) as cursor:
            return registry.get_active_version(cursor, "items")

    previous_file = ModelFile.load(LINEAR_MODEL_PATH)
    deployment.insert_rows("questionnaire_items", "instrument item_id text", [("A", "1", "Hums")])
    assert promote_previous_model_and_discover(dry_run=True) == previous_file.version
    assert promote_previous_model_and_discover() == default_model_file().version
    assert promote_previous_model_and_discover() == previous_file.version
