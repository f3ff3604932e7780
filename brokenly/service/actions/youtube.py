"""An account's YouTube key, which nothing here gives back, and adding a channel."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from brokenly.model.errors import BrokenlyError
from brokenly.model.site_kinds import SiteKind
from brokenly.net.services.youtube import YouTube, YouTubeChannel
from brokenly.rules.urls.channel_address import ChannelAddress, NamedBy
from brokenly.rules.youtube.key import checked_key
from brokenly.service.actions.amazon import CredentialSource
from brokenly.service.actions.fetching import with_fetcher
from brokenly.settings import Settings
from brokenly.store import channels, sites
from brokenly.store.accounts import credentials
from brokenly.store.accounts.youtube_keys import SECRET_NAME, key_of, operators_key
from brokenly.store.database import Database
from brokenly.store.tables.sites import Site


@dataclass(frozen=True, slots=True)
class YouTubeConnection:
    source: CredentialSource
    saved_at: datetime | None = None
    problem: str | None = None

    @property
    def summary(self) -> str:
        if self.source is CredentialSource.NONE:
            return "There is no key yet, so no channel can be read."
        whose = "this account's" if self.source is CredentialSource.ACCOUNT else "the server's"
        return self.problem or f"Channels are read with {whose} key."


def connect(db: Database, settings: Settings, account_id: int, key: str) -> None:
    credentials.save_secret(db, settings, account_id, SECRET_NAME, checked_key(key))


def disconnect(db: Database, account_id: int) -> None:
    credentials.forget_secret(db, account_id, SECRET_NAME)


def connection(db: Database, settings: Settings, account_id: int) -> YouTubeConnection:
    if not (saved_at := credentials.secret_names(db, account_id).get(SECRET_NAME)):
        return YouTubeConnection(
            CredentialSource.ENVIRONMENT if operators_key(db, settings, account_id) else CredentialSource.NONE
        )
    try:
        key_of(db, settings, account_id)
    except credentials.SecretUnreadable as error:
        return YouTubeConnection(CredentialSource.ACCOUNT, saved_at, str(error))
    return YouTubeConnection(CredentialSource.ACCOUNT, saved_at)


def add_channel(
    db: Database, settings: Settings, account_id: int, typed: ChannelAddress
) -> tuple[Site, bool]:
    """One channel is one site, whichever of its addresses is given."""
    if site := channels.known_channel(db, account_id, typed):
        return site, False
    channel, name = None, typed
    if typed.named_by is not NamedBy.HANDLE:
        channel = _look_up(db, settings, account_id, typed)
        name = channel.address
    elif channels.has_channels(db, account_id):
        with suppress(BrokenlyError):  # a handle is name enough, and its scan will tell what is wrong
            channel = _look_up(db, settings, account_id, typed)
    if channel and (site := channels.known_channel(db, account_id, ChannelAddress(NamedBy.ID, channel.id))):
        if typed.named_by is NamedBy.HANDLE:
            site = sites.change_site(db, site.id, domain=typed.domain)
        return site, False
    new = Site(account_id=account_id, kind=SiteKind.YOUTUBE, domain=name.domain, url=typed.url)
    new.channel_id = channel.id if channel else None
    return sites.add_site(db, new)


def _look_up(db: Database, settings: Settings, account_id: int, address: ChannelAddress) -> YouTubeChannel:
    key = key_of(db, settings, account_id)
    return with_fetcher(settings, lambda fetcher: YouTube(fetcher, key).channel(address))
