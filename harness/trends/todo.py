"""The to-do list: what to mend first, and how many points of score that gains."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from harness.judge.causes import SLIP_UNDER, Cause, call_of, describe, is_fault, is_worth_a_look
from harness.judge.scoring import Detail
from harness.judge.verdicts import score_after
from harness.records.observations import KnownIssue
from harness.trends.known import KnownIssues, failures_of
from harness.trends.status import HostStatus, crashes, in_words


@dataclass(frozen=True)
class Task:
    """One fix: of a host's scraper, of a line that several share, or on a site."""

    hosts: tuple[str, ...]
    fields: tuple[str, ...]
    title: str
    gain: float  # points of score once all its fields are mended, over all its hosts
    pages: int  # that it would mend
    where: str = ""  # a function of shared code as "file.py:name", or else the place in the scraper
    for_owner: bool = False  # only the site's owner can mend it
    known: KnownIssue | None = None
    lapsed: str = ""  # why a known issue no longer holds it back
    shared_title: str = ""  # its title as a fix of shared code, if that is all there is to it
    is_slip: bool = False  # it is listed only if the same slips of several hosts add up
    recipes: float = 0  # how many of the team's it is expected to touch
    recipe_points: float = 0  # the points that those would win, in all

    def for_recipes(self, recipes: int, sampled: int) -> "Task":
        """Scale one host's task from its sampled pages to the team's recipes on that host."""
        share = min(1, self.pages / sampled) if sampled else 1
        return replace(self, recipes=share * recipes, recipe_points=self.gain * recipes)


def _costly(detail: Detail | None) -> list[Cause]:
    return [cause for cause in detail["causes"] if is_fault(cause)] if detail else []


def tasks_of(host: str, status: HostStatus, detail: Detail | None, known: KnownIssues) -> Iterator[Task]:
    """Yield one task for all that is wrong with a host, since one fault can mask another, and one a known issue."""
    excuses = {field: known.excuse(host, field, names) for field, names in failures_of(status, detail).items()}
    for issue in dict.fromkeys(issue for issue, _ in excuses.values()):
        fields = [field for field in excuses if excuses[field][0] == issue]
        if detail and status.condition == "scored":
            tasks = list(_scraper_tasks(host, fields, status.pages, detail))
        else:
            for_owner = status.condition != "moved" and not crashes(status)
            tasks = [Task((host,), (), in_words(status), 0, status.pages, for_owner=for_owner)]
        yield from (replace(task, known=issue, lapsed=max(excuses[field][1] for field in fields)) for task in tasks)
    for cause in detail["causes"] if detail and status.condition == "scored" else ():
        if cause.get("is_slip") and not cause.get("is_doubtful") and not _is_known(host, cause, known):
            task = _task_of(host, cause, cause["loss"] / status.pages)
            title = describe({**cause, "place": "", "as_markup": False}, 2) + " (a slip on each host)"
            yield replace(task, shared_title=task.shared_title or title, is_slip=True)


def doubts_of(host: str, status: HostStatus, detail: Detail | None, known: KnownIssues) -> list[Task]:
    """List a host's doubtful faults, which are worth a look and are no to-do items."""
    causes = filter(is_worth_a_look, detail["causes"] if detail and status.condition == "scored" else ())
    return [
        _task_of(host, cause, cause["loss"] / status.pages) for cause in causes if not _is_known(host, cause, known)
    ]


def _is_known(host: str, cause: Cause, known: KnownIssues) -> bool:
    return any(issue.field in (None, *cause["fields"]) and issue.expires >= known.today for issue in known.of(host))


def _task_of(host: str, cause: Cause, gain: float) -> Task:
    title = ""
    if call := call_of(cause):
        what = f"the markup of {call.plugin} is left untidy" if call.plugin else "the markup is misread"
        title = f"{cause['fields'][0]}: {what} by {call.where}"
    where = cause.get("function", "")
    return Task(
        (host,), tuple(cause["fields"]), describe(cause, 2), gain, len(cause["pages"]), where, shared_title=title
    )


def _scraper_tasks(host: str, fields: list[str], pages: int, detail: Detail) -> Iterator[Task]:
    """Yield a task for each function of shared code that misreads the host's markup, and one for all else."""

    def gain_of(mended: list[str]) -> float:
        return sum(alike * (score_after(losses, mended) - score_after(losses)) for losses, alike in detail["losses"])

    causes: list[Cause] = [
        {**cause, "fields": own} for cause in _costly(detail) if (own := [f for f in cause["fields"] if f in fields])
    ]
    gain = gain_of(fields)
    for cause in filter(call_of, causes):
        gain -= (part := min(cause["loss"], gain_of(cause["fields"])))
        yield _task_of(host, cause, part / pages)
    if causes := [cause for cause in causes if not call_of(cause)]:
        first, *others = causes
        fields = list(dict.fromkeys(field for cause in causes for field in cause["fields"]))
        also = [field for field in fields if field not in first["fields"]]
        is_shared = not others and first["kind"] == "crash" and first["shared_place"]
        yield Task(
            (host,),
            tuple(fields),
            describe(first, 2) + (f"; also {', '.join(also)}" if also else ""),
            gain / pages,
            len({page for cause in causes for page in cause["pages"]}),
            (first.get("function") if is_shared else "") or first["place"] or first["shared_place"],
            shared_title=describe({**first, "place": ""}, 2) if is_shared else "",
        )


def todo_list(tasks: Iterable[Task]) -> list[Task]:
    """Join the hosts that have one fault of shared code, or slip alike.

    The points that the team's recipes would win decide the order, and then the gain. Known issues come last.
    """
    joined: dict[object, Task] = {}
    for task in tasks:
        name = task.shared_title if task.shared_title and not task.known and not task.lapsed else task
        if other := joined.get(name):
            hosts, gain, pages = (
                tuple(dict.fromkeys(other.hosts + task.hosts)),
                other.gain + task.gain,
                other.pages + task.pages,
            )
            task = replace(task, hosts=hosts, title=task.shared_title, gain=gain, pages=pages)
            task = replace(task, is_slip=task.is_slip and other.is_slip)
            task = replace(
                task, recipes=other.recipes + task.recipes, recipe_points=other.recipe_points + task.recipe_points
            )
        joined[name] = task
    listed = (task for task in joined.values() if not task.is_slip or (len(task.hosts) > 1 and task.gain >= SLIP_UNDER))
    return sorted(listed, key=_place)


def _place(task: Task) -> tuple[bool, float, float, float, int, tuple[str, ...]]:
    return task.known is not None, -task.recipe_points, -task.gain, -task.recipes, -task.pages, task.hosts
