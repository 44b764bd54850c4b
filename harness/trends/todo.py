"""The to-do list: what to mend first, with one item for each fix."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from harness.judge.causes import Cause, describe
from harness.store.store import Store
from harness.trends.blame import unpublished
from harness.trends.known_issues import KnownIssue
from harness.trends.status import HostStatus, in_words

_SITE_TROUBLE = {"moved": 75, "no-recipes": 75, "down": 25}  # the points that each is weighed at
_TRUSTED_FROM = 5  # pages


@dataclass
class Task:
    title: str
    for_owner: bool  # only the site's owner can mend it at the root
    known: KnownIssue | None = None
    lapsed: str = ""  # why a known issue no longer holds it back
    hosts: list[str] = field(default_factory=list)
    gain: float = 0  # points of score, over all its hosts, discounted where few pages show it


@dataclass(frozen=True)
class _Failure:
    host: str
    names: dict[str, str]  # for each field, a name that outlasts a change of line numbers
    title: str
    shared_title: str | None
    for_owner: bool
    gain: float


class TodoList:
    def __init__(self, store: Store, known: Sequence[KnownIssue], today: date) -> None:
        self._store, self._today = store, today
        self._known: dict[str, list[KnownIssue]] = {}
        for issue in known:
            self._known.setdefault(issue.host, []).append(issue)
        self._tasks: dict[object, Task] = {}

    def add(self, host: str, standing: HostStatus, causes: Iterable[Cause]) -> None:
        failures = list(_failures(host, standing, causes))
        covers = [(issue, self._covered_by(issue, failures)) for issue in self._known.get(host, ())]
        for failure in failures:
            known, lapsed = self._excuse(failure, covers)
            shared = failure.shared_title if not known and not lapsed else None
            task = Task(failure.title, failure.for_owner, known, lapsed)
            task = self._tasks.setdefault(shared or (host, failure.title, *failure.names), task)
            if host not in task.hosts:
                task.hosts.append(host)
            task.gain += failure.gain
            if shared and len(task.hosts) > 1:
                task.title = shared

    def _covered_by(self, issue: KnownIssue, failures: list[_Failure]) -> list[str]:
        names = {name for failure in failures for of, name in failure.names.items() if issue.field in (None, of)}
        return self._store.acknowledged(issue.id, sorted(names))

    def _excuse(self, failure: _Failure, covers: list[tuple[KnownIssue, list[str]]]) -> tuple[KnownIssue | None, str]:
        about = [(issue, names) for issue, names in covers if issue.field is None or issue.field in failure.names]
        current = [(issue, names) for issue, names in about if issue.expires >= self._today]
        if current and set(failure.names.values()) <= {name for _, names in current for name in names}:
            return current[0][0], ""
        if current:
            return None, "the failure is not the one that its known issue covers"
        return None, f"its known issue expired on {about[0][0].expires}" if about else ""

    def tasks(self) -> list[Task]:
        return sorted(self._tasks.values(), key=lambda task: (task.known is not None, -task.gain, task.hosts))


def _failures(host: str, standing: HostStatus, causes: Iterable[Cause]) -> Iterator[_Failure]:
    trust = min(1, standing.pages / _TRUSTED_FROM) ** 0.5
    if standing.condition in _SITE_TROUBLE:
        gain, for_owner = _SITE_TROUBLE[standing.condition] * trust, standing.condition != "moved"
        yield _Failure(
            host, {"": f"{standing.condition} {standing.moved_to}"}, in_words(standing), None, for_owner, gain
        )
        return
    counted: set[int] = set()
    for cause in causes:
        if not cause["decides"]:
            continue
        for_owner = len(unpublished(cause)) == len(cause["fields"]) and not cause["unmarked"]
        # Shared code that finds nothing to read is doing its job: a fix there would mend no host.
        is_shared = cause["shared_place"] and (cause["kind"] == "crash" or cause["held"] == cause["fields"])
        shared_title = describe({**cause, "place": cause["shared_place"]}, 2) if is_shared else None
        # A lesser fault on pages that already fail brings little until the worse one is mended.
        fresh = len(set(cause["pages"]) - counted) / len(cause["pages"])
        counted.update(cause["pages"])
        gain = cause["loss"] / standing.pages * trust * max(fresh, 0.1) * (0.5 if for_owner else 1)
        names = {name: f"{name} {cause['kind']} {cause['what']}" for name in cause["fields"]}
        yield _Failure(host, names, describe(cause, 2), shared_title, for_owner, gain)
