"""Figures as people read them."""

import math
import re

from harness.trends.status import HostStatus, in_words


def score(value: float | None) -> str:
    """Rounded down, so that only a flawless host shows 100."""
    return "–" if value is None else str(math.floor(value + 1e-9))


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{0 if seconds >= 0.01 else 1}f} ms"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.1f} MB"


def state(standing: HostStatus) -> str:
    return score(standing.score) if standing.condition == "scored" else in_words(standing)


def code(text: str, longest: int = 200) -> str:
    """A Markdown code span for a table cell or a line. Whatever the text holds stays text."""
    text = "".join(c if c.isprintable() else " " for c in text[:longest]) + ("…" if len(text) > longest else "")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    # A table ends its cell at any bar, even within code, and a backslash before it has its own rules.
    text = text.replace("|", "¦").strip() or " "
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
