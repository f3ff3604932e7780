"""Give links targets and places, and note what each recipient has heard.

Each link gets a target of its own, under the link's id. The site's next job merges those that are one.
"""

import secrets
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_TIME = sa.DateTime(timezone=True)
# From link to target, each with whether it may be null.
_MOVED: dict[str, tuple[Any, bool]] = {
    "due_since": (_TIME, True),
    "job_id": (sa.Integer(), True),
    "charge_id": (sa.Integer(), True),
    "checked_job_id": (sa.Integer(), True),
    "clicked_at": (_TIME, True),
    "status": (sa.String(32), False),
    "reason": (sa.String(), False),
    "http_status": (sa.Integer(), True),
    "checked_at": (_TIME, True),
    "conclusive_status": (sa.String(32), True),
    "conclusive_since": (_TIME, True),
    "conclusive_at": (_TIME, True),
    "reached_destination": (sa.Boolean(), False),
    "ignored": (sa.Boolean(), False),
    "snoozed_until": (_TIME, True),
    "trace_warnings": (sa.String(), False),
    "final_url": (sa.String(), True),
    "landing_key": (sa.String(), True),
    "message": (sa.String(), False),
    "notes": (sa.JSON(), False),
    "hops": (sa.JSON(), False),
}
_ALSO_KEPT = ("status", "conclusive_since", "ignored", "snoozed_until")


def upgrade() -> None:
    _create_targets()
    _point_links_at_targets()
    _move_history()
    _add_places()
    _note_what_was_told()
    op.drop_column("job", "links_newly_failing")


def _reference(table: str, column: str, parent: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        [column], [f"{parent}.id"], name=f"fk_{table}_{column}", ondelete="CASCADE"
    )


def _create_targets() -> None:
    op.create_table(
        "target",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("site_id", sa.Integer(), nullable=False),
        sa.Column("key_hash", _BIG, nullable=False),
        sa.Column("retired_at", _TIME),
        sa.Column("failing_since", _TIME),
        sa.Column("broke_in_job", sa.Integer(), nullable=False),
        sa.Column("worked_in_job", sa.Integer(), nullable=False),
        sa.Column("product", sa.String(), nullable=False),
        *(sa.Column(name, kind, nullable=nullable) for name, (kind, nullable) in _MOVED.items()),
        _reference("target", "site_id", "site"),
        sa.PrimaryKeyConstraint("id", name="pk_target"),
        sa.UniqueConstraint("site_id", "key_hash", name="uq_target_site_id_key_hash"),
        sqlite_autoincrement=True,
    )
    moved = ", ".join(_MOVED)
    its_breaks = "FROM change WHERE change.link_id = link.id AND change.kind = 'broke'"
    op.execute(f"""
        INSERT INTO target (
            id, site_id, key_hash, retired_at, failing_since, broke_in_job, worked_in_job, product, {moved}
        )
        SELECT id, site_id, url_hash,
            CASE WHEN posts = 0 THEN coalesce(checked_at, first_seen_at) END,
            CASE WHEN conclusive_status != 'healthy'
                THEN coalesce((SELECT max(at) {its_breaks}), conclusive_since) END,
            coalesce((SELECT max(change.job_id) {its_breaks}), 0), 0, '', {moved}
        FROM link
    """)
    if op.get_bind().dialect.name == "postgresql":
        op.execute("SELECT setval(pg_get_serial_sequence('target', 'id'), max(id)) FROM target")
    op.create_index("target_queue", "target", ["site_id", "charge_id", "due_since"])
    op.create_index("target_checked", "target", ["site_id", "checked_at"])
    op.create_index(
        "target_search", "target", ["site_id", "product", "final_url"], postgresql_where=sa.text("false")
    )
    op.create_table(
        "replacement",
        sa.Column("id", _BIG, nullable=False),
        sa.Column("site_id", sa.Integer(), nullable=False, index=True),
        sa.Column("target_id", sa.Integer(), nullable=False, index=True),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("successor_id", sa.Integer(), index=True),
        _reference("replacement", "site_id", "site"),
        _reference("replacement", "target_id", "target"),
        _reference("replacement", "successor_id", "target"),
        sa.PrimaryKeyConstraint("id", name="pk_replacement"),
    )


