import pytest

from brokenly.model.jobs import JobStatus
from brokenly.model.site_kinds import SiteKind
from brokenly.report.content import Content, Entry, MailSection, Note, ShownLink
from brokenly.store.tables.jobs import Job


@pytest.mark.parametrize(
    ("kind", "code", "gap"),
    [
        (SiteKind.WEBSITE, "max_pages", "The scan stopped at its limit of pages."),
        (SiteKind.WEBSITE, "sitemap_incomplete", "The sitemap could not be read in full."),
        (SiteKind.YOUTUBE, "max_pages", "The scan stopped at its limit of videos."),
        (SiteKind.FOLDER, "some_paths", "Only part of the folder was asked for."),
    ],
)
def test_a_gap_is_told_in_the_words_of_the_kind_of_site(kind, code, gap):
    job = Job(status=JobStatus.COMPLETED, notices=[{"code": code, "message": ""}])
    assert job.coverage_gap(kind.words) == gap


def test_a_guests_mail_keeps_what_happened_and_drops_what_to_set():
    link = ShownLink("Tent", "shop.example/tent", "", "/targets/1", False, [], 0)
    message = "It did not answer in time. If this repeats, raise the timeout."
    section = MailSection("Could not verify", 1, "/links", [Entry("?", "unsure", "", message, [link], 1, "")])
    notes = [Note("The last scan failed", cause="Set BROKENLY_YOUTUBE_KEY.")]
    content = Content("blog.example", "/", "news", notes=notes, sections=[section])
    for own, guests in zip(content.email()[1:], content.for_a_guest("blog").email()[1:], strict=True):
        assert "BROKENLY_" in own and "raise the timeout" in own
        assert "BROKENLY_" not in guests and "raise the timeout" not in guests
        assert "The last scan failed" in guests and "did not answer in time" in guests
