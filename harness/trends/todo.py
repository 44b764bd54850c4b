"""The to-do list: what to mend first, whose work that is, and how many points of score it gains."""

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
    shared_title: str = ""  # its title as a fix of shared code, if that is all there is to it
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
        return "; ".join(f"{each.host}: {each.lapsed}" if self.sources[1:] else each.lapsed for each in lapsed)

    def for_recipes(self, recipes: int, sampled: int) -> "Task":
        """Scale one host's task from its sampled pages to the team's recipes on that host."""
        share = min(1, self.pages / sampled) if sampled else 1
        return replace(self, recipes=share * recipes, recipe_points=self.gain * recipes)


def _source(host: str, status: HostStatus) -> HostShare:
    newest = status.sampling and status.sampling.tally.newest
    return HostShare(host, date.fromisoformat(newest) if newest else status.day, status.version)


def tasks_of(host: str, status: HostStatus, detail: Detail | None, known: KnownIssues) -> Iterator[Task]:
    """Yield one task for all of an owner's faults on a host, since one can mask another, and one a known issue."""
    source = _source(host, status)
    for whose in get_args(Owner):
        failures = failures_of(status, detail, whose)
        excuses = {field: known.excuse(host, field, whose, names) for field, names in failures.items()}
        for issue in dict.fromkeys(issue for issue, _ in excuses.values()):
            fields = [field for field in excuses if excuses[field][0] == issue]
            if not (detail and status.condition == "scored"):
                tasks = [Task((source,), (), in_words(status), 0, status.pages, whose=whose)]
            elif whose == "site":
                tasks = [_site_task(source, fields, status.pages, detail)]
            else:
                tasks = list(_library_tasks(source, fields, status.pages, detail))
            for task in tasks:
                lapsed = max(excuses[field][1] for field in task.fields or fields)
                yield replace(task, known=issue, sources=(source._replace(lapsed=lapsed),))
    for cause in detail["causes"] if detail and status.condition == "scored" else ():
        # The slips of several sites do not add up, since no one fix mends them.
        is_library_slip = cause["is_slip"] and not cause["is_doubtful"] and owner_of(cause) == "library"
        if is_library_slip and not known.holds(host, cause["fields"]):
            task = _task_of(source, cause, cause["loss"] / status.pages)
            title = describe({**cause, "place": ""}, 2) + " (a small fault on each host)"
            yield replace(task, shared_title=task.shared_title or title, is_slip=True)


def last_seen_tasks(host: str, status: HostStatus, detail: Detail | None, known: KnownIssues) -> list[Task]:
    """List the faults of shared code that a host had when the archive last had its pages."""
    sources = (_source(host, status)._replace(is_last_seen=True),)
    tasks = tasks_of(host, status, detail, KnownIssues())
    return [replace(t, sources=sources) for t in tasks if t.shared_title and not known.holds(host, t.fields)]


def doubts_of(host: str, status: HostStatus, detail: Detail | None, known: KnownIssues) -> list[Task]:
    """List a host's doubtful faults, which are worth a look and are no to-do items."""
    causes = filter(is_worth_a_look, detail["causes"] if detail and status.condition == "scored" else ())
    return [
        _task_of(_source(host, status), cause, cause["loss"] / status.pages)
        for cause in causes
        if not known.holds(host, cause["fields"])
    ]


def _task_of(source: HostShare, cause: Cause, gain: float) -> Task:
    title = ""
    if call := call_of(cause):
        what = f"the markup of {call.plugin} is left untidy" if call.plugin else "the markup is misread"
        title = f"{cause['fields'][0]}: {what} by {call.where}"
    fields, pages, where = tuple(cause["fields"]), len(cause["pages"]), cause["function"]
    return Task((source,), fields, describe(cause, 2), gain, pages, where, owner_of(cause), shared_title=title)


def _causes_in(detail: Detail, whose: Owner, fields: Sequence[str] | None = None) -> list[Cause]:
    """Give an owner's costly causes, cut down to those fields."""
    return [
        {**cause, "fields": own}
        for cause in filter(is_fault, detail["causes"])
        if owner_of(cause) == whose and (own := [f for f in cause["fields"] if fields is None or f in fields])
    ]


def _gain_of(mended: Sequence[str], detail: Detail) -> float:
    return sum(alike * (score_after(losses, mended) - score_after(losses)) for losses, alike in detail["losses"])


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
    causes, gain = _causes_in(detail, "library", fields), _gain_of(fields, detail)
    if _causes_in(detail, "site", fields):  # On other pages, the same fields lose points that are the site's to win.
        gain = min(gain, sum(cause["loss"] for cause in causes))
    for cause in filter(call_of, causes):
        gain -= (part := min(cause["loss"], _gain_of(cause["fields"], detail)))
        yield _task_of(source, cause, part / pages)
    if causes := [cause for cause in causes if not call_of(cause)]:
        first, *others = causes
        is_shared = not others and first["kind"] == "crash" and first["shared_place"]
        yield replace(
            _task_for_all(source, causes, gain / pages),
            where=(first["function"] if is_shared else "") or first["place"] or first["shared_place"],
            shared_title=describe({**first, "place": ""}, 2) if is_shared else "",
        )


def todo_list(tasks: Iterable[Task], newest: str | None) -> list[Task]:
    """Join the hosts that have one fault of shared code, or slip alike. `newest` is the release that is reported on.

    The library's items come before the sites', and known issues last among each. The points that the team's recipes
    would win decide the order, and then the gain.
    """
    joined: dict[object, Task] = {}
    for task in tasks:
        name = task.shared_title if task.shared_title and not task.known else task
        joined[name] = _joined(joined[name], task) if name in joined else task
    return sorted((task for task in joined.values() if _is_listed(task, newest)), key=_place)


def _joined(one: Task, other: Task) -> Task:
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
    is_shared = len(task.sources) > 1
    if all(source.is_last_seen for source in task.sources):
        # What only an older release was seen to do may have been mended since.
        is_shared = is_shared and any(source.version == newest for source in task.sources)
        return is_shared and (not task.is_slip or task.gain >= SLIP_UNDER)
    return not task.is_slip or (is_shared and task.gain >= SLIP_UNDER)


def _place(task: Task) -> tuple[bool, bool, float, float, float, int, tuple[str, ...]]:
    group = task.whose == "site", task.known is not None
    return *group, -task.recipe_points, -task.gain, -task.recipes, -task.pages, task.hosts
