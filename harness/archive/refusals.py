"""The ways in which an archive's server says no, which decide whether to ask again."""

import requests

from harness.errors import ArchiveError

_LONGEST_RETRY_AFTER = 120.0


class AbsentError(ArchiveError):
    """The archive answered, and does not have it. Asking again would not help."""


class RefusedError(ArchiveError):
    """The archive gave no usable answer. Asking again may help."""

    def __init__(self, message: str, status: int | None = None, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after


class OverloadError(RefusedError):
    """A 429, a 5xx, or an answer that broke off or never came. Spells of these pass."""


class ForbiddenError(RefusedError):
    """A 403. One that persists means that the client is blocked."""


def refusal(response: requests.Response) -> ArchiveError:
    """Make the error for an answer whose status is not the one wanted."""
    status = response.status_code
    message = f"{response.url} answered {status}"
    if status in (404, 410, 416):
        return AbsentError(message)
    header = response.headers.get("Retry-After", "")
    retry_after = min(float(header), _LONGEST_RETRY_AFTER) if header.isdecimal() else 0
    if status in (408, 429) or status >= 500:
        return OverloadError(message, status, retry_after)
    if status == 403:
        return ForbiddenError(message, status, retry_after)
    return RefusedError(message, status, retry_after)


def no_answer(error: Exception, address: str = "") -> OverloadError:
    """Make the error for a failed connection, with its root cause in a few words."""
    address = address or getattr(getattr(error, "request", None), "url", None) or "the archive"
    cause: BaseException = error
    while cause.__context__:
        cause = cause.__context__
    return OverloadError(f"no whole answer from {address} ({getattr(cause, 'strerror', None) or cause})")
