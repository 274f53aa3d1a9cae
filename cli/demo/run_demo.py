"""Run the demo: a night without a model, training, a night with labels, and the results."""

import shlex
import shutil
import sys
import sysconfig
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from cli.console import print_message, show_progress
from cli.demo.output import (
    print_sample_answers,
    print_sample_facts,
    print_sample_items,
    print_sample_reports,
)
from cli.demo.seed import generate_emr_histories, seed_archive, seed_recent_records
from cli.demo.stack import DemoStack
from cli.run import EXIT_DONE, run_night
from config.settings import Settings
from config.worklist import WorklistSettings
from db import registry
from db.schema import migrate, open_transaction
from db.synthetic_emr import insert_emr_rows
from db.worklist import users
from db.worklist.administration import create_sign_in_link
from nightchart import assets
from nightchart.errors import NightchartError
from nightchart.synthetic.reports import DEMO_ITEMS
from nightchart.synthetic.visits import generate_histories
from tasks.discover import DiscoveryRequest
from web.review import write_review

# Training and its card are imported on use, so that their libraries do not delay the first night.
if TYPE_CHECKING:
    from nightchart.reports.training import TrainingResult

TRAINING_PATIENT_COUNT = 200
_TRAINING_TIME = datetime(2026, 1, 1, tzinfo=UTC)  # Fixed, since reports state their dates.
EXPIRY_MINUTES = 24 * 60  # Of the sign-in link, and of an idle session.


def run_demo(output_directory: Path, port: int | None = None) -> None:
    """Run the demo in `output_directory`.

    If `port` is set, then serve the worklist on it, reusing a demo that has recently finished.
    """
    stack = DemoStack(output_directory)
    with stack.run_servers(reuse_data=port is not None) as settings:
        migrate(settings)
        if not stack.is_finished:
            _run_steps(settings, output_directory)
            stack.mark_finished()
        if port:
            serve_demo(settings, port)
    if not port:
        command = _format_command("demo", "--serve", "--out", str(output_directory))
        print_message(f"To open the physician's worklist: {command}", "bold")


def _run_steps(settings: Settings, output_directory: Path) -> None:
    print_message("1. Filling an EMR with synthetic reports and answers", style="bold")
    histories = generate_emr_histories()
    seed_recent_records(settings, histories)

    print_message("2. Running a first night, with no model: facts and flags", style="bold")
    _run_demo_night(settings, worker_count=1)
    print_sample_facts(settings)

    print_message(
        f"3. Training on the reports of {TRAINING_PATIENT_COUNT:,} other synthetic patients", "bold"
    )
    _train_and_promote_model(settings, output_directory)

    print_message("4. Labelling the first reports and an archive, on two workers", style="bold")
    seed_archive(settings, histories)
    _run_demo_night(settings, worker_count=2)
    print_sample_reports(settings)
    print_sample_answers(settings)
    for language in ("en", "ko"):
        write_review(settings, output_directory / f"review-{language}.html", language, is_demo=True)

    if assets.is_installed():
        print_message("5. Mapping questionnaire items", style="bold")
        with open_transaction(settings) as cursor:
            insert_emr_rows(cursor, "questionnaire_items", "instrument item_id text", DEMO_ITEMS)
        _run_demo_night(settings, worker_count=1)
        print_sample_items(settings)
    else:
        print_message(
            "To see questionnaire items mapped to DSM-5 too, run this 1.8 GB download and then "
            f"the demo again: {_format_command('assets', 'fetch')}"
        )

    print_message("All of this is synthetic, and says nothing about accuracy on real reports.")
    print_message(f"The model card is {output_directory / 'demo.model.html'}.")
    print_message(
        f"The morning page is {output_directory / 'review-en.html'} (in Korean, review-ko.html)."
    )


def _train_and_promote_model(settings: Settings, output_directory: Path) -> None:
    from cli.pages.card import write_card

    training_result = train_demo_model()
    training_result.file.save(output_directory / "demo.model")
    write_card(output_directory / "demo.model.html", training_result)
    with open_transaction(settings) as cursor:
        registry.promote_model(
            cursor, registry.store_model(cursor, training_result.file, is_demo=True)
        )


def train_demo_model() -> TrainingResult:
    from nightchart.reports.training import train

    rows = [
        {name: str(value) for name, value in asdict(report).items()}
        for visits in generate_histories(TRAINING_PATIENT_COUNT, seed=1, now=_TRAINING_TIME)
        for report, _ in visits
    ]
    with show_progress() as progress:
        return train(rows, "lr", trials=1, demo=True, progress=progress)


def _run_demo_night(settings: Settings, worker_count: int) -> None:
    if run_night(settings, DiscoveryRequest(), worker_count) != EXIT_DONE:
        raise NightchartError(
            "The demo's night did not finish. Fix the error above and run the demo again."
        )


def serve_demo(settings: Settings, port: int) -> None:
    # Deferred: only --serve needs Flask and the HTTP server.
    from web.worklist.server import create_worklist_server, run_until_stopped

    worklist_settings = WorklistSettings(idle_minutes=EXPIRY_MINUTES, link_minutes=EXPIRY_MINUTES)
    settings = settings.model_copy(update={"worklist": worklist_settings})
    with open_transaction(settings) as cursor:
        users.upsert_user(cursor, "demo", [], None, sees_all=True)
    server = create_worklist_server(settings, "127.0.0.1", port, is_demo=True)
    print_message("Serving the worklist until Ctrl-C. This link signs you in, once:", style="bold")
    print(create_sign_in_link(settings, "demo", port), flush=True)
    run_until_stopped(server)


def _format_command(*arguments: str) -> str:
    """Return a shell command that runs this installation of nightchart with `arguments`."""
    script = Path(sysconfig.get_path("scripts"), "nightchart")
    if shutil.which("nightchart") == str(script):
        return shlex.join(["nightchart", *arguments])
    if script.is_relative_to(Path.cwd()) and script.parent != Path.cwd():
        return shlex.join([str(script.relative_to(Path.cwd())), *arguments])
    return shlex.join([str(script) if script.exists() else sys.argv[0], *arguments])
