"""Derive the answers model from the approved keys, the forms' item texts and their coding."""

from collections import defaultdict
from datetime import UTC, date, datetime

from msgspec.structs import replace
from psycopg2.sql import SQL

from config.settings import Settings
from db import answer_keys, registry
from db.answer_keys import KeyApproval
from db.connection import Cursor
from db.queue import discovery, run_fingerprint
from db.record_type import RefreshResult
from db.schema import open_transaction
from db.source.reader import open_source
from nightchart.answers.key import Key
from nightchart.answers.key_set import ApprovedKey, build_key_set_file, load_approved_keys
from nightchart.answers.keyfiles import dump_key, load_key
from nightchart.answers.normalization import normalize_text
from nightchart.errors import NightchartError
from tasks.key_periods import build_key_periods
from tasks.pools import RECORD_TYPES

ItemTextsByInstrument = dict[str, dict[str, str | None]]
"""Item texts by normalized instrument name and item id."""


def approve_key(
    settings: Settings, key: Key, instrument: str, approver: str, applies_from: date | None = None
) -> KeyApproval:
    """Approve `key` for `instrument`, recording a digest of the form's current item texts."""
    if applies_from:
        with open_source(settings, RECORD_TYPES["answers"]) as source:
            if source.relation and "answered_at" not in source.relation.roles:
                raise NightchartError(
                    f"{source.relation.name} has no `answered_at`, so a key cannot apply from a "
                    "date. Map that column, or give the changed form another instrument name."
                )
    approval = KeyApproval(
        instrument=instrument,
        key=key.name,
        key_version=key.version,
        approved_by=approver,
        approved_at=datetime.now(UTC),
        wording=_compute_form_digest(key, _read_forms(settings), normalize_text(instrument)),
        content=dump_key(key).decode(),
        applies_from=applies_from,
    )
    with open_transaction(settings) as cursor:
        answer_keys.insert_approval(cursor, normalize_text(instrument), approval)
    return approval


def refresh_key_set(settings: Settings, cursor: Cursor) -> RefreshResult:
    """Rebuild the key set from the approvals, and promote it if it has changed.

    Results of a reworded form are frozen, because its earlier responses answer the approved text.
    """
    instrument_variants = defaultdict(list)
    for instrument in discovery.list_instruments(cursor, "answers"):
        instrument_variants[normalize_text(instrument)].append(instrument)
    approvals = answer_keys.load_current_approvals(cursor)
    reworded_instruments = _find_reworded_instruments(settings, approvals)
    active_version = registry.get_active_version(cursor, "answers")
    previous_entries = _load_active_entries(cursor)
    previous_fingerprint = run_fingerprint.get_latest_fingerprint(cursor, "answers")
    with open_source(settings, RECORD_TYPES["answers"]) as source:
        reusable_entries = previous_entries if previous_fingerprint == source.fingerprint else {}
        entries = {
            name: replace(
                build_key_periods(
                    cursor, source, schedule, instrument_variants[name], reusable_entries.get(name)
                ),
                is_reworded=name in reworded_instruments,
            )
            for name, schedule in approvals.items()
        }

    model_file = build_key_set_file(entries)
    if model_file.version != active_version:
        version = registry.store_model(cursor, model_file)
        registry.promote_model(cursor, version, reason="Made from the approved keys.")
    changed_instruments = [
        name for name, entry in entries.items() if entry != previous_entries.get(name)
    ]
    return RefreshResult(
        outdated_instruments=[
            instrument
            for name in changed_instruments
            if name not in reworded_instruments
            for instrument in instrument_variants[name]
        ],
        frozen_instruments=[
            instrument for name in reworded_instruments for instrument in instrument_variants[name]
        ],
        dated_instruments=[
            instrument
            for name, entry in entries.items()
            if (entry.starts_on or entry.later_periods) and not entry.is_reworded
            for instrument in instrument_variants[name]
        ],
    )


def get_key_warnings(settings: Settings, cursor: Cursor) -> list[str]:
    if not (approvals := answer_keys.load_current_approvals(cursor)):
        return ["No key is approved, so no response is scored. Use `nightchart answers approve`."]
    return [
        f"{approvals[name][-1].instrument} was reworded, so its new responses are not scored. "
        "Check its key, and use `nightchart answers approve` again."
        for name in _find_reworded_instruments(settings, approvals)
    ] + describe_held_responses(cursor)


def describe_held_responses(cursor: Cursor) -> list[str]:
    """Return a message for each period whose responses the last run found to be recoded."""
    approvals = answer_keys.load_current_approvals(cursor)
    return [
        f"{approvals[name][-1].instrument} responses {description} seem to be numbered differently "
        "from the key, such as 1-5 for 0-4, and are held. Approve a key for their coding with "
        "`nightchart answers approve KEY --instrument NAME --from DATE`."
        for name, entry in _load_active_entries(cursor).items()
        for description in entry.describe_held_periods()
    ]


def _load_active_entries(cursor: Cursor) -> dict[str, ApprovedKey]:
    version = registry.get_active_version(cursor, "answers")
    return load_approved_keys(registry.load_model_file(cursor, version)) if version else {}


def _find_reworded_instruments(
    settings: Settings, approvals: dict[str, list[KeyApproval]]
) -> list[str]:
    approvals_with_digest = {
        name: schedule[-1] for name, schedule in approvals.items() if schedule[-1].wording
    }
    forms = _read_forms(settings) if approvals_with_digest else {}
    return [
        name
        for name, approval in approvals_with_digest.items()
        if _compute_form_digest(load_key(approval.content), forms, name)
        not in (None, approval.wording)
    ]


def _read_forms(settings: Settings) -> ItemTextsByInstrument:
    """Read the item texts from the source. The result is empty if it has no items table."""
    forms: ItemTextsByInstrument = defaultdict(dict)
    with open_source(settings, RECORD_TYPES["items"]) as source:
        if source.relation:
            for instrument, item_id, body in source.fetch_rows(
                source.relation.build_records_query("instrument, key, body")
                + SQL(" ORDER BY content_hash")
            ):
                text = source.try_extract_text(bytes(body or b""))
                form = forms[normalize_text(source.decode(instrument))]
                form[source.decode(item_id)] = text if isinstance(text, str) else None
    return forms


def _compute_form_digest(
    key: Key, forms: ItemTextsByInstrument, normalized_instrument: str
) -> str | None:
    form = forms.get(normalized_instrument)
    return key.compute_wording_digest(form) if form else None
