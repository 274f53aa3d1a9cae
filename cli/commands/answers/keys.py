"""The `answers keys` command."""

from cli.console import print_message, print_results
from config.settings import load_settings
from db import answer_keys
from db.schema import open_transaction
from nightchart.answers.keyfiles import list_built_in_keys
from nightchart.printable import replace_unprintable
from tasks.refresh_answer_keys import describe_held_responses


def list_scoring_keys() -> None:
    with open_transaction(load_settings(), read_only=True) as cursor:
        approvals, waiting_counts = (
            answer_keys.load_current_approvals(cursor),
            answer_keys.count_awaiting_approval(cursor),
        )
        held_messages = describe_held_responses(cursor)
    field_names = ("instrument", "key", "key_version", "approved_by", "approved_at", "applies_from")
    print_results(
        {name: getattr(approval, name) for name in field_names}
        for schedule in approvals.values()
        for approval in schedule
    )
    for instrument, reason, count in waiting_counts:
        cause = "has no approved key" if reason == "no_key" else "was reworded since its approval"
        print_message(
            replace_unprintable(f"{instrument} {cause}. Responses not scored: {count:,}."),
            style="yellow",
        )
    for message in held_messages:
        print_message(replace_unprintable(message), style="yellow")
    print_message(f"The built-in keys are {', '.join(list_built_in_keys())}.")
