"""Getting the chosen releases ready, and recording those that are broken."""

import logging
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor

from harness.errors import TardirError
from harness.records.parsing import Environment, Release
from harness.releases import catalog, choice, environments
from harness.report import terminal
from harness.steps.workspace import Workspace

log = logging.getLogger(__name__)


def chosen_releases(work: Workspace, choices: Sequence[str], *, refresh: bool = True) -> list[Release]:
    return choice.choose(catalog.known_releases(refresh=refresh), choices, work.parser_date)


def working_environments(work: Workspace, releases: Sequence[Release]) -> Generator[Environment]:
    """The first is sure to come. While one is in use, the next is being made."""
    failures: list[str] = []
    with ThreadPoolExecutor(1) as background:
        upcoming = None
        for n, release in enumerate(releases):
            if len(failures) < n:
                work.budget.check()
            if not environments.is_ready(release.version):
                terminal.note(f"Installing recipe-scrapers {release.version}")
            try:
                environment = upcoming.result() if upcoming else environments.prepare(release)
            except environments.BrokenReleaseError as error:
                work.store.add_broken_release(release, str(error))
                failures.append(f"recipe-scrapers {release.version} is broken: it {error}")
                environment = None
            except environments.CannotInstallError as error:
                if len(failures) == n:  # An older release must not pass for the newest because the network is down.
                    raise
                failures.append(str(error))
                environment = None
            # The first is left alone, since a command may want no other.
            is_ahead = len(failures) < n and n + 1 < len(releases)
            upcoming = background.submit(environments.prepare, releases[n + 1]) if is_ahead else None
            if environment:
                work.store.add_release(environment)
                yield environment
            elif len(failures) < len(releases):
                log.warning("%s", failures[-1])
    if len(failures) == len(releases):
        raise TardirError(f"no release could be used: {failures[-1]}")


def newest_environment(work: Workspace, releases: Sequence[Release]) -> Environment:
    return next(working_environments(work, releases))
