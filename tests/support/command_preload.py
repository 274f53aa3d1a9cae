"""Import this module in the fork server only. It does the start-up work that commands share."""

import gc
import os
from importlib import import_module

from nightchart.reports.extraction import extract_facts
from nightchart.synthetic.reports import generate_reports
from nightchart.text.context.cues import compile_all_patterns
from nightchart.text.pipeline import annotate_texts

# LightGBM, XGBoost, PyTorch and ONNX Runtime must stay out: a forked child would hang in them.
COMMAND_MODULES = """
    answers.keys check evaluate export metrics migrate models.compare models.promote
    models.registry purge retry review run status users worker
"""
DEFERRED_MODULES = """
    alembic.command celery.apps.worker celery.worker.consumer kombu.transport.redis
    nightchart.reports.model rich.table sqlalchemy.dialects.postgresql
"""

os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"
for module_name in COMMAND_MODULES.split():
    import_module(f"cli.commands.{module_name}")
for module_name in DEFERRED_MODULES.split():
    import_module(module_name)
extract_facts(annotate_texts([report.text for report in generate_reports(20, 0)]))
compile_all_patterns()
gc.freeze()
