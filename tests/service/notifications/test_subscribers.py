from zoneinfo import ZoneInfo

import pytest

from brokenly.model.errors import InvalidInput, NotFound
from brokenly.model.schedule import DigestFrequency
from brokenly.service.actions import subscribers
from brokenly.service.actions.sites import add_site
from brokenly.store.accounts.accounts import set_time_zone
from brokenly.store.notifications.subscribers import has_subscribers, list_recipients, subscription
from brokenly.store.tables.mail import Channel


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        (" Ann@Example.com ", "ann@example.com"),
        ("Ann Lee <ann@blog.test>", "ann@blog.test"),
        ("mailto:ann+links@example.com", "ann+links@example.com"),
        ("ann@bücher.de", "ann@xn--bcher-kva.de"),
    ],
)
def test_addresses_are_taken_as_people_paste_them(typed, address):
    assert subscribers.check_address(typed) == address


@pytest.mark.parametrize("typed", ["", "ann", "a@b.test, c@d.test", "a@b.test\r\nBcc: c@d.test", "a" * 9000])
def test_what_is_not_one_address_is_refused(typed):
    with pytest.raises(InvalidInput, match="not a mail address"):
        subscribers.check_address(typed)


@pytest.mark.both_databases
def test_adding_an_address_again_updates_it(blog, db, account):
    set_time_zone(db, account.id, "America/Denver")
    subscribers.add_recipient(db, blog.site, "ANN@example.com", digest=DigestFrequency.DAILY, alerts=False)
    [ann] = list_recipients(db, blog.site.id)
    assert (ann.id, ann.digest, ann.alerts) == (blog.owner.id, DigestFrequency.DAILY, False)
    assert ann.next_digest_at.astimezone(ZoneInfo("America/Denver")).hour == 8


def test_a_recipient_is_removed_only_through_its_own_site(blog, db, account):
    with pytest.raises(NotFound):
        subscribers.remove_recipient(db, add_site(db, account.id, "other.example")[0], blog.owner.id)
    assert has_subscribers(db, blog.site.id)
    subscribers.remove_recipient(db, blog.site, blog.owner.id)
    assert not has_subscribers(db, blog.site.id)
    with pytest.raises(NotFound):
        subscription(db, blog.owner.token)


@pytest.mark.parametrize("url", ["hooks.example/x", "ftp://hooks.example/", "https://a:b@hooks.example/"])
def test_a_webhook_must_be_a_plain_web_address(blog, db, url):
    with pytest.raises(InvalidInput, match="webhook_url"):
        subscribers.set_alert_settings(db, blog.settings, blog.site, False, False, {Channel.WEBHOOK: url})
