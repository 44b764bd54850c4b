import ctypes.util
import os
import shutil
from contextlib import suppress

import pytest

from tests.support import warm
from tests.support.facts import Lab
from tests.support.mirror import Mirror
from tests.support.running import ENV_DIR, RELEASE, Checkout, Tardir, environment_of
from tests.support.shared import needs_shared
from tests.support.shared_parses import CALLERS, FOLDER_VARIABLE, parse_pages

# `pytest -k HOST` loads this file too, and needs only tardir itself.
with suppress(ModuleNotFoundError):
    from hypothesis import settings

    settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
    settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _reused_environments():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TARDIR_ENV_DIR", ENV_DIR)
        yield


@pytest.fixture(autouse=True, scope="session")
def _warm_parents_end():
    with warm.running_parents:
        yield


@pytest.fixture
def tardir(tmp_path):
    return Tardir(tmp_path)


@pytest.fixture
def shared_parses(tmp_path_factory, monkeypatch):
    """Spares parsing a page that another test has had parsed. See tests/support/shared_parses.py."""
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent  # which the workers of one run have in common
    monkeypatch.setenv(FOLDER_VARIABLE, str(folder / "parses"))
    for module in CALLERS:
        monkeypatch.setattr(f"{module}.parse_pages", parse_pages)


@pytest.fixture
def mirror():
    with Mirror() as running:
        yield running


@pytest.fixture
def lab(tmp_path):
    with Lab(tmp_path / "lab") as opened:
        yield opened


@pytest.fixture
def checkout(tmp_path):
    """An unpacked release."""
    library = environment_of(RELEASE).library
    shutil.copytree(library, tmp_path / "checkout" / library.name, ignore=shutil.ignore_patterns("__pycache__"))
    return Checkout(tmp_path / "checkout")


IS_INSTALLED = {
    "chromium": lambda: shutil.which("chromium"),
    "cairo": lambda: ctypes.util.find_library("cairo"),
    "git": lambda: shutil.which("git"),
    "jq": lambda: shutil.which("jq"),
    "ps": lambda: shutil.which("ps"),
    # Debian's other build, `squid`, cannot open TLS, and lacks this helper.
    "squid": lambda: shutil.which("/usr/lib/squid/security_file_certgen"),
}


# A test that takes more than about a second is slow. These fixtures say so, since they start a browser, a server or a
# release's probe. Any other slow test is marked `slow`, and one that is quick in spite of them `quick`.
SLOW_FIXTURES = {"browser", "checkout", "pytester", "servers", "squid", "tardir"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("quick"):
            continue
        if SLOW_FIXTURES.intersection(item.fixturenames) or needs_shared.mark in item.iter_markers():
            item.add_marker("slow")


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since some tests mostly wait: for a server, or between a client's retries."""
    return (yield) + 1


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        if "TARDIR_SKIP_NOTHING" not in os.environ and not IS_INSTALLED[marker.args[0]]():
            pytest.skip(f"{marker.args[0]} is not installed")
