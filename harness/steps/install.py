"""The install step: get the chosen releases ready, and record those that are broken.

A release is *broken* if its own code keeps it from being installed or imported. It is then reported and passed over.
One that *cannot be installed*, for a reason such as the network, is an error of the run.
"""

import logging
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

from harness.budget import in_words
from harness.dates import today
from harness.errors import TardirError
from harness.phrases import count, some_of
from harness.records.parsing import Environment, Release
from harness.releases import catalog, choice, environments
from harness.report import terminal
from harness.steps.workspace import Workspace

log = logging.getLogger(__name__)
_MADE_AHEAD = 2  # environments that are made in the background, while an earlier one is in use
# For one release, with uv's cache warm.
_SECONDS_TO_INSTALL = 3
_MEGABYTES_INSTALLED = 10


def chosen_releases(work: Workspace, choices: Sequence[str], *, refresh: bool = True) -> list[Release]:
    """Give the releases that `--releases` and the parser date select, highest first."""
    return choice.choose(catalog.known_releases(refresh=refresh), choices, work.parser_date)


def newest_environment(work: Workspace, releases: Sequence[Release]) -> Environment:
    """Give the environment of the first release that is not broken.

    Raise if there is none, or if one cannot be installed: an older release must not pass for the newest because the
    network is down.
    """
    for release in releases:
        try:
            return _recorded(work, release, _begin(release, None))
        except environments.BrokenReleaseError as error:
            problem = f"recipe-scrapers {release.version} is broken: it {error}"
            if release is releases[-1]:
                raise TardirError(f"no release could be used: {problem}") from None
            log.warning("%s", problem)
    raise TardirError("no release was chosen")


def release_behind(work: Workspace, environment: Environment) -> Environment:
    """Give the environment of the release that a checkout stems from. A release stands for itself."""
    if environment.release:
        return environment
    return newest_environment(work, chosen_releases(work, [f"=={environment.origin}"], refresh=False))


def older_environments(
    work: Workspace, releases: Sequence[Release], newest: Environment, given: list[Environment] | None = None
) -> Generator[Environment]:
    """Yield an environment for each release after the newest that works. The next ones are made meanwhile.

    Each is also added to `given`. At the end, raise if some could not be installed through no fault of their own.
    """
    older = _older(releases, newest)
    lacking: dict[str, TardirError] = {}
    background = ThreadPoolExecutor(_MADE_AHEAD)
    try:
        made = [_begin(release, background) for release in older[:_MADE_AHEAD]]
        for n, release in enumerate(older):
            work.budget.check()
            if n + _MADE_AHEAD < len(older):
                made.append(_begin(older[n + _MADE_AHEAD], background))
            try:
                environment = _recorded(work, release, made.pop(0))
            except environments.BrokenReleaseError as error:
                log.warning("recipe-scrapers %s is broken: it %s", release.version, error)
            except environments.CannotInstallError as error:
                lacking[release.version] = error
            else:
                if given is not None:
                    given.append(environment)
                yield environment
    finally:
        background.shutdown(cancel_futures=True)
    if lacking:
        raise TardirError(f"{some_of(list(lacking))} did not run, and will next time: {next(iter(lacking.values()))}")


def environments_with(
    work: Workspace,
    host: str,
    releases: Sequence[Release],
    newest: Environment,
    given: list[Environment],
    *,
    try_all: bool,
) -> Generator[Environment]:
    """Yield as `older_environments` does, but only those that support a host, and say how long that may take.

    Unless `try_all`, stop where the host's support seems to begin: after two releases in a row that lack it.
    """
    # For each release that has been installed, now or earlier: whether it supports the host.
    supports = {version: host in found.hosts for version, found in work.store.releases().items() if found.hosts}
    older = _older(releases, newest)

    def wanted() -> list[Release]:
        candidates = older if try_all else _since_support_began(older, supports)
        return [release for release in candidates if supports.get(release.version, True)]

    if to_install := [release for release in wanted() if not environments.is_ready(release.version)]:
        _show_plan(len(to_install), "" if try_all else f"; none from before {host} was supported")
    with closing(older_environments(work, wanted(), newest, given)) as found:
        for environment in found:
            supports[environment.name] = host in environment.scrapers
            if supports[environment.name]:
                yield environment
            elif set(wanted()).isdisjoint(_older(older, environment)):
                break
    if untried := [release for release in older if release.version not in supports and release not in wanted()]:
        terminal.note(f"Not tried: {count(len(untried), 'release')} from before {host}. `--releases all` tries them.")


def _since_support_began(highest_first: Sequence[Release], supports: Mapping[str, bool]) -> Sequence[Release]:
    """Cut the list after two releases in a row that lack a host, unless a lower one is known to have it."""
    for end in range(2, len(highest_first)):
        known = [supports.get(release.version) for release in highest_first[end - 2 :]]
        if known[:2] == [False, False] and not any(known):
            return highest_first[:end]
    return highest_first


def _show_plan(releases: int, remark: str) -> None:
    time = in_words(releases * _SECONDS_TO_INSTALL)
    size = f"{releases * _MEGABYTES_INSTALLED:,} MB"
    terminal.note(f"Plan: install up to {count(releases, 'release')}, in {time} and {size}{remark}.")


def _older(releases: Sequence[Release], newest: Environment) -> Sequence[Release]:
    """Give the releases that come after an environment's own in the list, or all if it is none of them."""
    return releases[releases.index(newest.release) + 1 :] if newest.release in releases else releases


def _begin(release: Release, background: ThreadPoolExecutor | None) -> Future[Environment] | None:
    """Say so if a release has to be installed. Given threads, begin to get it ready in one of them."""
    if not environments.is_ready(release.version):
        terminal.note(f"Installing recipe-scrapers {release.version}")
    return background.submit(environments.prepare, release) if background else None


def _recorded(work: Workspace, release: Release, begun: Future[Environment] | None) -> Environment:
    """Get a release ready, or wait for the thread that does, and record whether it works."""
    try:
        environment = begun.result() if begun else environments.prepare(release)
    except environments.BrokenReleaseError as error:
        work.ledger.add_failed_install(release, str(error), today())
        raise
    if work.writes_history:
        work.store.withdraw_impostors(environment)
    work.ledger.add_install(release, environment, today())
    return environment
