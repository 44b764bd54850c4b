"""Getting the chosen releases ready, and recording those that are broken."""

import logging
from collections.abc import Generator, Sequence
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
_MADE_AHEAD = 2
_SECONDS_TO_INSTALL, _MEGABYTES_INSTALLED = 3, 10  # for one release, with uv's cache warm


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
            made += (_begin(later, background) for later in older[n + _MADE_AHEAD :][:1])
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
    known = {version: host in found.hosts for version, found in work.store.releases().items() if found.hosts}
    older = _older(releases, newest)

    def wanted() -> list[Release]:
        for place in () if try_all else range(2, len(older)):
            has_it = [known.get(release.version) for release in older[place - 2 :]]
            if has_it[:2] == [False, False] and not any(has_it):
                return [release for release in older[:place] if known.get(release.version, True)]
        return [release for release in older if known.get(release.version, True)]

    if to_install := sum(not environments.is_ready(release.version) for release in wanted()):
        terminal.note(
            f"Plan: install up to {count(to_install, 'release')}, in {in_words(to_install * _SECONDS_TO_INSTALL)} and "
            f"{to_install * _MEGABYTES_INSTALLED:,} MB{'' if try_all else f'; none from before {host} was supported'}."
        )
    with closing(older_environments(work, wanted(), newest, given)) as found:
        for environment in found:
            known[environment.name] = host in environment.scrapers
            if known[environment.name]:
                yield environment
            elif not {*_older(older, environment)} & {*wanted()}:
                break
    if untried := [release for release in older if release.version not in known and release not in wanted()]:
        terminal.note(f"Not tried: {count(len(untried), 'release')} from before {host}. `--releases all` tries them.")


def _older(releases: Sequence[Release], newest: Environment) -> Sequence[Release]:
    return releases[releases.index(newest.release) + 1 :] if newest.release in releases else releases


def _begin(release: Release, background: ThreadPoolExecutor | None) -> Future[Environment] | None:
    if not environments.is_ready(release.version):
        terminal.note(f"Installing recipe-scrapers {release.version}")
    return background.submit(environments.prepare, release) if background else None


def _recorded(work: Workspace, release: Release, begun: Future[Environment] | None) -> Environment:
    try:
        environment = begun.result() if begun else environments.prepare(release)
    except environments.BrokenReleaseError as error:
        work.ledger.add_failed_install(release, str(error), today())
        raise
    if work.writes_history:
        work.store.withdraw_impostors(environment)
    work.ledger.add_install(release, environment, today())
    return environment
