"""What the answer to /robots.txt allows. Protego reads the rules, and this file decides what an error means."""

import re
from dataclasses import dataclass

from protego import Protego

from harness.collector.answers import Answer
from harness.collector.downloader import ROBOT_NAME
from harness.collector.job import StopReason

# A User-agent line, with the misspellings that Protego accepts. The group is the robot's name.
_AGENT_LINE = re.compile(r"\s*user[- ]?agent(?:\s*:|\s)\s*([^#\s][^#]*)", re.IGNORECASE)


@dataclass(frozen=True)
class Robots:
    """A site's rules for tardir, or else why they could not be read."""

    rules: Protego | None = None
    """None if robots.txt could not be read. Then nothing is allowed."""
    stop_reason: StopReason = StopReason.FORBIDDEN
    """Why the visit ends if there are no rules. `detail` says more."""
    detail: str = "robots.txt"
    sitemaps: tuple[str, ...] = ()

    def allows(self, url: str) -> bool:
        """Tell whether tardir may ask for a URL."""
        return self.rules is not None and self.rules.can_fetch(url, ROBOT_NAME)

    @property
    def gap(self) -> float:
        """The seconds between requests that the site asks for, or 0."""
        if self.rules is None:
            return 0
        gap = max(0, self.rules.crawl_delay(ROBOT_NAME) or 0)
        rate = self.rules.request_rate(ROBOT_NAME)
        if rate and rate.requests:
            gap = max(gap, rate.seconds / rate.requests)
        return gap


def _with_exact_agent(line: str) -> str:
    """Rewrite a User-agent line so that it names `tardir`, `*` or `another`. Other lines stay as they are.

    RFC 9309 compares whole names. Protego matches by prefix: it would take `tar` for tardir, and not `tardir/0.1.0`.
    """
    agent = _AGENT_LINE.match(line)
    if agent is None:
        return line
    if ROBOT_NAME in re.findall(r"[\w-]+", agent[1].lower()):
        return f"User-agent: {ROBOT_NAME}"
    if agent[1].split()[0] == "*":
        return "User-agent: *"
    return "User-agent: another"


def robots_from(answer: Answer) -> Robots:
    """Read the last answer to a request for robots.txt. Only a file, or a clear "there is none", allows anything."""
    detail = f"robots.txt gave {answer.status}"
    if answer.is_ok:
        rules = Protego.parse("\n".join(map(_with_exact_agent, answer.text.splitlines())))
        return Robots(rules, sitemaps=tuple(rules.sitemaps))
    if 300 <= answer.status < 400:
        return Robots(None, StopReason.OUTAGE, "the redirects of robots.txt lead to no file")
    # RFC 9309 would let a crawler go on after these, but a site that hides even this file is blocking us.
    if answer.status in (401, 403, 451):
        return Robots(None, StopReason.FORBIDDEN, detail)
    # These come from a proxy or gateway on the way to the site.
    if answer.status in (407, 502, 504):
        return Robots(None, StopReason.UNREACHABLE, detail)
    if answer.is_refusal:
        return Robots(None, StopReason.ASKED_TO_WAIT, detail)
    # There is no file, so all is allowed. A 408 is only a timeout, and does not say that.
    if 400 <= answer.status < 500 and answer.status != 408:
        return Robots(Protego.parse(""))
    return Robots(None, StopReason.OUTAGE, detail)
