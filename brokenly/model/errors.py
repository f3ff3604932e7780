"""Errors whose message is written for the person who caused or can mend them."""


class BrokenlyError(Exception):
    """Shown as one line, never as a traceback."""


class InvalidInput(BrokenlyError):
    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class NotFound(BrokenlyError):
    """The thing does not exist, or belongs to another account."""


class Conflict(BrokenlyError):
    """The request is sound, but the present state forbids it."""


class ScanFailed(BrokenlyError):
    """The site could not be read at all."""
