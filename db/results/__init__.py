"""Commit, query and purge scoring results."""
