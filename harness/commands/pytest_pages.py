"""Lets plain `pytest -k example.com` in a checkout test that host's cached pages. A sick page fails."""

import re
from argparse import Namespace
from collections.abc import Iterable
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import Any

import pytest

from harness.cli import all_actions
from harness.commands import setup
from harness.commands.config import FILE, read_settings
from harness.debug.failures import page_message
from harness.errors import TardirError
from harness.probe.plugin import Pages, measure
from harness.probe.reader import PageParser
from harness.records.content import SampledPage
from harness.records.observations import StoredParse
from harness.records.parsing import Environment, Limits
from harness.releases import catalog, choice, environments
from harness.releases.checkouts import prepare_checkout
from harness.releases.launching import probe_variables
from harness.steps.judging import SampleJudge, judge_of
from harness.steps.looking import stored_samplings
from harness.steps.workspace import Workspace
from harness.store.database import FILE_NAME

_BY_ARGUMENTS = pytest.Config.ArgsSource.ARGS


def pytest_addoption(parser: pytest.Parser) -> None:
    """Declare the options that choose the code to test."""
    group = parser.getgroup("tardir", "cached pages")
    group.addoption("--release", default="latest", help="the release of recipe-scrapers (default: latest)")
    group.addoption("--checkout", type=Path, help="a local copy of recipe-scrapers, in place of a release")


def _is_named(host: str, config: pytest.Config) -> bool:
    """Tell whether `-k` names a host, as `example.com` or as `example`."""
    words = re.findall(r"[\w.-]+", config.getoption("keyword").lower())
    return any(
        f"{host}.".startswith(f"{word.removeprefix('www.')}.") for word in words if word not in ("and", "or", "not")
    )


def _data_dir(config: pytest.Config) -> Path:
    """Give the data folder, or the demo's as long as there are no real results."""
    real = config.rootpath / "fixtures_cache"
    return real if (real / FILE_NAME).exists() else real / "demo"


def _names_cached_host(config: pytest.Config) -> bool:
    return any(_is_named(host.name, config) for host in _data_dir(config).glob("pages/*"))


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    """Leave tardir's own tests out when `-k` names a cached host."""
    # tardir's own tests need more than tardir, and are not what was asked for.
    is_own_test = collection_path.is_relative_to(config.rootpath / "tests") and config.args_source != _BY_ARGUMENTS
    if is_own_test and _names_cached_host(config):
        return True
    return None  # False would overrule pytest's other reasons to ignore a path.


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Collect the store's pages, if they are asked for."""
    # Unasked, the pages stay out: a sick scraper is no failure of tardir's own tests.
    config = parent.config
    if file_path.name == FILE_NAME and (
        config.args_source == _BY_ARGUMENTS or (file_path.parent == _data_dir(config) and _names_cached_host(config))
    ):
        return CachedPages.from_parent(parent, path=file_path)
    return None


class CachedPages(Pages):
    """The cached recipes of the named hosts: those that their rows in the chart rest on."""

    environment: Environment
    judges: dict[str, tuple[SampledPage, SampleJudge]]  # by page

    def collect(self) -> Iterable[pytest.Item]:
        """Make a test of each page."""
        pages = []
        self.judges = {}
        work = self._workspace()
        hosts = work.store.hosts(looks_too=True)
        named = [host for host in hosts if _is_named(host, self.config)]
        for history in work.histories(named or (hosts if self.config.args_source == _BY_ARGUMENTS else [])):
            if sampling := next((s for s in stored_samplings(history, date.max) if s.tally.recipes), None):
                own = judge_of(work, sample := work.load(sampling))
                self.judges |= {page_id: (page, own) for page_id, page in sample.sample.recipes.items()}
                pages += work.pages_to_parse(sample, sample.sample.recipes)
        return self.tests_for(pages, _test_page)

    def _workspace(self) -> Workspace:
        stack = ExitStack()
        self.config.add_cleanup(stack.close)
        try:
            settings = read_settings(all_actions, self.config.rootpath / FILE)
            args = Namespace(
                data_dir=self.path.parent,
                **{name: settings[name].value for name in ("counted", "known_issues") if name in settings},
            )
            return stack.enter_context(setup.workspace(args, needs_results=True))
        except TardirError as error:
            raise self.CollectError(str(error)) from None

    def setup(self) -> None:
        """Start a reader in the chosen release or checkout."""
        checkout, wanted = self.config.getoption("checkout"), self.config.getoption("release")
        try:
            releases = choice.choose(catalog.known_releases(refresh=False), ["all" if checkout else wanted], date.max)
            self.environment = (
                prepare_checkout(checkout, lambda: releases) if checkout else environments.prepare(releases[0])
            )
        except TardirError as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
        self.start(PageParser(str(self.environment.python), Limits(), self.environment.checkout, probe_variables()))


def _test_page(request: pytest.FixtureRequest, benchmark: Any) -> None:
    """Parse and judge one page, and fail if it scores under 100."""
    pages = request.node.parent
    page, parse = measure(request, benchmark)
    if page.host not in pages.environment.scrapers:
        pytest.skip(f"{pages.environment.title} does not support {page.host}")
    sampled, own = pages.judges[page.page_id]
    verdict = own.verdict(sampled, StoredParse(parse, pages.environment.name))
    if verdict.score is None:
        pytest.skip(f"the scraper needs the network: {parse.errors['asked_for']}")
    if verdict.score < 100:
        pytest.fail(page_message(verdict, pages.environment.library, page.path), pytrace=False)
