"""Checks a database's schema version, and brings it up to date."""

from pathlib import Path

from sqlalchemy import Connection, column, select, table

from curator.store.errors import StoreError
from curator.store.sql.schema import REVISION, VERSION_TABLE


def is_current(connection: Connection, shown: str, create: bool) -> bool:
    """False if it needs `upgrade`. Raises if it cannot be used at all."""
    found = None
    if connection.dialect.has_table(connection, VERSION_TABLE):
        found = connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE)))
    if found is None and not create:
        raise StoreError(f"{shown} holds no Curator store. Make one with `curator ingest`.")
    # Revisions are zero-padded numbers.
    if found is not None and (len(found) != len(REVISION) or found > REVISION):
        raise StoreError(
            f"{shown} was written by a newer Curator: its schema is {found}, and this version "
            f"reads up to {REVISION}. Upgrade Curator to open it."
        )
    return bool(found == REVISION)


def upgrade(connection: Connection) -> None:
    """Run the missing migrations in the caller's transaction."""
    # Importing Alembic nearly doubles start-up, so only a store that needs it pays.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    folder = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    command.upgrade(config, REVISION)
