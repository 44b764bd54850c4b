"""Getting the chosen releases ready, and recording those that are broken."""

import logging
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from harness.dates import today
from harness.errors import TardirError
from harness.phrases import some_of
from harness.records.parsing import Environment, Release
from harness.releases import catalog, choice, environments
from harness.report import terminal
from harness.steps.workspace import Workspace

log = logging.getLogger(__name__)
_MADE_AHEAD = 2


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
    older = releases[releases.index(newest.release) + 1 :] if newest.release in releases else releases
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


def _begin(release: Release, background: ThreadPoolExecutor | None) -> Future[Environment] | None:
    if not environments.is_ready(release.version):
        terminal.note(f"Installing recipe-scrapers {release.version}")
    return background.submit(environments.prepare, release) if background else None


def _recorded(work: Workspace, release: Release, begun: Future[Environment] | None) -> Environment:
    try:
        environment = begun.result() if begun else environments.prepare(release)
    except environments.BrokenReleaseError as error:
        work.store.add_install(release, str(error), today(), is_check=work.is_check)
        raise
    work.store.add_install(release, environment, today(), is_check=work.is_check)
    return environment
