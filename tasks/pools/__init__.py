"""The registry of record types. Each pool's module, named after it, defines `RECORD_TYPE`."""

from importlib import import_module

from config.settings import POOL_NAMES
from db.record_type import RecordType
from nightchart.errors import NightchartError

RECORD_TYPES: dict[str, RecordType] = {
    name: import_module(f"{__name__}.{name}").RECORD_TYPE for name in POOL_NAMES
}


def reject_derived_model(pool: str) -> None:
    """Raise NightchartError if the model of `pool` is derived and so cannot be promoted.

    A run detects changes by comparing the newly derived model with the active one, so promoting
    another model would hide a change.
    """
    if derivation := RECORD_TYPES[pool].derivation:
        raise NightchartError(
            f"The model for {pool} is derived by each run, so it cannot be promoted manually. "
            + derivation.change_instructions
        )
