"""Lists a channel's videos, and reads their descriptions."""

import asyncio
from collections.abc import AsyncIterator, Sequence

from brokenly.model.documents import Coverage, Document, PageContent
from brokenly.model.errors import ScanFailed
from brokenly.model.jobs import Fate, FoundBy, FoundPage, PageOutcome, TaskStatus
from brokenly.model.notices import NoticeCode
from brokenly.net.services.youtube import AT_ONCE, Video, YouTube, YouTubeChannel
from brokenly.pipeline.run import Run
from brokenly.pipeline.sources.picking import fingerprint, picker_for
from brokenly.pipeline.sources.source import Deliver
from brokenly.rules.crawling.exact_outline import exact_outline
from brokenly.rules.urls.channel_address import (
    ChannelAddress,
    NamedBy,
    channel_at,
    studio_url,
    video_at,
    watch_url,
)
from brokenly.rules.youtube.description import anchors_in
from brokenly.rules.youtube.listing import MOST_LISTED, Completeness, judge_listing
from brokenly.store import sites
from brokenly.store.accounts.youtube_keys import key_of
from brokenly.store.scanning import pages

_GONE = "The video is private, or has been deleted."


async def open_youtube(run: Run) -> YouTube:
    return YouTube(run.fetcher, await run.store(key_of, run.claim.db, run.settings, run.site.account_id))


async def videos_by_id(youtube: YouTube, ids: Sequence[str]) -> AsyncIterator[tuple[str, Video | None]]:
    for start in range(0, len(ids), AT_ONCE):
        asked = ids[start : start + AT_ONCE]
        videos = {video.id: video for video in await youtube.videos(asked)}
        for one in asked:
            yield one, videos.get(one)


class ChannelSource:
    def __init__(self, run: Run) -> None:
        self._run, self._picker = run, picker_for(run)
        self.read_with = fingerprint(run.options, follow_links=False)
        self.expected = 0

    async def read_all(self, deliver: Deliver) -> Coverage:
        run, most = self._run, self._run.options.max_pages
        youtube = await open_youtube(run)
        channel = await self._channel(youtube)
        uploads = await youtube.uploads(channel, most)
        known = dict.fromkeys(filter(None, map(video_at, await run.store(pages.known_pages, run.claim))))
        if 0 < most < len(uploads.videos):
            run.notices.add(NoticeCode.MAX_PAGES, f"Only the newest {most:,} videos were read.")
            ids, is_whole = uploads.videos[:most], False
        else:
            is_whole = self._weigh(len(uploads.videos), uploads.promised, channel.videos)
            # A known video is asked for by name, so that being left off the list never retires it.
            ids = list(dict.fromkeys(uploads.videos) | known)
        if not ids:
            raise ScanFailed(f"{run.site.name} has no public videos.")
        self.expected = len(ids)
        done = await run.store(pages.crawled_by, run.claim)
        async for one, video in videos_by_id(youtube, [one for one in ids if watch_url(one) not in done]):
            if video or (is_whole and one in known):
                await deliver(self._document(one, video))
                await asyncio.sleep(0)
        return Coverage()

    async def read_these(self, addresses: Sequence[str], deliver: Deliver) -> None:
        run = self._run
        done = await run.store(pages.crawled_by, run.claim)
        ids = [one for url in addresses if url not in done and (one := video_at(url))]
        self.expected = len(done) + len(ids)
        youtube = await open_youtube(run)
        channel_id = run.site.channel_id or (await self._channel(youtube)).id
        async for one, video in videos_by_id(youtube, ids):
            if not video:
                raise ScanFailed(f"Cannot read {watch_url(one)}: {_GONE}")
            if video.channel_id not in (None, channel_id):
                raise ScanFailed(f"{watch_url(one)} is not a video of {run.site.name}.")
            await deliver(self._document(one, video))

    async def _channel(self, youtube: YouTube) -> YouTubeChannel:
        site = self._run.site
        if site.channel_id:
            return await youtube.channel(ChannelAddress(NamedBy.ID, site.channel_id))
        channel = await youtube.channel(channel_at(site.url))
        await self._run.store(sites.change_site, self._run.claim.db, site.id, channel_id=channel.id)
        return channel

    def _weigh(self, listed: int, promised: int, on_channel: int | None) -> bool:
        """Whether a video that is missing may be taken for gone. Raises ScanFailed for a partial listing."""
        run, listing = self._run, judge_listing(listed, promised, on_channel)
        counts = f"YouTube listed only {listed:,} of the channel's {on_channel or promised:,} videos"
        if listing is Completeness.CAPPED:
            message = f"{counts}: it stops at about the newest {MOST_LISTED:,}. Older ones are not found."
            run.notices.add(NoticeCode.VIDEOS_CAPPED, message)
        elif listing is Completeness.PARTIAL and not run.job.confirm_gone:
            run.notices.add(NoticeCode.SEEMS_GONE, "Every link is kept until YouTube lists all the videos.")
            raise ScanFailed(
                f"{counts}, so every link was kept. Try again later. "
                "If the others are really gone, confirm it (scan --confirm-gone)."
            )
        elif listing is not Completeness.WHOLE:
            run.notices.add(NoticeCode.VIDEOS_UNLISTED, f"{counts}.")
        return listing is not Completeness.NEARLY_WHOLE or run.job.confirm_gone

    def _document(self, video_id: str, video: Video | None) -> Document:
        url = watch_url(video_id)
        found = FoundPage(url, FoundBy.LISTING)
        if not video:
            outcome = PageOutcome(TaskStatus.SKIPPED, error=_GONE)
            return Document(found=found, outcome=outcome, ended_at=url, fate=Fate.VANISHED, cause=_GONE)
        links = self._picker.found_links(anchors_in(video.description))
        content = PageContent(
            url=url,
            outline=exact_outline(video.title, links),
            found_links=links,
            edit_url=studio_url(video_id),
            views=video.views,
        )
        outcome = PageOutcome(TaskStatus.COMPLETED, size=len(video.description.encode(errors="replace")))
        return Document(found=found, outcome=outcome, ended_at=url, content=content)
