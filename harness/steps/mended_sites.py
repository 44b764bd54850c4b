"""Find the sites that have mended a fault about which a letter was sent."""

from collections.abc import Iterator, Sequence
from datetime import date

from harness.judge.corrections import is_marked_rightly
from harness.judge.scoring import Detail
from harness.page.stating import state
from harness.records.content import SampledPage
from harness.records.stated import PROPERTY_OF
from harness.report import letter
from harness.steps.page_cache import PageCache
from harness.steps.workspace import DataFolder
from harness.trends.known import KnownIssues, Mending, failures_of, fields_in
from harness.trends.status import HostStatus


def mendings_of(
    folder: DataFolder, host: str, status: HostStatus, detail: Detail | None, known: KnownIssues
) -> Iterator[Mending]:
    """Yield each of a host's letters whose faults its newest pages no longer have."""
    if status.condition != "scored" or not status.is_comparable or not status.sampling:
        return
    for issue in known.of(host):
        if not issue.sent:
            continue
        pages = list(folder.store.sample(status.sampling.sample).recipes.values())
        captured = date.fromisoformat(max(page.captured for page in pages)[: len("YYYY-MM-DD")])
        if first_failures := known.covered.get(issue.id):
            # Only the site's faults must be gone: the library may have others in the same fields. A letter to a site
            # that was down is about no field, and a score is then all that it takes.
            fields = fields_in(first_failures)
            failing = failures_of(status, detail, whose="site", slips_too=True)
        elif issue.field and captured >= issue.sent:
            # This data folder never saw the fault, so the pages must be from after the letter, and wholly right.
            fields = {issue.field}
            failing = failures_of(status, detail, slips_too=True)
        else:
            continue
        if all(field not in failing and _is_right(folder.cache, host, pages, field) for field in fields):
            yield Mending(issue, captured, len(pages))


def _is_right(cache: PageCache, host: str, pages: Sequence[SampledPage], field: str) -> bool:
    """Tell whether some page's markup has a field right, and none has it wrong.

    The markup itself is judged, since a fault also vanishes when a new release works round it.
    """
    if field not in letter.PROPERTIES:
        return False
    found = set()  # of True, False, and None for a page that does not show it
    for reading in filter(None, (cache.reading(host, page) for page in pages)):
        lists = {name: reading.markup.get(key, []) for name, key in PROPERTY_OF.items()}
        found.add(is_marked_rightly(field, state(reading, lists)))
    return True in found and False not in found