def _point_links_at_targets() -> None:
    """In place: to rebuild the table, as Alembic would on SQLite, would delete its placements."""
    for index in ("link_queue", "link_counts", "link_shops", "link_search"):
        op.drop_index(index, "link")
    for name in sorted(_MOVED.keys() - _ALSO_KEPT):
        op.drop_column("link", name)
    op.execute(
        "ALTER TABLE link ADD COLUMN target_id INTEGER CONSTRAINT fk_link_target_id REFERENCES target (id)"
    )
    for name in ("read_by", "searchable", "anchor_texts"):
        op.add_column("link", sa.Column(name, sa.String(), nullable=False, server_default=""))
    for name in ("everywhere", "on_own_site"):
        op.add_column("link", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("""
        UPDATE link SET target_id = id, searchable = lower(url || ' ' || coalesce(destination, '')),
            anchor_texts = coalesce(
                (SELECT lower(max(anchor_text)) FROM placement WHERE link_id = link.id), '')
    """)
    for name, columns in {
        "link_of_target": "target_id site_id kind posts views checkable",
        "link_counts": "site_id kind status posts conclusive_since ignored snoozed_until",
        "link_everywhere": "site_id everywhere",
    }.items():
        op.create_index(name, "link", columns.split())
    for name, columns in {
        "link_shops": "site_id kind shop network status posts views programme",
        "link_addresses": "site_id kind url id posts",
    }.items():
        op.create_index(name, "link", columns.split(), postgresql_where=sa.text("false"))
    ranked: list[str | sa.TextClause] = [
        "site_id",
        "kind",
        "tier",
        sa.text("views DESC"),
        sa.text("posts DESC"),
        "id",
    ]
    rest = "status network warnings ignored snoozed_until shop conclusive_since target_id"
    rest += " searchable anchor_texts"
    op.create_index("link_search", "link", [*ranked, *rest.split()], postgresql_where=sa.text("false"))


def _move_history() -> None:
    op.drop_index("ix_change_telling_site_id", "change")
    op.alter_column("change", "telling", new_column_name="alert_state")
    op.create_index("ix_change_alert_state_site_id", "change", ["alert_state", "site_id"])
    for table in ("change", "link_check"):
        op.drop_index(f"ix_{table}_link_id", table)
        op.alter_column(table, "link_id", new_column_name="target_id")
        with op.batch_alter_table(table) as batch:
            batch.drop_constraint(f"fk_{table}_link_id", type_="foreignkey")
            batch.create_foreign_key(
                f"fk_{table}_target_id", "target", ["target_id"], ["id"], ondelete="CASCADE"
            )
        op.create_index(f"ix_{table}_target_id", table, ["target_id"])


def _add_places() -> None:
    op.add_column("placement", sa.Column("place", sa.String(32), nullable=False, server_default="post"))
    for name in ("in_widget", "quoted"):
        op.add_column("placement", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.drop_index("ix_placement_link_id_page_id", "placement")
    columns = ["link_id", "page_id", "place", "disclosed"]
    op.create_index("ix_placement_link_id_page_id_place_disclosed", "placement", columns)


def _note_what_was_told() -> None:
    op.create_table(
        "told",
        sa.Column("recipient_id", sa.Integer(), nullable=False),
        sa.Column("target_id", sa.Integer(), nullable=False, index=True),
        _reference("told", "recipient_id", "recipient"),
        _reference("told", "target_id", "target"),
        sa.PrimaryKeyConstraint("recipient_id", "target_id", name="pk_told"),
    )
    op.execute("""
        INSERT INTO told (recipient_id, target_id)
        SELECT DISTINCT recipient.id, target.id FROM target
        JOIN change ON change.target_id = target.id AND change.at = target.failing_since
        JOIN recipient ON recipient.site_id = target.site_id
        WHERE recipient.alerts AND change.kind = 'broke' AND change.alert_state = 'done'
    """)
    op.add_column("alert_settings", sa.Column("news_from", _TIME))
    op.add_column("recipient", sa.Column("view_token", sa.String(), nullable=False, server_default=""))
    long_ago = "2000-01-01 00:00:00.000000"
    op.add_column("recipient", sa.Column("news_from", _TIME, nullable=False, server_default=long_ago))
    op.execute("UPDATE recipient SET news_from = last_digest_at WHERE last_digest_at IS NOT NULL")
    connection = op.get_bind()
    for recipient_id in connection.scalars(sa.text("SELECT id FROM recipient")).all():
        values = {"id": recipient_id, "token": secrets.token_urlsafe(24)}
        connection.execute(sa.text("UPDATE recipient SET view_token = :token WHERE id = :id"), values)
    op.create_index("ix_recipient_view_token", "recipient", ["view_token"], unique=True)
