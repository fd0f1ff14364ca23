"""Alembic runs this file, on the connection that `Database` has locked."""

from alembic import context

from epicrisis.audit.tables import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
