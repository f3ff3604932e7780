import asyncio
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa
from pydantic import SecretStr

from brokenly.model.jobs import JobStatus
from brokenly.model.links import LinkKind
from brokenly.model.verdict import AlertState, Status
from brokenly.rules.verdicts.reasons import REASONS
from brokenly.service.actions import subscribers
from brokenly.service.actions.sites import add_site
from brokenly.service.notifications import alerts, digests, outbox
from brokenly.store.notifications.outbox import backlog
from brokenly.store.scanning.standing import show_on_links
from brokenly.store.tables.columns import url_hash
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.links import Link, Placement
from brokenly.store.tables.mail import Message, Recipient
from brokenly.store.tables.sites import Page
from brokenly.store.tables.targets import Change, Target
from tests.support.internet import SITE
from tests.support.mailbox import Mailbox


def ago(**span):
    return datetime.now(UTC) - timedelta(**span)


class Blog:
    """A site with one recipient, whose rows a test writes itself."""

    def __init__(self, db, settings, account):
        self.db, self.settings = db, settings
        self.site, _ = add_site(db, account.id, SITE)
        self.owner = self.recipient("ann@example.com")

    def add(self, row):
        with self.db.write() as session:
            session.add(row)
        return row

    def set(self, table, **values):
        with self.db.write() as session:
            session.connection().execute(sa.update(table).values(values))

    def recipient(self, address):
        """One who was there before anything broke."""
        added = subscribers.add_recipient(self.db, self.site, address)
        self.set(Recipient, news_from=ago(days=7))
        return added

    def post(self, name, views=0, title=None):
        url = f"{SITE}/{name}/"
        return self.add(
            Page(site_id=self.site.id, url=url, url_hash=url_hash(url), title=title or name, views=views)
        )

    def link(self, name, reason="not_found", on=None, days=0, change=None, text="Buy", **values):
        url, posts = f"https://shop.example/{name}?ref=campfire", on or [self.post(f"about-{name}")]
        status = REASONS[reason].status
        row = {
            "kind": LinkKind.AFFILIATE,
            "status": status,
            "conclusive_status": status if status.is_conclusive else None,
            "conclusive_since": ago(days=days, minutes=1),
            "failing_since": ago(days=days) if status.is_problem else None,
            "reason": reason,
            "product": name,
            "undisclosed_posts": int("missing_sponsored" in values.get("warnings", "")),
            "message": f"Because of {reason}.",
            "shop": "shop.example",
            "posts": len(posts),
            "views": sum(post.views for post in posts),
        }
        row |= values
        verdict = {name: row.pop(name) for name in list(row) if name in Target.model_fields}
        target = self.add(Target(site_id=self.site.id, key_hash=url_hash(url), **verdict))
        link = self.add(
            Link(site_id=self.site.id, target_id=target.id, url=url, url_hash=url_hash(url), **row)
        )
        with self.db.write() as session:
            show_on_links(session, [target.id])
        for post in posts:
            self.add(
                Placement(
                    link_id=link.id,
                    page_id=post.id,
                    anchor_text=text,
                    disclosed="missing_sponsored" not in link.warnings,
                )
            )
        if change:
            self.change(link, change)
        return link

    def change(self, link, kind, **values):
        row = {
            "job_id": 0,
            "to_status": Status.BROKEN,
            "reason": "not_found",
            "alert_state": AlertState.READY,
        }
        return self.add(Change(site_id=self.site.id, target_id=link.target_id, kind=kind, **row | values))

    def job(self, status=JobStatus.COMPLETED, **values):
        ended = None if status.is_active else ago()
        ids = {"account_id": self.site.account_id, "site_id": self.site.id}
        return self.add(Job(**ids, url=SITE, status=status, finished_at=ended, **values))

    def use_server(self, url):
        self.settings = self.settings.model_copy(update={"smtp_url": url and SecretStr(url)})

    def preview(self):
        return digests.preview(self.db, self.settings, self.site)

    def tick(self):
        """What the scheduler does every few seconds."""
        alerts.queue_alerts(self.db, self.settings)
        digests.queue_due_digests(self.db, self.settings)
        asyncio.run(outbox.deliver(self.db, self.settings))

    def digest_falls_due(self):
        self.set(Recipient, next_digest_at=ago(minutes=1))

    def retry(self):
        self.set(Message, due_at=ago(seconds=1))
        self.tick()

    @property
    def backlog(self):
        return backlog(self.db, self.site.account_id)


@pytest.fixture
def closed_mailbox(monkeypatch):
    mailbox = Mailbox()
    monkeypatch.setenv("BROKENLY_SMTP_URL", mailbox.url)
    monkeypatch.setenv("BROKENLY_MAIL_FROM", "Link Watch <watch@example.com>")
    monkeypatch.setenv("BROKENLY_BASE_URL", "https://links-and-a-rather-long-name.campfire.example")
    yield mailbox
    mailbox.close()


@pytest.fixture
def mailbox(closed_mailbox):
    return closed_mailbox.open()


@pytest.fixture
def blog(closed_mailbox, db, settings, account):
    return Blog(db, settings, account)
