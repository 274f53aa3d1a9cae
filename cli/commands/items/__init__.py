"""The `items` commands."""
