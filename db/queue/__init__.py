"""The work queue in Postgres: the ledger, leases, runs and discovery."""
