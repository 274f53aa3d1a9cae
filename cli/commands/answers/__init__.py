"""The `answers` commands."""
