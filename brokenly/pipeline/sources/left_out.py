"""Tells the owner of links that a scan cannot see, and of those that are not theirs."""

from collections.abc import Sequence

from brokenly.model.notices import NoticeCode
from brokenly.pipeline.run import Run
from brokenly.rules.naming import first_few
from brokenly.store.queries import left_out
from brokenly.store.queries.left_out import LeftOut

_POSTS_NAMED = 10


async def note_left_out(run: Run) -> None:
    """From what is stored, so that pages which have not changed count too."""
    if posts := await run.store(left_out.hiders, run.claim.db, run.site.id):
        causes = " or ".join(sorted({cause for post in posts for cause in post.things}))
        message = f"Links that are hidden by {causes} cannot be checked. Try them by hand on {_named(posts)}"
        run.notices.add(NoticeCode.HIDDEN_LINKS, message)
    if posts := await run.store(left_out.readers_links, run.claim.db, run.site.id):
        run.notices.add(
            NoticeCode.READERS_LINKS,
            f"Comments hold affiliate links, such as {posts[0].things[0][:300]} which may pay someone else. "
            f"They are not listed or checked. Look at the comments on {_named(posts)}",
        )


def _named(posts: Sequence[LeftOut]) -> str:
    return first_few([post.page for post in posts], _POSTS_NAMED)
