"""The to-do list: what to mend first, whose work that is, and how many points of score it gains.

Each host's causes become tasks, and `todo_list` joins the tasks that one fix would mend. That happens for a fault in
*shared code*, the library's code outside the host's own scraper, and for *slips*, the faults that cost a host under two
points.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple, get_args

from harness.judge.causes import SLIP_UNDER, Cause, call_of, describe, is_fault, is_worth_a_look, owner_of
from harness.judge.owners import Owner
from harness.judge.scoring import Detail
from harness.judge.verdicts import score_after
from harness.records.observations import KnownIssue
from harness.trends.known import KnownIssues, failures_of
from harness.trends.status import HostStatus, in_words


class HostShare(NamedTuple):
    """One host's part in a task."""

    host: str
    captured: date  # its newest page
    version: str | None  # the release that parsed it
    is_last_seen: bool = False  # the archive has no more pages of it, and these are the last that it had
    lapsed: str = ""  # why a known issue no longer holds it back


@dataclass(frozen=True)
class Task:
    """One fix: of a host's scraper, of a line that several share, or on a site."""

    sources: tuple[HostShare, ...]
    fields: tuple[str, ...]
    title: str
    gain: float  # points of score once all its fields are mended, over all its hosts
    pages: int  # that it would mend
    where: str = ""  # a function of shared code as "file.py:name", or else the place in the scraper
    whose: Owner = "library"
    known: KnownIssue | None = None
    shared_title: str = ""  # if one fix may mend other hosts too: the title under which their tasks are joined
    is_slip: bool = False  # it is listed only if the same slips of several hosts add up
    recipes: float = 0  # how many of the team's it is expected to touch
    recipe_points: float = 0  # the points that those would win, in all

    @property
    def hosts(self) -> tuple[str, ...]:
        """The hosts that it would mend."""
        return tuple(source.host for source in self.sources)

    @property
    def lapsed(self) -> str:
        """Why known issues no longer hold it back. Of several hosts, it names those that had one."""
        lapsed = [source for source in self.sources if source.lapsed]
        if len(self.sources) > 1:
            return "; ".join(f"{source.host}: {source.lapsed}" for source in lapsed)
        return lapsed[0].lapsed if lapsed else ""

    def for_recipes(self, recipes: int, sampled: int) -> "Task":
        """Scale one host's task from its sampled pages to the team's recipes on that host."""
        share = min(1, self.pages / sampled) if sampled else 1
        return replace(self, recipes=share * recipes, recipe_points=self.gain * recipes)


def _share_of(host: str, status: HostStatus) -> HostShare:
    newest = status.sampling.tally.newest if status.sampling else None
    return HostShare(host, date.fromisoformat(newest) if newest else status.day, status.version)


def tasks_of(host: str, status: HostStatus, detail: Detail | None, known: KnownIssues) -> Iterator[Task]:
    """Yield a host's tasks.

    Each owner, the library or the site, gets one task for all its faults, since one fault can hide another. The fields
    that a known issue covers get a task of their own, and so does each fault of shared code.
    """
    source = _share_of(host, status)
    for whose in get_args(Owner):
        failures = failures_of(status, detail, whose)
        fields_by_issue: dict[KnownIssue | None, list[str]] = {}  # None has the fields that no known issue covers
        why_lapsed = {}  # by field: why a known issue no longer covers it
        for field, names in failures.items():
            issue, why_lapsed[field] = known.excuse(host, field, whose, names)
            fields_by_issue.setdefault(issue, []).append(field)
        for issue, fields in fields_by_issue.items():
            if not (detail and status.condition == "scored"):
                tasks = [Task((source,), (), in_words(status), 0, status.pages, whose=whose)]
            elif whose == "site":
                tasks = [_site_task(source, fields, status.pages, detail)]
            else:
                tasks = list(_library_tasks(source, fields, status.pages, detail))
            for task in tasks:
                # Of several reasons, the last in the alphabet is shown, which prefers a new failure to an expiry.
                reasons = sorted(why_lapsed[field] for field in task.fields or fields)
                lapsed = reasons[-1]
                yield replace(task, known=issue, sources=(source._replace(lapsed=lapsed),))
    yield from _slips_of(source, status, detail, known)


