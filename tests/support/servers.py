"""Start a private Postgres and Redis for tests."""

from db.local.stack import LocalStack
from tests.support.deployment import execute_sql


def start_stack(home):
    stack = LocalStack(home)
    stack.start_servers()
    # Durability matters only after a power failure, and each DROP DATABASE forces a checkpoint.
    execute_sql(stack.database_url, "ALTER SYSTEM SET fsync = off")
    execute_sql(stack.database_url, "SELECT pg_reload_conf()")
    return stack
