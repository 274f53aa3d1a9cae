"""The `local up` and `local down` commands, which control a private Postgres and Redis."""

import shlex

from cli.console import print_message, show_progress
from config.settings import load_settings
from db.local.stack import LocalStack


def start_local_stack() -> None:
    stack = LocalStack(load_settings().home)
    with show_progress() as progress:
        stack.start_servers(progress)
    print_message(f"Postgres and Redis are running. Their data is in {stack.home}.")
    print(f"export NIGHTCHART_DATABASE_URL={shlex.quote(stack.database_url)}")
    print(f"export NIGHTCHART_BROKER_URL={shlex.quote(stack.broker_url)}")


def stop_local_stack() -> None:
    stack = LocalStack(load_settings().home)
    stack.stop_servers()
    print_message(f"No servers are running in {stack.home}.")
