"""Alembic migrations of schema `nightchart`."""
