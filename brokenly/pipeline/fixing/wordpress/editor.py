"""WordPress as an editor: it hands each call to the shelf that the document is on."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Self

from brokenly.model.fixing import Login
from brokenly.net.http.fetch import Fetcher
from brokenly.net.services.wordpress import Index, Rest, RestError
from brokenly.pipeline.fixing.editor import Editable, EditorUnavailable, NotEditable, ReplyLost
from brokenly.pipeline.fixing.wordpress.cloaks import CloakShelf, PrettyLinks, Redirection, ThirstyAffiliates
from brokenly.pipeline.fixing.wordpress.posts import Posts
from brokenly.pipeline.fixing.wordpress.shelf import ListedShelf, Shelf, key_of
from brokenly.pipeline.fixing.wordpress.sign_in import is_unfiltered, sign_in
from brokenly.pipeline.fixing.wordpress.widgets_and_menus import MenuItems, Widgets
from brokenly.rules.edits.values import Syntax
from brokenly.rules.wordpress import kses

_ADVICE = "Edit it by hand, or connect as an administrator."


class WordPressEditor:
    cautions = (
        "Saving a post moves its modified date, even if the edit is later undone.",
        "After a save, WordPress itself requests each link in the post, which a network may count as clicks.",
        "A post that is open in WordPress's editor would save the old link back, so close it.",
    )

    def __init__(self, rest: Rest, index: Index, login: Login, is_filtered: bool) -> None:
        self._rest, self._login = rest, login
        self._listed: list[ListedShelf] = [
            Posts(rest, index),
            Widgets(rest, index, is_filtered),
            MenuItems(rest, index, is_filtered),
        ]
        self._cloaks: list[CloakShelf] = [
            PrettyLinks(rest, index),
            Redirection(rest, index),
            ThirstyAffiliates(rest, index),
        ]
        self._shelves: dict[str, Shelf] = {shelf.name: shelf for shelf in (*self._listed, *self._cloaks)}

    @classmethod
    async def open(cls, fetcher: Fetcher, login: Login) -> Self:
        login, index = await sign_in(fetcher, login)
        rest = Rest(fetcher, login.root, login)
        return cls(rest, index, login, is_filtered=not await is_unfiltered(rest))

    def out_of_reach(self, everywhere: bool) -> str:
        where = "menu, widget or template" if everywhere else "post or page"
        return (
            f"It is in no {where} that {self._login.user} may edit. "
            "It may need an administrator, or be kept by the theme or a plug-in."
        )

    async def documents(self) -> AsyncIterator[Editable]:
        try:
            for shelf in self._listed:
                async for document in shelf.documents():
                    yield document
        except RestError as error:
            raise EditorUnavailable(f"The posts could not be listed. {error}") from None

    async def cloak(self, url: str, seen_target: str | None) -> Editable | None:
        for shelf in list(self._cloaks):
            try:
                if document := await shelf.find(url, seen_target):
                    return document
            except RestError as error:
                if not error.is_refusal:
                    raise EditorUnavailable(f"The cloak {url} could not be looked up. {error}") from None
                if error.code and shelf in self._cloaks:  # it is not installed, or not for this user
                    self._cloaks.remove(shelf)
        return None

    async def read(self, handle: str) -> Editable:
        shelf, _, key = handle.partition(" ")
        try:
            return await self._shelves[shelf].read(key)
        except RestError as error:
            is_general = error.status in (None, 401, 429, 502, 503, 504)
            raise (EditorUnavailable if is_general else NotEditable)(str(error)) from None

    def objection(self, document: Editable, text: str) -> str | None:
        if "filtered" not in document.details:
            return None
        # A save filters these too, though they are not sent.
        beside: dict[str, str] = document.details["filtered"]
        is_html = document.syntax is Syntax.HTML
        cause = f"{self._login.user} lacks unfiltered_html, so saving it"
        for part in (*((document.text, text) if is_html else ()), *beside.values()):
            if lost := kses.removed_from(part):
                return f"{cause} could remove {lost}. {_ADVICE}"
        for name, part in beside.items():
            if kses.is_respelt(part) or (name != "excerpt" and "<" in part):
                return f"{cause} would alter its {name}. {_ADVICE}"
        if is_html and kses.is_respelt(document.text) and kses.is_respelt(text):
            return f"{cause} would rewrite other markup, such as & to &amp;. {_ADVICE}"
        return None

    async def write(self, document: Editable, text: str) -> str:
        with _writing():
            return await self._shelves[document.handle.partition(" ")[0]].write(document, text)

    def may_have_harmed(self, document: Editable, sent: str, kept: str) -> bool:
        return document.syntax is Syntax.HTML and not kses.says_the_same(sent, kept)

    async def reset(self, document: Editable) -> None:
        with _writing():
            await self._rest.delete(key_of(document), force="true")


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except RestError as error:
        raise (NotEditable if error.is_refusal else ReplyLost)(str(error)) from None
