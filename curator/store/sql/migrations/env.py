"""Alembic runs this with the connection that `versions.upgrade` gives it."""

from alembic import context

from curator.store.sql.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