def _scored_causes(status: HostStatus, detail: Detail | None) -> list[Cause]:
    return detail["causes"] if detail and status.condition == "scored" else []


def _slips_of(source: HostShare, status: HostStatus, detail: Detail | None, known: KnownIssues) -> Iterator[Task]:
    """Yield a task for each of the library's slips. Those of several sites do not add up: no one fix mends them."""
    for cause in _scored_causes(status, detail):
        is_library_slip = cause["is_slip"] and not cause["is_doubtful"] and owner_of(cause) == "library"
        if is_library_slip and not known.holds(source.host, cause["fields"]):
            task = _task_of(source, cause, cause["loss"] / status.pages)
            title = describe({**cause, "place": ""}, 2) + " (a small fault on each host)"
            yield replace(task, shared_title=task.shared_title or title, is_slip=True)


def last_seen_tasks(host: str, status: HostStatus, detail: Detail | None, known: KnownIssues) -> list[Task]:
    """List the faults of shared code that a host had when the archive last had its pages."""
    sources = (_share_of(host, status)._replace(is_last_seen=True),)
    tasks = tasks_of(host, status, detail, KnownIssues())
    return [
        replace(task, sources=sources) for task in tasks if task.shared_title and not known.holds(host, task.fields)
    ]


def doubts_of(host: str, status: HostStatus, detail: Detail | None, known: KnownIssues) -> list[Task]:
    """List a host's doubtful faults, which are worth a look and are no to-do items."""
    causes = filter(is_worth_a_look, _scored_causes(status, detail))
    return [
        _task_of(_share_of(host, status), cause, cause["loss"] / status.pages)
        for cause in causes
        if not known.holds(host, cause["fields"])
    ]


def _task_of(source: HostShare, cause: Cause, gain: float) -> Task:
    """Make a task of one cause."""
    title = ""
    if call := call_of(cause):
        what = f"the markup of {call.plugin} is left untidy" if call.plugin else "the markup is misread"
        title = f"{cause['fields'][0]}: {what} by {call.where}"
    return Task(
        sources=(source,),
        fields=tuple(cause["fields"]),
        title=describe(cause, 2),
        gain=gain,
        pages=len(cause["pages"]),
        where=cause["function"],
        whose=owner_of(cause),
        shared_title=title,
    )


def _causes_in(detail: Detail, whose: Owner, fields: Sequence[str] | None = None) -> list[Cause]:
    """Give an owner's costly causes, cut down to `fields`."""
    causes: list[Cause] = []
    for cause in detail["causes"]:
        wanted = [field for field in cause["fields"] if fields is None or field in fields]
        if wanted and is_fault(cause) and owner_of(cause) == whose:
            causes.append({**cause, "fields": wanted})
    return causes


def _gain_of(mended: Sequence[str], detail: Detail) -> float:
    """Give the points that all pages together would gain if the fields in `mended` were mended."""
    return sum(pages * (score_after(losses, mended) - score_after(losses)) for losses, pages in detail["losses"])


def _task_for_all(source: HostShare, causes: Sequence[Cause], gain: float) -> Task:
    """Make one task of some causes, under the title of the costliest."""
    first = causes[0]
    fields = tuple(dict.fromkeys(field for cause in causes for field in cause["fields"]))
    also = [field for field in fields if field not in first["fields"]]
    title = describe(first, 2) + (f"; also {', '.join(also)}" if also else "")
    pages = len({page for cause in causes for page in cause["pages"]})
    return Task((source,), fields, title, gain, pages, whose=owner_of(first))


