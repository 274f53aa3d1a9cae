"""The `users` commands, which manage worklist users."""

from typing import Annotated

import typer

from cli.commands.options import DEFAULT_WORKLIST_PORT
from cli.console import print_message, print_results
from config.settings import load_settings
from db import restore
from db.connection import Cursor
from db.registry import get_os_account
from db.schema import open_transaction
from db.worklist import access_log, scope, users
from db.worklist.administration import create_sign_in_link, normalize_name, require_user
from db.worklist.users import User
from nightchart.errors import NightchartError

UsernameArgument = Annotated[
    str, typer.Argument(help="User name. It must match the identity provider's, if one is used.")
]


def add_user(
    name: UsernameArgument,
    department: Annotated[
        list[str] | None,
        typer.Option(metavar="D", help="Grant access to this department's reports. Repeatable."),
    ] = None,
    physician: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Grant access to the reports with this `physician`."),
    ] = None,
    sees_all: Annotated[bool, typer.Option("--all", help="Grant access to all reports.")] = False,
) -> None:
    if sees_all and (department or physician is not None):
        raise NightchartError("--all cannot be combined with --department or --physician.")
    name, departments = normalize_name(name), sorted(set(map(normalize_name, department or [])))
    physician = None if physician is None else normalize_name(physician)
    with open_transaction(load_settings()) as cursor:
        _handle_restore(cursor)
        action_text = "Replaced the scope of" if users.find_user(cursor, name) else "Added"
        users.upsert_user(cursor, name, departments, physician, sees_all)
        scope_description = _describe_scope(require_user(cursor, name))
        access_log.record_access(
            cursor, get_os_account(), "user_added", detail=f"{name}: {scope_description}"
        )
        known_departments = scope.read_departments(cursor)
    print_message(f"{action_text} {name}, who sees {scope_description}.")
    if unknown_departments := [
        department_name
        for department_name in departments
        if department_name not in known_departments
    ]:
        print_message(
            f"No report has the department {', '.join(unknown_departments)} yet. Matching is exact "
            "and case-sensitive. Known departments: "
            f"{', '.join(known_departments[:50]) or 'none'}.",
            style="yellow",
        )


def list_users() -> None:
    with open_transaction(load_settings(), read_only=True) as cursor:
        all_users = users.read_users(cursor)
    print_results(
        (
            {field: value for field, value in vars(user).items() if field != "id"}
            for user in all_users
        ),
        lambda row: {**row, "departments": ", ".join(row["departments"])},
    )
    if not all_users:
        print_message("There are no users. Add one with `nightchart users add`.")


def confirm_users(
    names: Annotated[list[str], typer.Argument(help="The users who should still have access.")],
) -> None:
    with open_transaction(load_settings()) as cursor:
        _handle_restore(cursor)
        confirmed_users = [require_user(cursor, name) for name in names]
        for user in confirmed_users:
            users.confirm_user(cursor, user)
            detail = f"{user.name}: {_describe_scope(user)}"
            access_log.record_access(cursor, get_os_account(), "user_confirmed", detail=detail)
    for user in confirmed_users:
        print_message(f"Confirmed {user.name}, who sees {_describe_scope(user)}.")


def remove_user(name: UsernameArgument) -> None:
    with open_transaction(load_settings()) as cursor:
        user = require_user(cursor, name)
        users.delete_user(cursor, user)
        access_log.record_access(cursor, get_os_account(), "user_removed", detail=user.name)
    print_message(f"Removed {user.name}.")


def print_sign_in_link(
    name: UsernameArgument,
    port: Annotated[
        int,
        typer.Option(min=1, max=65535, help="Port of `serve`. Ignored if worklist.url is set."),
    ] = DEFAULT_WORKLIST_PORT,
) -> None:
    settings = load_settings()
    print(create_sign_in_link(settings, name, port))
    print_message(f"It works once, within {settings.worklist.link_minutes:g} minutes.")


def _handle_restore(cursor: Cursor) -> None:
    if restore.handle_restore(cursor):
        print_message(restore.RESTORE_MESSAGE, style="yellow")


def _describe_scope(user: User) -> str:
    parts = [f"department {department}" for department in user.departments]
    parts += [f"physician {user.physician}"] if user.physician else []
    if parts:
        return f"the reports of {' and '.join(parts)}"
    return "every report" if user.sees_all else "nothing without --department, --physician or --all"
