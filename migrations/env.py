"""Run by Alembic, inside the transaction that `db.schema.migrate` opens."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table_schema="nightchart"
)
context.run_migrations()
