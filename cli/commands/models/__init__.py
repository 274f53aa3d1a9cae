"""The `models` commands."""
