"""What an audit found, by host and cause, for the terminal."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from harness.phrases import count, some_of
from harness.report import terminal

_MOST_HOSTS = 20
_MOST_CAUSES = 4
# An address's state is the words that follow its count in the summary.
_RIGHT, _WRONG = "right", "wrong"
_UNSUPPORTED = "on a host that the library lacks"
_ABSENT = "absent from the source"
_IN_WORDS = {
    "absent": _ABSENT,
    "failed": "answered with an error",
    "migrated": "redirected to another host",
    "unresolved": "redirected to a page that the source lacks, or in a loop",
    "truncated": "cut short",
    "too-large": "too large",
    "not-recipe": "with no recipe on the page",
}


@dataclass
class _Host:
    states: Counter[str] = field(default_factory=Counter)
    causes: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)  # an address for each cause


class AuditSummary:
    """Counts the lines of an audit as they are written."""

    def __init__(self) -> None:
        self._hosts = defaultdict[str, _Host](_Host)
        self._days: set[str] = set()  # on which the parsed pages were captured

    def add(self, line: Mapping[str, Any]) -> Mapping[str, Any]:
        """Count a line, and hand it on."""
        host = self._hosts[line["host"]]
        host.states[_state_of(line)] += 1
        for cause in line["faults"]:
            host.causes[cause] += 1
            host.examples.setdefault(cause, line["indexed"])
        if line["results"]:
            self._days.add(line["captured"][:10])
        return line

    def show(self, library: str, total: int, source: str) -> None:
        """Print the totals, the hosts with most wrong recipes and their causes, and what could not be judged."""
        states = sum((host.states for host in self._hosts.values()), Counter[str]())
        judged = states[_RIGHT] + states[_WRONG]
        terminal.say(f"\nChecked {states.total():,} of the index's {count(total, 'recipe')} with {library}.", "bold")
        if judged:
            first, last = min(self._days), max(self._days)
            dates = f"of {first}" if first == last else f"from {first} to {last}"
            terminal.say(f"{states[_WRONG]:,} wrong and {states[_RIGHT]:,} right, on pages {dates}.", "bold")
        self._show_wrong()
        if states.total() > judged:
            terminal.say(f"\nNot judged: {states.total() - judged:,}")
        for state, number in states.most_common():
            if state not in (_RIGHT, _WRONG):
                hosts = [f"{name} ({host.states[state]:,})" for name, host in self._hosts_with(state)]
                terminal.say(f"  {number:,} {state}: {some_of(hosts, 3)}")
        if source == "squid" and states[_ABSENT]:
            terminal.say(
                "squid also misses a page that it stored for other headers. If the crawler sets its own, "
                "give them as --squid-user-agent and --squid-accept-encoding."
            )

    def _hosts_with(self, state: str) -> list[tuple[str, _Host]]:
        """Give the hosts that have addresses in a state, the one with most first."""
        having = [(name, host) for name, host in self._hosts.items() if host.states[state]]
        return sorted(having, key=lambda each: -each[1].states[state])

    def _show_wrong(self) -> None:
        hosts = self._hosts_with(_WRONG)
        for name, host in hosts[:_MOST_HOSTS]:
            wrong = host.states[_WRONG]
            terminal.say(f"\n{name}: {wrong:,} of {wrong + host.states[_RIGHT]:,} wrong", "red")
            for cause, number in host.causes.most_common(_MOST_CAUSES):
                terminal.say(f"  {number:,} × {cause}")
                terminal.say(f"      such as {host.examples[cause]}", "dim")
            if len(host.causes) > _MOST_CAUSES:
                terminal.say(f"  And {count(len(host.causes) - _MOST_CAUSES, 'more cause')}.")
        if rest := hosts[_MOST_HOSTS:]:
            wrong = sum(host.states[_WRONG] for _, host in rest)
            terminal.say(f"\nAnd {wrong:,} wrong on {count(len(rest), 'more host')}.")


def _state_of(line: Mapping[str, Any]) -> str:
    """Say whether an address's recipe is right or wrong, or why it was not judged."""
    if not line["supported"]:
        return _UNSUPPORTED
    for result in line["results"].values():
        if result["outcome"] == "needs-network":
            return "whose scraper needs the network"
        if result.get("unchecked") and not line["faults"]:
            return "that tardir could not read"
        return _WRONG if line["faults"] else _RIGHT
    return _IN_WORDS[line["skipped"] or line["content"]]
