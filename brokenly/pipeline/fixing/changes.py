"""What a batch's links do to one document. The preview and the write both ask here."""

from collections.abc import Iterable
from hashlib import sha256

from brokenly.pipeline.fixing.editor import Editable
from brokenly.rules.edits.rewrite import Rewriter
from brokenly.rules.edits.values import Edited, LinkEdit, Mention
from brokenly.store.tables.edits import BatchLink, BatchPlace


def digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()


def edit_of(link: BatchLink) -> LinkEdit:
    return LinkEdit(link.url, link.new_url, link.unlink, link.sponsor)


class Changes:
    def __init__(self, links: Iterable[BatchLink], home: str) -> None:
        self._home = home
        self._targets: dict[str, str] = {}
        self.edits: dict[str, LinkEdit] = {}
        for link in links:
            if link.is_cloak and link.new_url:
                self._targets[link.url] = link.new_url
            else:
                self.edits[link.url] = edit_of(link)
        self._rewriter = Rewriter(self.edits.values())

    def touches(self, place: BatchPlace) -> bool:
        among = self._targets if place.is_cloak else self.edits
        return any(mention["url"] in among for mention in place.mentions)

    def made_to(self, document: Editable) -> Edited:
        if not document.cloak_id:
            return self._rewriter.rewrite(document.text, document.url or self._home, document.syntax)
        if document.url and (target := self._targets.get(document.url)):
            return Edited(target, (Mention(document.url, "It leads to ", document.text, ""),))
        return Edited(document.text, ())
