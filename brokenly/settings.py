"""The environment, read once."""

import re
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from brokenly.model.errors import InvalidInput

PREFIX = "BROKENLY_"
DEFAULT_PORT = 8000
DEFAULT_CONNECTIONS = 5  # so that a web process, a worker and a command fit a database that allows 20
WORKER_TIMEOUT = 30


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, frozen=True, validate_by_name=True
    )

    database_url: SecretStr | None = Field(None, validation_alias="DATABASE_URL")
    database_connections: int = Field(DEFAULT_CONNECTIONS, ge=2, le=1000)
    data_dir: Path = Field(default_factory=lambda: user_data_path("brokenly"))
    allow_private: bool = False
    jobs_at_once: int = Field(4, ge=1, le=100)  # in each process that runs jobs
    worker_timeout: float = Field(WORKER_TIMEOUT, ge=1, le=3600)  # seconds of silence, and it is given up
    retry_wait: float = Field(1, ge=0, le=20)  # seconds before the second attempt; the third waits double
    second_look_wait: float = Field(10, ge=0, le=3600)

    base_url: str | None = None  # where people reach the web
    smtp_url: SecretStr | None = None
    mail_from: str | None = None
    metrics_token: SecretStr | None = None
    secret_key: SecretStr | None = None  # encrypts stored credentials
    amazon_credential_id: str | None = None
    amazon_credential_secret: SecretStr | None = None
    amazon_credential_version: str | None = None
    youtube_key: SecretStr | None = None

    @field_validator("base_url")
    @classmethod
    def _check_origin(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"https?://[^\s/?#]+/?", url):
            raise ValueError("give an address such as https://links.example.com, with no path.")
        return url

    def link_to(self, path: str) -> str:
        """A page's full address, for mail and for the command line."""
        return (self.base_url or f"http://127.0.0.1:{DEFAULT_PORT}").rstrip("/") + path

    @property
    def database(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{quote(str(self.data_dir / 'brokenly.db'))}"


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        name = PREFIX + str(first["loc"][0]).upper()
        fault = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        raise InvalidInput(f"{name}: {fault}") from None
