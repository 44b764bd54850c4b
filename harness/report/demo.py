"""Marks the demo's output as made up, so that nobody takes it for news of the real sites.

The code that computes or lays out a result does not know of the demo. Whatever finally writes, prints or sends a result
passes it through one of these functions, with the store that it came from. They leave real results as they are, except
that a JSON document always says whether it is made up.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from harness.records.metrics import Metric
from harness.report import terminal

NOTICE = "Made-up data: the demo's pages say nothing about the real sites."
METRIC_PREFIX = "demo."


class ResultStore(Protocol):
    """All that this module needs of the store."""

    made_up: bool


def say_notice(store: ResultStore, *, after_blank_line: bool = False) -> None:
    """Print the notice under the demo's results."""
    if store.made_up:
        terminal.say(f"\n{NOTICE}" if after_blank_line else NOTICE, "bold")


def mark_sentence(store: ResultStore, sentence: str) -> str:
    """Add the notice to the end of a sentence."""
    return f"{sentence} {NOTICE}" if store.made_up else sentence


def mark_markdown(store: ResultStore, text: str) -> str:
    """Put the notice under a document's title."""
    if not store.made_up:
        return text
    title, body = text.split("\n\n", 1)
    return f"{title}\n\n{NOTICE}\n\n{body}"


def mark_bug_report(store: ResultStore, text: str) -> str:
    """Put the notice in the place of the advice on filing the report, which stands under its title."""
    if not store.made_up:
        return text
    title, _advice, body = text.split("\n\n", 2)
    return f"{title}\n\n{NOTICE}\n\n{body}"


def mark_json(store: ResultStore, document: Mapping[str, Any], *, before: str | None = None) -> dict[str, Any]:
    """Add the key `made_up`, true or false, before the key of that name or else at the end."""
    items = list(document.items())
    position = list(document).index(before) if before else len(items)
    items.insert(position, ("made_up", store.made_up))
    return dict(items)


def mark_json_lines(
    store: ResultStore, lines: Iterable[Mapping[str, Any]], *, before: str | None = None
) -> Iterable[Mapping[str, Any]]:
    """Add `"made_up": true` to each of the demo's lines. Real lines get no such key."""
    if not store.made_up:
        return lines
    return (mark_json(store, line, before=before) for line in lines)


def mark_metrics(store: ResultStore, metrics: Iterable[Metric]) -> Iterable[Metric]:
    """Put the demo's metrics under `demo.`, so that they never join a real series."""
    if not store.made_up:
        return metrics
    return (Metric(METRIC_PREFIX + name, value, timestamp) for name, value, timestamp in metrics)


def where_metrics_go(store: ResultStore) -> str:
    """Give the words that tell where the demo's metrics are, to follow "Sent 10 metrics to HOST:PORT"."""
    return f", all under `{METRIC_PREFIX}`" if store.made_up else ""


def feed_title_prefix(store: ResultStore) -> str:
    """Give the words that begin the title of the feed, and that of each entry."""
    return "Made-up demo: " if store.made_up else ""


def dashboard_template(store: ResultStore) -> str:
    """Name the dashboard's template. The demo's is the usual one with banners."""
    return "demo.html" if store.made_up else "index.html"
