"""What the shapes of all calls have in common."""

from pydantic import BaseModel, ConfigDict, Field

DEFAULT_LIMIT = 50
MAX_LIMIT = 1000
MAX_PAGE = 1_000_000


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Query(BaseModel):
    # A mistyped filter must not pass for a result.
    model_config = ConfigDict(extra="forbid")


class Paging(Query):
    page: int = Field(1, ge=1, le=MAX_PAGE)
    limit: int = Field(DEFAULT_LIMIT, ge=1, le=MAX_LIMIT)

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.limit

    def of(self, total: int) -> dict[str, int]:
        """The fields of `Paged`."""
        return {"total": total, "page": self.page, "limit": self.limit}


class Data(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Paged(Data):
    total: int
    page: int
    limit: int


class Deleted(Data):
    id: int
    deleted: bool = True
