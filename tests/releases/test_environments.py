"""Whose fault a failed installation is, with the real nox and uv on an index of made-up packages."""

from datetime import date

import pytest

from harness.errors import UsageError
from harness.records.parsing import Release, blames_release
from harness.releases.environments import BrokenReleaseError, CannotInstallError, is_ready, prepare

RELEASE = Release("1.0", date(2024, 5, 1))
LIBRARY = "recipe_scrapers/__init__.py"
IMPORTS_A_STRANGER = "import stranger"


@pytest.fixture
def index(serve_index, monkeypatch):
    index = serve_index(login="me:secret")
    for name, version in {"pytest": "9.0", "pytest-xdist": "3.8", "pytest-benchmark": "5.3.1"}.items():
        index.add_wheel(name, version)
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.simple.replace("//", "//me:secret@"))
    return index


def assert_is_our_trouble(cause):
    with pytest.raises(CannotInstallError, match=cause) as failure:
        prepare(RELEASE)
    assert "secret" not in str(failure.value)
    assert "\n" not in str(failure.value)
    assert not is_ready(RELEASE.version)


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/", 401, "401"),
        ("/", 403, "403"),
        ("/", 503, "503"),
        ("/files/recipe", 403, "403"),
        ("/simple/lxml", 404, "lxml"),
        ("/simple/pytest-benchmark", 404, "pytest-benchmark"),
    ],
)
def test_an_index_that_fails_breaks_no_release(index, path, status, cause):
    index.add_wheel("recipe-scrapers", "1.0", requires=["lxml"])
    index.add_wheel("lxml", "1.0")
    index.refusals[path] = status
    assert_is_our_trouble(cause)


def test_a_dependency_that_cannot_be_built_breaks_no_release(index):
    index.add_wheel("recipe-scrapers", "1.0", requires=["lxml"])
    index.add_source("lxml", "1.0", IMPORTS_A_STRANGER)
    assert_is_our_trouble("lxml")


@pytest.mark.parametrize(
    ("code", "requires", "cause"),
    [("raise OSError(28, 'No space left')", [], "No space left"), (IMPORTS_A_STRANGER, ["setuptools"], "setuptools")],
)
def test_a_build_that_lacks_room_or_tools_breaks_no_release(index, code, requires, cause):
    index.add_source("recipe-scrapers", "1.0", code, requires)
    assert_is_our_trouble(cause)


@pytest.mark.parametrize(
    ("code", "cause"), [("raise MemoryError", "Memory"), ("import os; os.kill(os.getpid(), 9)", "-9")]
)
def test_an_import_that_the_machine_stops_breaks_no_release(index, code, cause):
    index.add_wheel("recipe-scrapers", "1.0", {LIBRARY: code})
    assert_is_our_trouble(cause)


def test_settings_that_uv_refuses_are_named_and_not_quoted(index, tmp_path):
    (tmp_path / "project/uv.toml").write_text('index-strategy = "https://me:secret@example.com"')
    with pytest.raises(UsageError, match=r"project/uv\.toml") as failure:
        prepare(RELEASE)
    assert "secret" not in str(failure.value)


def test_a_release_whose_own_build_raises_is_broken(index):
    index.add_source("recipe-scrapers", "1.0", IMPORTS_A_STRANGER)
    with pytest.raises(BrokenReleaseError, match=r"^cannot be installed: ModuleNotFoundError: .*'stranger'$"):
        prepare(RELEASE)


def test_a_release_whose_import_raises_is_broken(index):
    index.add_wheel("recipe-scrapers", "1.0", {LIBRARY: IMPORTS_A_STRANGER})
    with pytest.raises(BrokenReleaseError, match=r"^cannot be imported: ModuleNotFoundError: .*'stranger'$"):
        prepare(RELEASE)


@pytest.mark.parametrize(
    ("reason", "is_the_releases"),
    [
        ("cannot be installed: ModuleNotFoundError: No module named 'tldextract'", True),
        ("cannot be imported: ModuleNotFoundError: No module named 'regex'", True),
        ("cannot be imported: ModuleNotFoundError: No module named 'attr'", True),
        ("cannot be imported: ImportError: cannot import name 'Soup' from 'bs4'", True),
        ("cannot be installed: error: No solution found when resolving dependencies ... (403 Forbidden)", False),
        ("cannot be installed: PermissionError: [Errno 13] Permission denied", False),
        ("cannot be installed: ", False),
        ("cannot be imported: ImportError: libxml2.so.2: failed to map segment from shared object", False),
        ("cannot be imported: ModuleNotFoundError: No module named 'recipe_scrapers'", False),
        ("cannot be imported: it crashes", False),
        ("cannot be imported within 120 s", False),
    ],
)
def test_which_stored_reasons_blame_the_release(reason, is_the_releases):
    assert blames_release(reason) is is_the_releases
