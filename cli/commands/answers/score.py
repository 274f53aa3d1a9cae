"""The `answers score` command, which needs no server."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import batched, chain
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from cli.commands.options import (
    EncodingOption,
    InstrumentOption,
)
from cli.console import print_message, print_table, print_warnings
from nightchart.answers.key import Key
from nightchart.answers.keyfiles import find_key
from nightchart.answers.records import Response, ResponseResult, ScaleScore, SymptomCount
from nightchart.answers.responses import read_responses
from nightchart.answers.scoring import score_responses
from nightchart.printable import replace_unprintable

if TYPE_CHECKING:
    from rich.text import Text


MAX_TERMINAL_RESULTS = 200
_RECODE_REMEDY = "Give the form's codes under [options] in a key that extends this one."
REMEDIES = {
    "unknown_code": "An answer is none of the key's options. Correct it, or add it to a key's "
    "[options] or no_answer.",
    "shifted_codes": f"The form seems to be numbered differently from the key. {_RECODE_REMEDY}",
    "mixed_codes": "Some responses are numbered differently from the key, and these may be too. "
    "Score each numbering with a key of its own.",
    "conflicting_answers": "An item has two different answers. Keep one, or give each response "
    "its own id.",
    "merged_responses": "One response_id has two patients or informants. Give each its own.",
    "unknown_items": "No item id is the key's. Map them under [columns] in a key.",
    "wrong_form": "The item numbers are another form's. Use that form's key, or list extra items "
    "under ignored_items in a key.",
    "invalid_age": "The age is not one number of years, so no threshold was applied.",
    "no_answers": "Every item is blank.",
    "no_id": "The id is empty.",
    "no_key": "The instrument is another one.",
    "not_final": "The form was not completed.",
    "withdrawn": "It was entered in error.",
    "unreadable": "It is not valid FHIR. Export it again.",
}


def score_answers(
    file: Annotated[
        Path,
        typer.Argument(
            help="Wide or long CSV or xlsx; a REDCap export; or FHIR QuestionnaireResponses."
        ),
    ],
    key: Annotated[
        str, typer.Option("--key", metavar="KEY", help="A file, or a name such as asrs-v1.1.")
    ],
    instrument: InstrumentOption = None,
    encoding: EncodingOption = None,
) -> None:
    scoring_key = find_key(key)
    responses = read_responses(file, scoring_key, instrument, encoding)
    results = score_responses(scoring_key, responses)
    reason_counts: Counter[str | None] = Counter()
    encode_lines = msgspec.json.Encoder().encode_lines
    for batch in batched(results, MAX_TERMINAL_RESULTS, strict=False):
        if not sys.stdout.isatty():
            sys.stdout.buffer.write(encode_lines(batch))
        elif not reason_counts:
            _print_result_table(scoring_key, batch, len(responses))
        reason_counts.update(map(attrgetter("reason"), batch))
    sys.stdout.flush()
    print_warnings(_iter_warnings(scoring_key, responses, reason_counts))
    print_message(
        replace_unprintable(
            f"{scoring_key.name}, version {scoring_key.version}. {scoring_key.credit}".strip()
        )
    )


def _iter_warnings(
    key: Key, responses: Sequence[Response], reason_counts: Counter[str | None]
) -> Iterator[str]:
    if key.wording:
        yield "This key was drafted by a model. Its scores are only as good as its checking."
    item_names = set(chain.from_iterable({tuple(response.items) for response in responses}))
    present_items = set(map(key.find_item, item_names)) - {None}
    expected_items = key.short_form if present_items <= set(key.short_form) else key.items
    if (
        present_items
        and not reason_counts["wrong_form"]
        and (missing_items := [item for item in expected_items if item not in present_items])
    ):
        yield f"These items are not in the file, and count as blank: {', '.join(missing_items)}."
    for reason, count in reason_counts.most_common():
        if reason:
            yield f"{reason}: {count:,} of {len(responses):,}. {REMEDIES[reason]}"


def _print_result_table(key: Key, results: Sequence[ResponseResult], total_count: int) -> None:
    print_table(
        ["Response", "Scales", "Screens", "DSM-5 symptoms"], map(_format_table_row, results)
    )
    if omitted_count := total_count - len(results):
        print_message(f"There are {omitted_count:,} more. Redirect the output for all.")
    for screen in key.screens:
        print_message(replace_unprintable(f"Screen {screen} ({key.format_screen_rule(screen)})."))
    print_message("A screen is not a diagnosis. A range spans all the ways to fill the blanks.")


def _format_table_row(result: ResponseResult) -> list[Text]:
    from rich.text import Text  # Deferred to save startup time: only a terminal needs Rich.

    reason_text = result.reason and result.reason + (
        f" at item {result.item}" if result.item else ""
    )
    identity_lines = [
        result.id,
        result.informant,
        result.answered_at,
        "short form" * result.short_form,
    ]
    scales = [
        f"{name} {_format_score_range(scale)} {scale.band or ''}"
        for name, scale in result.scales.items()
    ]
    screens = [f"{name} {outcome}" for name, outcome in result.screens.items()]
    symptoms = []
    if symptom_counts := result.symptoms:
        domains = {
            "inattention": symptom_counts.inattention,
            "hyperactivity": symptom_counts.hyperactivity_impulsivity,
        }
        symptoms = [
            f"{name} {_format_score_range(count)} of {count.asked} {count.screen or ''}"
            for name, count in domains.items()
        ]
        symptoms.append(
            f"threshold {symptom_counts.threshold}" if symptom_counts.threshold else "age unknown"
        )
    return [
        Text("\n".join(replace_unprintable(line).strip() for line in lines if line))
        for lines in (identity_lines, [reason_text, *scales], screens, symptoms)
    ]


def _format_score_range(score: ScaleScore | SymptomCount) -> str:
    return f"{score.low:g}" if score.value is not None else f"{score.low:g}–{score.high:g}"
