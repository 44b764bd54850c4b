"""Dates as people type them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime


def today() -> date:
    """Give today's date in UTC."""
    return datetime.now(UTC).date()


def typed_date(text: str) -> date:
    """Read a date whose order is not in doubt: the year comes first, or the month is named. Raise ValueError.

    >>> {str(typed_date(text)) for text in ("2025-8-5", "2025/08/05", "5 Aug 2025", "August 5th, 2025", "20250805")}
    {'2025-08-05'}
    """
    plain = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text)
    plain = " ".join(re.sub(r"[-‐-―/.,]", " ", plain).split())
    for form in ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d"):
        with suppress(ValueError):
            return datetime.strptime(plain, form).replace(tzinfo=UTC).date()
    try:
        return datetime.fromisoformat(text.strip()).date()
    except ValueError:
        raise ValueError(f"cannot read {text!r} as a date; write it year first, like 2025-08-15") from None
