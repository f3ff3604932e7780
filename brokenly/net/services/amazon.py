"""Calls to Amazon's Creators API: paced, on a cached token, and tried again while a fault may pass."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from time import monotonic
from urllib.parse import urlencode

import orjson
from pydantic import BaseModel, Field, ValidationError

from brokenly.net.http.answer import LONGEST_WAIT, Answer
from brokenly.net.http.body import Reading
from brokenly.net.http.fetch import ATTEMPTS, Fetcher
from brokenly.net.http.pacing import Pace
from brokenly.rules.amazon.api import RESOURCES, AmazonRefusal, Finding, Unsettled, cause_of, read_items
from brokenly.rules.amazon.credentials import Credential

CATALOGUE = "https://creatorsapi.amazon/catalog/v1/"
PACE = Pace(1, 1.1)  # Amazon allows one a second, counted as they arrive
_READING = Reading(limit=1024 * 1024)
_JSON = {"Content-Type": "application/json", "Accept": "application/json"}
_SECONDS_TO_SPARE = 60


class CallFailed(Exception):
    def __init__(self, cause: Unsettled, wait: float = 0) -> None:
        super().__init__(cause)
        self.cause, self.wait = cause, wait


class _Grant(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$", repr=False)
    expires_in: float = Field(3600, allow_inf_nan=False)


class Token:
    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.value = ""
        self.good_until = 0.0


class Tokens(defaultdict[Credential, Token]):
    """Shared by the jobs of one process, and never stored."""

    def __init__(self) -> None:
        super().__init__(Token)


class CreatorsClient:
    def __init__(self, fetcher: Fetcher, tokens: Tokens, retry_wait: float) -> None:
        self._fetcher, self._tokens, self._retry_wait = fetcher, tokens, retry_wait
        fetcher.pacer.set_pace(CATALOGUE, PACE)

    async def get_items(
        self, credential: Credential, store: str, tag: str, asins: Sequence[str]
    ) -> dict[str, Finding]:
        """Raises CallFailed if the call says nothing of single items."""
        asked = {"itemIds": asins, "itemIdType": "ASIN", "resources": RESOURCES}
        findings = read_items(await self.call(credential, store, tag, "getItems", asked), asins)
        if isinstance(findings, Unsettled):
            raise CallFailed(findings)
        return findings

    async def call(
        self, credential: Credential, store: str, tag: str, operation: str, asked: Mapping[str, object]
    ) -> bytes:
        marketplace = f"www.{store}"
        body = orjson.dumps({**asked, "partnerTag": tag, "marketplace": marketplace})
        version = f", Version {credential.version}" if credential.is_cognito else ""
        token = None
        for _ in range(2):
            token = await self._token(credential, refused=token)
            headers = {**_JSON, "Authorization": f"Bearer {token}{version}", "x-marketplace": marketplace}
            answer = await self._post(CATALOGUE + operation, headers, body)
            if answer.status != 401:
                break
        if not answer.ok:
            raise _failure(answer)
        return answer.body

    async def _token(self, credential: Credential, refused: str | None) -> str:
        token = self._tokens[credential]
        async with token.lock:
            if token.value == refused or monotonic() >= token.good_until:
                token.good_until = 0
                grant = await self.sign_in(credential)
                life = grant.expires_in - min(_SECONDS_TO_SPARE, grant.expires_in / 10)
                token.value, token.good_until = grant.access_token, monotonic() + life
            return token.value

    async def sign_in(self, credential: Credential) -> _Grant:
        asked = {
            "grant_type": "client_credentials",
            "client_id": credential.id,
            "client_secret": credential.secret,
        }
        if credential.is_cognito:
            headers = _JSON | {"Content-Type": "application/x-www-form-urlencoded"}
            body = urlencode(asked | {"scope": "creatorsapi/default"}).encode()
        else:
            headers, body = _JSON, orjson.dumps(asked | {"scope": "creatorsapi::default"})
        answer = await self._post(credential.token_url, headers, body)
        if answer.status in (400, 401, 403):
            raise CallFailed(Unsettled.BAD_CREDENTIAL)
        if answer.failure or answer.is_transient:
            raise _failure(answer)
        try:
            return _Grant.model_validate_json(answer.body)
        except ValidationError:
            raise CallFailed(Unsettled.JUNK) from None

    async def _post(self, url: str, headers: Mapping[str, str], body: bytes) -> Answer:
        """Not the fetcher's own retries, since Amazon may name its wait in the body."""
        for retries in range(ATTEMPTS):
            answer = await self._fetcher.fetch(url, _READING, headers, body, attempts=1)
            if not answer.is_transient or retries == ATTEMPTS - 1:
                break
            if (wait := _failure(answer).wait) > LONGEST_WAIT:
                break
            await asyncio.sleep(max(wait, self._retry_wait * 2**retries))
        return answer


def _failure(answer: Answer) -> CallFailed:
    refusal = AmazonRefusal.read(answer.body)
    cause = cause_of(None if answer.failure else answer.status, refusal)
    return CallFailed(cause, max(answer.retry_after, refusal.wait or 0))
