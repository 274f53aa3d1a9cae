"""The `nightchart` command."""
