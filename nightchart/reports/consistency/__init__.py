"""Check a predicted label against the facts that the report states."""
