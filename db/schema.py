"""Migrate schema `nightchart`, and reject a database at any other revision."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

from config.settings import Settings
from db.connection import Cursor, Database, connect_database, fetch_one
from nightchart.errors import NightchartError

# The latest migration's revision, from its file name. Importing Alembic would slow every command.
REVISION = max(
    migration_file.name[1:5]
    for migration_file in (files("migrations") / "versions").iterdir()
    if migration_file.name[0] == "r"
)


@contextmanager
def open_database(settings: Settings) -> Iterator[Database]:
    """Connect to nightchart's own database, whose schema must be current."""
    with connect_database(settings) as database:
        if (revision := _read_revision(database)) != REVISION:
            raise NightchartError(
                f"Schema nightchart is {f'at revision {revision}' if revision else 'missing'}, and "
                f"this nightchart needs revision {REVISION}. Run `nightchart migrate`."
            )
        yield database


@contextmanager
def open_transaction(
    settings: Settings, timeout_seconds: float = 30, read_only: bool = False
) -> Iterator[Cursor]:
    """Connect to nightchart's own database and yield the cursor of a single transaction."""
    with (
        open_database(settings) as database,
        database.transaction(timeout_seconds, read_only) as cursor,
    ):
        yield cursor


def migrate(settings: Settings) -> None:
    """Create or upgrade the schema, in one transaction."""
    # Imported here because they take longer to load than most commands take to run.
    from alembic import command
    from alembic.config import Config
    from sqlalchemy import StaticPool, create_engine
    from sqlalchemy.exc import DBAPIError

    with connect_database(settings) as database:
        _read_revision(database)
        encoding = database.connection.get_parameter_status("server_encoding")
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise NightchartError(
                f"A database in {encoding} cannot store every quote. Point NIGHTCHART_DATABASE_URL "
                "at one in UTF8, and NIGHTCHART_SOURCE_URL at this one."
            )
        engine = create_engine(
            "postgresql+psycopg2://", creator=lambda: database.connection, poolclass=StaticPool
        )
        with engine.connect() as connection, database.transaction(timeout_seconds=3600) as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext('nightchart migrate'))")
            cursor.execute("SET LOCAL lock_timeout = '30s'")
            # IF NOT EXISTS would require the CREATE privilege even if the schema exists.
            if not fetch_one(cursor, "SELECT to_regnamespace('nightchart') AS oid").oid:
                cursor.execute("CREATE SCHEMA nightchart")
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
            try:
                command.upgrade(config, "head")
            except DBAPIError as error:
                raise error.orig or error from None


def _read_revision(database: Database) -> str | None:
    with database.transaction(read_only=True) as cursor:
        if not fetch_one(cursor, "SELECT to_regclass('nightchart.alembic_version') AS oid").oid:
            return None
        revision: str = fetch_one(cursor, "SELECT version_num FROM nightchart.alembic_version")[0]
    if revision > REVISION:
        raise NightchartError(
            f"Schema nightchart is at revision {revision}, newer than this nightchart's "
            f"{REVISION}. Upgrade nightchart on this machine."
        )
    return revision