def _site_task(source: HostShare, fields: list[str], pages: int, detail: Detail) -> Task:
    """Make the task of a site. It gains what is left once the library has done its part."""
    causes = _causes_in(detail, "site", fields)
    others = [field for cause in _causes_in(detail, "library") for field in cause["fields"] if field not in fields]
    gain = _gain_of([*fields, *others], detail) - _gain_of(others, detail)
    return _task_for_all(source, causes, min(gain, sum(cause["loss"] for cause in causes)) / pages)


def _library_tasks(source: HostShare, fields: list[str], pages: int, detail: Detail) -> Iterator[Task]:
    """Yield a task for each function of shared code that misreads the host's markup, and one for all else."""
    causes = _causes_in(detail, "library", fields)
    gain = _gain_of(fields, detail)
    if _causes_in(detail, "site", fields):  # On other pages, the same fields lose points that are the site's to win.
        gain = min(gain, sum(cause["loss"] for cause in causes))
    for cause in filter(call_of, causes):
        part = min(cause["loss"], _gain_of(cause["fields"], detail))
        gain -= part
        yield _task_of(source, cause, part / pages)
    rest = [cause for cause in causes if not call_of(cause)]
    if not rest:
        return
    first = rest[0]
    task = _task_for_all(source, rest, gain / pages)
    place = first["place"] or first["shared_place"]
    is_only_a_shared_crash = len(rest) == 1 and first["kind"] == "crash" and bool(first["shared_place"])
    if is_only_a_shared_crash:
        yield replace(task, where=first["function"] or place, shared_title=describe({**first, "place": ""}, 2))
    else:
        yield replace(task, where=place)


def faults_for_letter(detail: Detail) -> list[Cause]:
    """Give the site's certain faults that cost points. Slips alone are not worth a letter."""
    costly = [cause for cause in detail["causes"] if cause["loss"] and not cause["is_doubtful"]]
    of_site = [cause for cause in costly if owner_of(cause) == "site"]
    return of_site if any(map(is_fault, of_site)) else []


def todo_list(tasks: Iterable[Task], newest: str | None) -> list[Task]:
    """Join the tasks that one fix would mend, and sort them. `newest` is the release that is reported on.

    The library's items come before the sites', and known issues last among each. The points that the team's recipes
    would win decide the order, and then the gain.
    """
    joined: dict[object, Task] = {}
    for task in tasks:
        name = task.shared_title if task.shared_title and not task.known else task
        joined[name] = _joined(joined[name], task) if name in joined else task
    return sorted((task for task in joined.values() if _is_listed(task, newest)), key=_sort_key)


def _joined(one: Task, other: Task) -> Task:
    """Make one task of two that have the same shared title."""
    return replace(
        other,
        sources=(*one.sources, *(source for source in other.sources if source.host not in one.hosts)),
        title=other.shared_title,
        gain=one.gain + other.gain,
        pages=one.pages + other.pages,
        is_slip=one.is_slip and other.is_slip,
        recipes=one.recipes + other.recipes,
        recipe_points=one.recipe_points + other.recipe_points,
    )


def _is_listed(task: Task, newest: str | None) -> bool:
    """Tell whether a task goes on the list.

    A slip does only if several hosts have it, and it adds up to more than a slip. A task whose hosts the archive no
    longer has does only if there are several, and the newest release failed on one.
    """
    is_shared = len(task.sources) > 1
    if task.is_slip and not (is_shared and task.gain >= SLIP_UNDER):
        return False
    if all(source.is_last_seen for source in task.sources):
        # What only an older release was seen to do may have been mended since.
        return is_shared and any(source.version == newest for source in task.sources)
    return True


def _sort_key(task: Task) -> tuple[bool, bool, float, float, float, int, tuple[str, ...]]:
    group = task.whose == "site", task.known is not None
    return *group, -task.recipe_points, -task.gain, -task.recipes, -task.pages, task.hosts
