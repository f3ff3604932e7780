"""A text index of the products on offer. It lasts for one job, so it is never out of date."""

import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import pairwise
from tempfile import TemporaryDirectory

import orjson
import tantivy

from brokenly.model.errors import BrokenlyError
from brokenly.model.suggestions import Candidate, Origin
from brokenly.rules.barcodes import barcode
from brokenly.rules.suggestions.titles import read_title, search_terms
from brokenly.rules.suggestions.wanted import Wanted

SHORTLIST = 30
_WRITING_MEMORY = 20_000_000
# In a small catalogue, a word is not rare just because few products have it.
_IMAGINED_PRODUCTS, _ENOUGH_TO_TELL = 200, 1000


class CannotIndex(BrokenlyError):
    """As when the temporary folder is full."""


class Catalogue:
    def __init__(self, index: tantivy.Index) -> None:
        self._schema, self._searcher = index.schema, index.searcher()
        self.rarity = cache(self._rarity)

    def shortlist(self, wanted: Wanted) -> list[Candidate]:
        words = read_title(wanted.name).words
        terms = dict.fromkeys(
            [*search_terms(f"{wanted.mpn} {wanted.name}").split(), *map("".join, pairwise(words))]
        )
        found = self._search([wanted.gtin]) if wanted.gtin else []
        return list(dict.fromkeys(found + self._search(terms)))

    def _search(self, terms: Iterable[str]) -> list[Candidate]:
        any_term = [(tantivy.Occur.Should, self._having(term)) for term in terms]
        hits = self._searcher.search(tantivy.Query.boolean_query(any_term), SHORTLIST, count=False).hits
        rows = (orjson.loads(self._searcher.doc(address)["row"][0]) for _, address in hits)
        return [Candidate(Origin(origin), *rest) for origin, *rest in rows]

    def _having(self, term: str) -> tantivy.Query:
        return tantivy.Query.term_query(self._schema, "terms", term, index_option="freq")

    def _rarity(self, word: str) -> float:
        products = self._searcher.num_docs + _IMAGINED_PRODUCTS
        having = max(1, self._searcher.doc_freq("terms", word))
        return math.log(products / having) / math.log(max(products, _ENOUGH_TO_TELL))


@contextmanager
def catalogue_of(candidates: Iterable[Candidate]) -> Iterator[Catalogue]:
    with ExitStack() as stack:
        try:
            folder = stack.enter_context(TemporaryDirectory(prefix="brokenly-", ignore_cleanup_errors=True))
            index = _index_in(folder, candidates)
        except (OSError, ValueError) as error:  # the second is tantivy's for any fault
            raise CannotIndex(
                f"Replacements were not looked for: a temporary index failed. {error}"
            ) from error
        yield Catalogue(index)


def _index_in(folder: str, candidates: Iterable[Candidate]) -> tantivy.Index:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    schema.add_bytes_field("row", stored=True)
    index = tantivy.Index(schema.build(), folder)
    writer = index.writer(_WRITING_MEMORY, num_threads=1)
    for candidate in candidates:
        terms = search_terms(f"{candidate.brand} {candidate.mpn} {candidate.title}")
        document = tantivy.Document()
        document.add_text("terms", f"{terms} {candidate.gtin and barcode(candidate.gtin)}")
        document.add_bytes("row", orjson.dumps(tuple(candidate)))
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    return index
