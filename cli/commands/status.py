"""The `status` command."""

from cli.commands.options import JsonOption
from cli.console import print_json
from cli.status import print_status
from config.settings import load_settings
from db.schema import open_transaction
from db.status import read_status


def show_system_status(as_json: JsonOption = False) -> None:
    with open_transaction(load_settings(), read_only=True) as cursor:
        status = read_status(cursor)
    if as_json:
        print_json(status)
    else:
        print_status(status)
