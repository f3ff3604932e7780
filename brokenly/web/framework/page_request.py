"""One request: who makes it, what it carries, and how it is answered."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import quote, unquote, urlencode, urlsplit

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from brokenly.model.errors import BrokenlyError, InvalidInput, NotFound
from brokenly.report.wording import printable
from brokenly.service.actions.access import SESSION_LIFE, digest_of, form_secret, form_token, new_token
from brokenly.service.addresses import share_path, site_path
from brokenly.settings import Settings
from brokenly.store.database import Database
from brokenly.store.tables.access import User
from brokenly.store.tables.accounts import Account
from brokenly.store.tables.columns import MAX_ID

SESSION_COOKIE = "brokenly_session"
MADE_COOKIE = "brokenly_made"
_FLASH_COOKIE = "brokenly_flash"
_LONGEST_PARAMETER = 2000
_FLASH_BYTES = 900  # escaping may treble them, and a proxy allows 4 kB of headers
_LOCAL_HOSTS = ("127.0.0.1", "localhost", "0.0.0.0", "::1", "::")
Choice = TypeVar("Choice", bound=StrEnum)


@dataclass
class PageRequest:
    request: Request
    form: FormData = field(default_factory=FormData)
    user: User | None = None
    signed_in_to: Account | None = None
    error: BrokenlyError | None = None  # why the form that was sent is shown again

    def __post_init__(self) -> None:
        self.db: Database = self.request.app.state.db
        self.settings: Settings = self.request.app.state.settings
        self.path: str = self.request.scope["path"]
        self._new_session: str | None = None

    @property
    def account(self) -> Account:
        if self.signed_in_to is None:
            raise NotFound("There is no such page.")
        return self.signed_in_to

    @property
    def shared(self) -> bool:
        return "share" in self.request.path_params

    @property
    def base(self) -> str:
        """Where the pages of the site in view begin."""
        return share_path(self.part("share")) if self.shared else site_path(self.number("site"))

    @property
    def here(self) -> str:
        return self.url(self.path)

    @property
    def address(self) -> str:
        return self.request.client.host if self.request.client else "unknown"

    @property
    def session_token(self) -> str | None:
        return self._new_session or self.request.cookies.get(SESSION_COOKIE)

    @property
    def csrf_token(self) -> str:
        """A visitor who has no session yet gets a token that opens nothing, for the sign-in form."""
        return form_token(self.session_token or self.use_session(new_token()))

    @property
    def nonce(self) -> str:
        """For a form that makes a secret, which it must make only once however often it is sent."""
        return new_token()

    @cached_property
    def _sent_nonce(self) -> str:
        return digest_of(self.field("nonce") or self.nonce)

    @property
    def new_secret(self) -> str:
        return form_secret(self.session_token or new_token(), self._sent_nonce)

    def showing_secret(self, response: Response) -> Response:
        """Lets the page that follows work out `new_secret` again, so that it is kept nowhere."""
        self._set_cookie(response, MADE_COOKIE, self._sent_nonce, 60)
        return response

    @property
    def secret_just_made(self) -> str | None:
        nonce = self.request.cookies.get(MADE_COOKIE)
        return form_secret(self.session_token, nonce) if nonce and self.session_token else None

    def use_session(self, token: str) -> str:
        self._new_session = token
        return token

    def part(self, name: str) -> str:
        return str(self.request.path_params[name])

    def number(self, name: str, most: int = MAX_ID) -> int:
        if (number := _whole(self.part(name), most)) is None:
            raise NotFound("There is no such page.")
        return number

    def query(self, name: str) -> str:
        text = self.request.query_params.get(name, "")
        if len(text) > _LONGEST_PARAMETER:
            raise InvalidInput(f"{name}: use {_LONGEST_PARAMETER:,} characters at most.", name)
        return printable(text).strip()

    def query_number(self, name: str) -> int | None:
        number = _whole(self.query(name), MAX_ID)
        if self.query(name) and number is None:
            raise InvalidInput(f"{name}: give a whole number, from 1 up.", name)
        return number

    def query_choice(self, name: str, choices: type[Choice]) -> Choice | None:
        return _chosen(name, self.query(name), choices)

    def field(self, name: str) -> str:
        value = self.form.get(name)
        return value if isinstance(value, str) else ""

    def field_numbers(self, name: str) -> list[int]:
        """The ids among a repeated field's values."""
        values = (value for value in self.form.getlist(name) if isinstance(value, str))
        return [number for value in values if (number := _whole(value, MAX_ID))]

    def file_name(self, name: str) -> str:
        """Empty if no file was chosen."""
        sent = self.form.get(name)
        return (sent.filename or "") if isinstance(sent, UploadFile) else ""

    def file(self, name: str) -> bytes:
        return self.upload(name).file.read()

    def upload(self, name: str) -> UploadFile:
        sent = self.form.get(name)
        if not isinstance(sent, UploadFile) or not sent.filename:
            raise InvalidInput("Choose a file.", name)
        return sent

    def field_choice(self, name: str, choices: type[Choice]) -> Choice | None:
        return _chosen(name, self.field(name), choices)

    def url(self, path: str, **changes: object) -> str:
        """The path with this request's query, changed. None removes a parameter."""
        query = {name: value for name, value in {**self.request.query_params, **changes}.items() if value}
        return quote(path) + (f"?{urlencode(query)}" if query else "")

    def full_url(self, path: str) -> str:
        """For handing to someone else. With no public address set, the one that the visitor came by."""
        if urlsplit(configured := self.settings.link_to(path)).hostname not in _LOCAL_HOSTS:
            return configured
        return str(self.request.base_url).rstrip("/") + path

    def render(self, template: str, status: int = 200, /, **context: Any) -> Response:
        # A page that refreshes itself must not take the message meant for the next one.
        flash = "" if "x-live" in self.request.headers else self.request.cookies.get(_FLASH_COOKIE, "")
        zone = self.signed_in_to.time_zone if self.signed_in_to else "UTC"
        page = self.request.app.state.templates.get_template(f"web/{template}")
        response = HTMLResponse(page.render(context, visit=self, zone=zone, flash=unquote(flash)), status)
        if flash:
            response.delete_cookie(_FLASH_COOKIE)
        return self._with_session(response)

    def redirect(self, path: str, flash: str = "") -> Response:
        response = RedirectResponse(path, 303)
        if flash:
            kept = flash.encode(errors="replace")[:_FLASH_BYTES]
            self._set_cookie(response, _FLASH_COOKIE, quote(kept, safe=""), 60)
        return self._with_session(response)

    def back(self, default: str, flash: str = "") -> Response:
        """To the page that the form names, if that is one of ours."""
        path = self.field("back")
        is_ours = path.startswith("/") and not path.startswith(("//", "/\\")) and path.isprintable()
        return self.redirect(path if is_ours else default, flash)

    def _with_session(self, response: Response) -> Response:
        if self._new_session:
            self._set_cookie(response, SESSION_COOKIE, self._new_session, int(SESSION_LIFE.total_seconds()))
        return response

    def _set_cookie(self, response: Response, name: str, value: str, seconds: int) -> None:
        # A proxy may have ended the TLS, so the public address counts too.
        secure = self.request.url.scheme == "https" or self.settings.link_to("/").startswith("https:")
        response.set_cookie(name, value, seconds, httponly=True, secure=secure, samesite="lax")


def _whole(text: str, most: int) -> int | None:
    return (
        int(text) if text.isascii() and text.isdigit() and len(text) < 20 and 0 < int(text) <= most else None
    )


def _chosen(name: str, text: str, choices: type[Choice]) -> Choice | None:
    try:
        return choices(text) if text else None
    except ValueError:
        raise InvalidInput(f"{name}: choose one of {', '.join(choices)}.", name) from None
