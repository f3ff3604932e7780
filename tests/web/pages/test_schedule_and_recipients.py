from brokenly.model.schedule import Interval
from brokenly.service.actions.sites import set_schedule
from brokenly.service.actions.subscribers import add_recipient
from brokenly.store.notifications.subscribers import list_recipients
from brokenly.store.sites import get_site


async def test_pausing_and_resuming_keep_the_interval_that_was_chosen(db, account, owner, blog, base):
    async def after(path, button, **chosen):
        await owner.press(path, button, **chosen)
        site = get_site(db, account.id, blog.site.id)
        return site.interval, site.paused

    set_schedule(db, blog.site, Interval.WEEKLY)
    assert await after(f"{base}/settings", "Pause", interval="24h") == (Interval.EVERY_24_HOURS, True)
    assert await after(base, "Resume") == (Interval.EVERY_24_HOURS, False)
    await after(f"{base}/settings", "Pause")
    assert await after(f"{base}/settings", "Resume", interval="monthly") == (Interval.MONTHLY, False)


async def test_a_recipients_time_zone_is_edited_in_its_row(db, owner, blog, base):
    before = add_recipient(db, blog.site, "client@example.com")
    field = "[aria-label='Time zone for client@example.com']:not([type=hidden])"

    page = await owner.press(f"{base}/settings", "Save", "#recipients", timezone="Tokio")
    assert page.value(f"{field}[aria-invalid]") == "Tokio"
    assert (page.value("#address-field"), page.value("#timezone-field")) == ("", "UTC")

    page = await owner.press(f"{base}/settings", "Save", "#recipients", timezone="Asia/Tokyo")
    [after] = list_recipients(db, blog.site.id)
    assert page.value(field) == after.time_zone == "Asia/Tokyo"
    assert after.next_digest_at != before.next_digest_at


async def test_dropping_a_paused_schedule_says_that_mail_resumes(db, owner, blog, base):
    set_schedule(db, blog.site, Interval.WEEKLY, paused=True)
    page = await owner.press(f"{base}/settings", "Save", "#schedule", interval="")
    assert "mail is sent again" in page.texts(".toast")[0]
