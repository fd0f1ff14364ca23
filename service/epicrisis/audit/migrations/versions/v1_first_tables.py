"""The first tables."""

from alembic import op
from sqlalchemy import BigInteger, Column, Integer, LargeBinary, Text, text

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "audit_records",
        Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("writer", Text, nullable=False),
        Column("position", BigInteger, nullable=False),
        Column("follows", BigInteger),
        *(Column(name, Text, nullable=False) for name in ("time", "digest", "hash")),
        Column("id", Text, unique=True),
        *(Column(name, Text) for name in ("caller", "reference", "pack", "fingerprint", "manifest")),
        Column("research", Integer),
        *(Column(name, Text) for name in ("release", "pruned_before", "inputs")),
        Column("decision", LargeBinary),
    )
    markers = text("pruned_before IS NOT NULL")
    op.create_index("audit_markers", "audit_records", ["pruned_before"], sqlite_where=markers, postgresql_where=markers)
    op.create_table(
        "audit_files", Column("digest", Text, primary_key=True), Column("content", LargeBinary, nullable=False)
    )
    op.create_table("audit_probes", Column("filler", LargeBinary))
    if op.get_bind().dialect.name == "postgresql":
        # Writers commit out of the order of `number`. This lock lets a reader wait for those under way.
        op.execute(
            "CREATE OR REPLACE FUNCTION audit_appending() RETURNS trigger LANGUAGE plpgsql AS "
            "'BEGIN PERFORM pg_advisory_xact_lock_shared(TG_RELID::bigint); RETURN NULL; END'"
        )
        op.execute("CREATE TRIGGER appending BEFORE INSERT ON audit_records EXECUTE FUNCTION audit_appending()")
