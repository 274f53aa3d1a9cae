"""The table of commands, with their help text in the order of `nightchart --help`.

A command's module is imported only when that command is invoked. Each module can therefore import
its libraries at the top, without slowing other commands or loading them into a worker's parent.
"""

from importlib import import_module
from typing import Any, override

import typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_command


class LazyCommand(TyperCommand):
    """A command that can be listed in a group's help without importing its implementation.

    `target` is "module:function", relative to this package. The function's parameters define the
    command's arguments and options.
    """

    def __init__(self, name: str, target: str, help_text: str) -> None:
        super().__init__(name, help=help_text)
        self._target = target

    @override
    def make_context(self, *args: Any, **kwargs: Any) -> Any:
        """Import the function, and parse the command line with a command built from it."""
        module_name, _, function_name = self._target.partition(":")
        function = getattr(import_module(f"{__name__}.{module_name}"), function_name)
        app = typer.Typer(add_completion=False)
        app.command(self.name, help=self.help)(function)
        return get_command(app).make_context(*args, **kwargs)


def _build_group(name: str, help_text: str, *commands: LazyCommand) -> TyperGroup:
    return TyperGroup(name=name, help=help_text, commands=commands, no_args_is_help=True)


COMMANDS = (
    LazyCommand(
        "demo",
        "demo:start_demo",
        "Run a whole night on synthetic records, in a Postgres and Redis of its own.",
    ),
    LazyCommand(
        "train", "train:train_model", "Train a report model, and write its model card beside it."
    ),
    LazyCommand(
        "score",
        "score:score_reports",
        "Read the facts and flags of a file or directory of reports. With a model, also label "
        "them.",
    ),
    LazyCommand(
        "check",
        "check:check_deployment",
        "Test the connections, grants, source, models and workers. Exits 1 if a night would fail.",
    ),
    LazyCommand("migrate", "migrate:migrate_schema", "Create or upgrade schema nightchart."),
    LazyCommand(
        "run",
        "run:start_run",
        "Run one night. Exits 0 when done, 1 on failure, 3 when done with quarantined records.",
    ),
    LazyCommand(
        "worker", "worker:start_worker", "Score batches, as a Celery worker, until stopped."
    ),
    LazyCommand(
        "scheduler",
        "scheduler:start_scheduler",
        "Start a run every night, and dispatch its batches, until stopped.",
    ),
    LazyCommand(
        "status",
        "status:show_system_status",
        "Show recent runs, the backlog, outcomes by reason, live workers and active models.",
    ),
    LazyCommand(
        "metrics",
        "metrics:export_metrics",
        "Print the Prometheus metrics, or serve them over HTTP.",
    ),
    LazyCommand(
        "retry", "retry:retry_records", "Queue quarantined records and skipped documents again."
    ),
    LazyCommand(
        "purge", "purge:purge_results", "Delete one patient's results and evidence, or old history."
    ),
    LazyCommand(
        "review",
        "review:write_review_page",
        "Write a night's or a patient's reports as a self-contained, owner-only HTML page.",
    ),
    LazyCommand(
        "serve",
        "serve:serve_worklist",
        "Serve the worklist, where physicians read their reports and give verdicts.",
    ),
    LazyCommand(
        "export",
        "export:export_results",
        "Export the current results as JSON Lines, CSV, OMOP NOTE_NLP or FHIR resources.",
    ),
    LazyCommand(
        "evaluate",
        "evaluate:evaluate_results",
        "Evaluate results, as they were first served, against the diagnoses that are known now.",
    ),
    _build_group(
        "users",
        "Manage worklist users and their scopes.",
        LazyCommand(
            "add",
            "users:add_user",
            "Add a user, or replace an existing user's scope. A user with no scope sees no "
            "reports.",
        ),
        LazyCommand(
            "list",
            "users:list_users",
            "List each user's scope and the time at which they last viewed the worklist.",
        ),
        LazyCommand(
            "confirm",
            "users:confirm_users",
            "Admit users again after the database was restored from a backup.",
        ),
        LazyCommand(
            "remove",
            "users:remove_user",
            "Delete a user and end all their sessions. Their verdicts are retained.",
        ),
        LazyCommand(
            "link",
            "users:print_sign_in_link",
            "Print a short-lived, single-use sign-in link for a user.",
        ),
    ),
    _build_group(
        "models",
        "Compare, activate, list and remove models.",
        LazyCommand(
            "compare",
            "models.compare:compare_models",
            "Score the source's reports with a candidate, in shadow mode, and show what would "
            "change.",
        ),
        LazyCommand(
            "promote",
            "models.promote:promote_model",
            "Activate a model for new and changed records, and those read without one. "
            "`run --rescore` redoes the rest.\n\n"
            "Exits 1 if it is no better than a guess, or was found clearly worse. A rollback "
            "always works.",
        ),
        LazyCommand(
            "list",
            "models.registry:list_models",
            "List the stored models, newest first, with their metrics and promotions.",
        ),
        LazyCommand(
            "remove",
            "models.registry:remove_model",
            "Delete a stored model that no current result needs. Its promotions stay on record.",
        ),
    ),
    _build_group(
        "items",
        "Check questionnaire items against DSM-5.",
        LazyCommand("map", "items.map:map_items", "Map each item to its DSM-5 domain and symptom."),
        LazyCommand(
            "compare",
            "items.compare:compare_items",
            "Score every pair of items on the lexical, syntactic and semantic layers.",
        ),
        LazyCommand(
            "audit",
            "items.audit:audit_items",
            "Write a page on each questionnaire: what it covers, misses and repeats.",
        ),
        LazyCommand(
            "evaluate",
            "items.evaluate:evaluate_items",
            "Measure the default classifier and the paper's three on labelled items.",
        ),
    ),
    _build_group(
        "answers",
        "Score the answers to questionnaires.",
        LazyCommand(
            "score",
            "answers.score:score_answers",
            "Compute the scales, screens and DSM-5 symptoms of each response.",
        ),
        LazyCommand(
            "draft",
            "answers.draft:draft_scoring_key",
            "Draft a key from a form's wording and options, for a person to check.",
        ),
        LazyCommand(
            "approve",
            "answers.approve:approve_scoring_key",
            "Approve a scoring key for an instrument. The next run scores that instrument's "
            "responses.",
        ),
        LazyCommand(
            "keys",
            "answers.keys:list_scoring_keys",
            "List the approved keys, and the instruments whose responses wait for one.",
        ),
    ),
    _build_group(
        "assets",
        "The language data and encoder that items need.",
        LazyCommand(
            "fetch",
            "assets:fetch_assets",
            "Download the assets that item models need, once. Workers never download.",
        ),
    ),
    _build_group(
        "local",
        "Start or stop a private Postgres and Redis.",
        LazyCommand(
            "up",
            "local:start_local_stack",
            "Start the servers, installing them on first use, and print their URLs for a shell.",
        ),
        LazyCommand("down", "local:stop_local_stack", "Stop the servers. Their data is preserved."),
    ),
)
