"""One job's use of Amazon's API: which credential and tag, when to stop asking, and what to tell."""

from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from time import monotonic
from typing import NamedTuple, TypeVar

from brokenly.model.links import AmazonProduct
from brokenly.model.notices import NoticeCode, Notices
from brokenly.model.trace import Settled
from brokenly.net.http.answer import LONGEST_WAIT
from brokenly.net.http.fetch import Fetcher
from brokenly.net.services.amazon import CallFailed, CreatorsClient, Tokens
from brokenly.pipeline.concurrency.request_batcher import RequestBatcher
from brokenly.rules.amazon.api import ITEMS_A_CALL, Finding, Unsettled, explanation, tags_to_try
from brokenly.rules.amazon.credentials import Credential, credential_for
from brokenly.rules.amazon.outcome import Outcome, outcome_after
from brokenly.settings import Settings
from brokenly.store.accounts.amazon_credentials import Keyring

T = TypeVar("T")
OwnIds = Mapping[str, Collection[str]]

FAILURES_BEFORE_RESTING = 3
REST_SECONDS = 300
MOST_TAGS_TRIED = 3
_MOST_EMPTY_CALLS = 10  # in a row, from a store that has never returned a product


class _Question(NamedTuple):
    asin: str
    witnessed: bool = False  # to be asked beside a product that is known to exist


@dataclass(slots=True)
class _Standing:
    """How a credential has fared."""

    refused: bool = False
    failures: int = 0
    last_failure: Unsettled = Unsettled.OUTAGE
    rests_until: float = 0


@dataclass(slots=True)
class _Store:
    seen_tags: Counter[str] = field(default_factory=Counter)
    refused_tags: list[str] = field(default_factory=list)
    closed_by: Unsettled | None = None
    witness: str | None = None  # an ASIN that the API has returned
    empty_calls: int = 0


