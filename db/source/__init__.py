"""Read-only access to the EMR, with one relation for each pool."""
