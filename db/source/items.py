"""The source relation of the items pool."""

from config.mapping import ItemsMapping
from db.source.relation import Relation


class ItemsRelation(Relation[ItemsMapping]):
    """Questionnaire items, one per row. An item id is unique only within its instrument."""

    key_role = "item_id"
    instrument_role = "instrument"
    required_roles = ("instrument", "item_id", "text")