class AmazonApi:
    def __init__(self, client: CreatorsClient, keyring: Keyring, notices: Notices, own_ids: OwnIds) -> None:
        self._own_ids = own_ids
        self._client, self._keyring, self._notices = client, keyring, notices
        self._standings: defaultdict[Credential, _Standing] = defaultdict(_Standing)
        self._stores: defaultdict[str, _Store] = defaultdict(_Store)
        self._batchers: dict[str, RequestBatcher[_Question, Finding]] = {}
        self._finishing = False
        self.outcomes: dict[Credential, Outcome] = {}

    def note_tag(self, store: str, tag: str) -> None:
        self._stores[store].seen_tags[tag.lower()] += 1

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """Outside this block more links may be on their way, so only full calls are made."""
        self._finishing = True
        for batcher in self._batchers.values():
            batcher.stir()
        try:
            yield
        finally:
            self._finishing = False

    def reading_page(self, store: str) -> AbstractContextManager[None]:
        """Links queue behind the slow pages, and would otherwise each get a call of their own."""
        return self._batcher(store).held()

    async def look_up(self, product: AmazonProduct) -> Finding:
        if self._keyring.fault:
            self._tell(Unsettled.BAD_SETUP, product.store)
        finding = await self._ask(product.store, _Question(product.asin))
        if isinstance(finding, Unsettled):
            self._tell(finding, product.store)
        return finding

    async def look_again(self, product: AmazonProduct, first: Unsettled) -> Settled | None:
        """A product is gone only once two answers have named it as unknown."""
        if first not in (Unsettled.MISSING, Unsettled.NONE_FOUND) or not self._stores[product.store].witness:
            return None
        for _ in range(1 if first is Unsettled.MISSING else 2):
            finding = await self._ask(product.store, _Question(product.asin, witnessed=True))
            if finding is not Unsettled.MISSING:
                return finding if isinstance(finding, Settled) else None
        return Settled.REMOVED

    async def browse(self, store: str, operation: str, asked: Mapping[str, object]) -> bytes | Unsettled:
        """Another call than getItems. That it finds nothing, or no such product, is no fault of the API's."""

        async def call(credential: Credential, tag: str) -> bytes:
            try:
                return await self._client.call(credential, store, tag, operation, asked)
            except CallFailed as failed:
                if failed.cause in (Unsettled.NONE_FOUND, Unsettled.JUNK):
                    return b""
                raise

        return await self._with_a_tag(store, call)

    def _note_outcome(self, credential: Credential, store: str, trouble: Unsettled | None) -> None:
        call = Outcome(trouble, store, datetime.now(UTC))
        self.outcomes[credential] = outcome_after(self.outcomes.get(credential), call)

    def _tell(self, cause: Unsettled, store: str) -> None:
        refused = self._stores[store].refused_tags
        detail = refused[0] if cause is Unsettled.BAD_TAG else self._keyring.fault
        self._notices.add(NoticeCode(cause), explanation(cause, store, detail or ""))

    async def _ask(self, store: str, question: _Question) -> Finding:
        return self._obstacle(store) or await self._batcher(store).ask(question)

    def _batcher(self, store: str) -> RequestBatcher[_Question, Finding]:
        if store not in self._batchers:
            call = partial(self._answer, store)
            self._batchers[store] = RequestBatcher(ITEMS_A_CALL, call, lambda: not self._finishing)
        return self._batchers[store]

    def _obstacle(self, store: str) -> Unsettled | None:
        """What makes a call hopeless."""
        if not (credential := credential_for(store, self._keyring.credentials)):
            return Unsettled.BAD_SETUP
        standing = self._standings[credential]
        if standing.refused:
            return Unsettled.BAD_CREDENTIAL
        return standing.last_failure if monotonic() < standing.rests_until else self._stores[store].closed_by

    def _tag(self, store: str) -> str | None:
        known = self._stores[store]
        tags = tags_to_try(store, self._own_ids, known.seen_tags)
        if len(set(tags) & set(known.refused_tags)) >= MOST_TAGS_TRIED:
            return None
        return next((tag for tag in tags if tag not in known.refused_tags), None)

    async def _answer(self, store: str, questions: list[_Question]) -> list[Finding]:
        known = self._stores[store]
        # A call that finds nothing is a bare 404, which names no product.
        witness = [known.witness] if known.witness and any(q.witnessed for q in questions) else []
        asins = [question.asin for question in questions[: ITEMS_A_CALL - len(witness)]]
        findings = await self._get_items(store, list(dict.fromkeys(asins + witness)))
        if isinstance(findings, Unsettled):
            return [findings] * len(asins)
        returned = [asin for asin, finding in findings.items() if _is_returned(finding)]
        if not returned:  # then the fault may be the store's, not the products'
            return [Unsettled.NONE_FOUND if findings[a] is Unsettled.MISSING else findings[a] for a in asins]
        known.witness = returned[0]
        return [findings[asin] for asin in asins]

    async def _get_items(self, store: str, asins: list[str]) -> dict[str, Finding] | Unsettled:
        async def call(credential: Credential, tag: str) -> dict[str, Finding]:
            try:
                findings = await self._client.get_items(credential, store, tag, asins)
            except CallFailed as failed:
                self._note_outcome(credential, store, failed.cause)
                raise
            self._note_outcome(credential, store, None)
            self._standings[credential].failures = 0
            return findings

        return await self._with_a_tag(store, call)

    async def _with_a_tag(self, store: str, call: Callable[[Credential, str], Awaitable[T]]) -> T | Unsettled:
        """Tries the store's tags in turn, until Amazon accepts one."""
        known, credential = self._stores[store], credential_for(store, self._keyring.credentials)
        while not (obstacle := self._obstacle(store)) and credential and (tag := self._tag(store)):
            try:
                return await call(credential, tag)
            except CallFailed as failed:
                if failed.cause is not Unsettled.BAD_TAG:
                    _learn_from(failed, self._standings[credential], known)
                    return failed.cause
                known.refused_tags.append(tag)
        return obstacle or (Unsettled.BAD_TAG if known.refused_tags else Unsettled.NO_TAG)


def _is_returned(finding: Finding) -> bool:
    return isinstance(finding, Settled) or finding is Unsettled.NO_STOCK_STATED


def _learn_from(failed: CallFailed, standing: _Standing, store: _Store) -> None:
    if failed.cause is Unsettled.BAD_CREDENTIAL:
        standing.refused = True
    elif failed.cause in (Unsettled.NOT_ELIGIBLE, Unsettled.DENIED):
        store.closed_by = failed.cause
    elif failed.cause is Unsettled.NONE_FOUND:
        store.empty_calls += 1
        if store.empty_calls >= _MOST_EMPTY_CALLS and not store.witness:
            store.closed_by = failed.cause
    else:
        standing.failures, standing.last_failure = standing.failures + 1, failed.cause
        if standing.failures >= FAILURES_BEFORE_RESTING or failed.wait > LONGEST_WAIT:
            standing.rests_until = monotonic() + max(failed.wait, REST_SECONDS)


def open_api(
    fetcher: Fetcher, tokens: Tokens, keyring: Keyring, settings: Settings, notices: Notices, own_ids: OwnIds
) -> AmazonApi | None:
    """None for those who have not connected it."""
    if not keyring.is_set:
        return None
    return AmazonApi(CreatorsClient(fetcher, tokens, settings.retry_wait), keyring, notices, own_ids)
