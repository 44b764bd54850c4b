import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
from uv import find_uv_bin

from harness.errors import TardirError, UsageError
from harness.records.parsing import Release
from harness.releases.catalog import known_releases
from harness.releases.uv_settings import variables_for_uv
from tests.support.sites import HANG_UP

RELEASES = [Release("1.0", date(2024, 5, 1))]


@pytest.fixture
def index_with(serve_index):
    def serve(version="1.0", **details):
        index = serve_index(**details)
        index.add_wheel("recipe-scrapers", version)
        return index

    return serve


def test_an_index_that_chooses_as_pypi_does_gives_its_dates(index_with, monkeypatch):
    monkeypatch.setattr("pypi_simple.PYPI_SIMPLE_ENDPOINT", index_with().simple)
    assert known_releases() == RELEASES


DEFAULT = '[[index]]\nurl = "{%s}"\ndefault = true\n'
MEMBER = '[project]\nname = "x"\nversion = "1"\n[tool.uv]\nindex-url = "{%s}"\n'
WORKSPACE = '[tool.uv.workspace]\n%s\n[tool.uv]\nindex-url = "{%s}"\n'
PROXIED = DEFAULT % "b" + 'name = "x"\nartifact-base-url = "{b}/../files"\n'
PROXY = '[[proxy-index]]\nname = "office"\nurl = "{a}"\nproxy-for = "x"\nartifact-base-url = "{a}/../files"\n'
USER, SYSTEM = "../../user/uv/uv.toml", "../../system/uv/uv.toml"
# Names in capitals are variables, and the rest are files. The index `a` must win, and `lacking` has no such package.
SETTINGS = [
    {"UV_DEFAULT_INDEX": "{a}", "UV_INDEX_URL": "{b}", "uv.toml": DEFAULT % "b"},
    {"UV_DEFAULT_INDEX": "mirror={a}"},
    {"UV_INDEX_URL": "{a}", "uv.toml": '[pip]\nindex-url = "{b}"'},
    {"UV_INDEX_URL": "{a}", "uv.toml": DEFAULT % "b"},
    {"UV_INDEX": "{a}", "UV_EXTRA_INDEX_URL": "{b}", "UV_DEFAULT_INDEX": "{b}"},
    {"UV_DEFAULT_INDEX": "{b}", "uv.toml": 'extra-index-url = ["{b}"]', USER: '[[index]]\nurl = "{a}"'},
    {"uv.toml": 'index-url = "{b}"', USER: DEFAULT % "a"},
    {"UV_INDEX": "{lacking} x={a} {b}", "UV_DEFAULT_INDEX": "{b}"},
    {"UV_INDEX": "{lacking}", "UV_DEFAULT_INDEX": "{a}"},
    {"UV_EXTRA_INDEX_URL": "{a}", "UV_DEFAULT_INDEX": "{b}", "uv.toml": 'extra-index-url = ["{b}"]'},
    {"UV_DEFAULT_INDEX": "{b}", "UV_EXTRA_INDEX_URL": "{a}", "uv.toml": '[[index]]\nurl = "{b}"'},
    {"UV_DEFAULT_INDEX": "x={a}", "uv.toml": '[[index]]\nname = "x"\nurl = "{b}"'},
    {"uv.toml": '[[index]]\nname = "x"\nurl = "{b}"\nexplicit = true\n' + DEFAULT % "a"},
    {"uv.toml": 'index-url = "{b}"\n[pip]\nindex-url = "{a}"'},
    {"uv.toml": 'index-url = "{b}"', USER: '[pip]\nindex-url = "{a}"'},
    {"uv.toml": DEFAULT % "a", "pyproject.toml": '[tool.uv]\nindex-url = "{b}"'},
    {"pyproject.toml": "[tool.other]", "../pyproject.toml": '[tool.uv]\nindex-url = "{a}"', USER: 'index-url = "{b}"'},
    {"pyproject.toml": "[tool.uv]", "../uv.toml": DEFAULT % "b", USER: DEFAULT % "a", SYSTEM: DEFAULT % "b"},
    {SYSTEM: DEFAULT % "a"},
    {"pyproject.toml": MEMBER % "b", "../pyproject.toml": WORKSPACE % ('members = ["in*"]', "a")},
    {"pyproject.toml": MEMBER % "a", "../pyproject.toml": WORKSPACE % ('members = ["other"]', "b")},
    {"pyproject.toml": MEMBER % "a", "../pyproject.toml": WORKSPACE % ('members = ["*"]\nexclude = ["inner"]', "b")},
    {"uv.toml": DEFAULT % "b", "../pyproject.toml": MEMBER % "a"},
    {"UV_CONFIG_FILE": "own.toml", "own.toml": 'index-url = "{a}"', "uv.toml": DEFAULT % "b"},
    {"UV_NO_SYSTEM_CONFIG": "1", SYSTEM: '[[index]]\nurl = "{b}"', USER: DEFAULT % "a"},
    {"UV_PROJECT": "../../user/uv", USER: DEFAULT % "a", "uv.toml": DEFAULT % "b"},
    {"uv.toml": PROXIED + PROXY},
    {"uv.toml": PROXIED + PROXY.replace('"x"', '"{b}/"').replace('name = "office"', "")},
    {"uv.toml": PROXIED, USER: PROXY},
    {"uv.toml": PROXIED, "UV_PROXY_INDEX": "office={a}", "UV_PROXY_INDEX_OFFICE_PROXY_FOR": "x"}
    | {"UV_PROXY_INDEX_OFFICE_ARTIFACT_BASE_URL": "{a}/../files"},
    {"uv.toml": 'index-url = "{b}"\nhttp-proxy = "{a}"'},
    {"uv.toml": 'index-url = "{a}"\nhttp-proxy = "{b}"\nno-proxy = ["127.0.0.1"]'},
    {"UV_NO_CONFIG": "1", "UV_INDEX_URL": "{a}", "uv.toml": DEFAULT % "b"},
]


def version_that_uv_picks():
    command = [find_uv_bin(), "pip", "compile", "-q", "--no-header", "--no-annotate", "--python", sys.executable, "-"]
    done = subprocess.run(command, input="recipe-scrapers", capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip().removeprefix("recipe-scrapers==")


@pytest.mark.parametrize("settings", SETTINGS, ids=" ".join)
def test_releases_are_listed_from_the_index_that_uv_installs_from(
    settings, serve_index, index_with, monkeypatch, tmp_path
):
    urls = {"a": index_with().simple, "b": index_with("2.0").simple, "lacking": serve_index().simple}
    for name, text in settings.items():
        if name.isupper():
            monkeypatch.setenv(name, text.format(**urls))
        else:
            (tmp_path / "project/inner" / name).write_text(text.format(**urls))
    assert (version_that_uv_picks(), known_releases()) == ("1.0", RELEASES)
    # Each file gets a setting that must be withheld, so that uv is given copies.
    for file in (Path(name) for name in settings if name.endswith(".toml")):
        text, cutoff = file.read_text(), 'exclude-newer = "2001-01-01"\n'
        is_project = file.name == "pyproject.toml"
        file.write_text(text.replace("[tool.uv]\n", f"[tool.uv]\n{cutoff}") if is_project else cutoff + text)
    for name, value in variables_for_uv(tmp_path / "private").items():
        monkeypatch.setenv(name, value)
    assert version_that_uv_picks() == "1.0"


@pytest.mark.parametrize(
    ("login", "in_url", "variables"),
    [
        ("me:p@ss/w", "me:p%40ss%2Fw@", {}),
        ("token:", "token@", {}),
        ("me:secret", "", {"UV_INDEX_MY_MIRROR_USERNAME": "me", "UV_INDEX_MY_MIRROR_PASSWORD": "secret"}),
        ("me:secret", "", {"NETRC": "../../netrc"}),
    ],
)
def test_credentials_are_taken_from_where_uv_takes_them(login, in_url, variables, index_with, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password secret")
    url = index_with(login=login).simple.replace("//", f"//{in_url}")
    for name, value in {"UV_DEFAULT_INDEX": f"my-mirror={url}", **variables}.items():
        monkeypatch.setenv(name, value)
    assert (version_that_uv_picks(), known_releases()) == ("1.0", RELEASES)


def test_a_proxy_index_has_credentials_of_its_own(index_with, monkeypatch):
    origin = index_with("2.0")
    Path("uv.toml").write_text((PROXIED + PROXY).format(a=index_with(login="me:secret").simple, b=origin.simple))
    monkeypatch.setenv("UV_INDEX_OFFICE_USERNAME", "me")
    monkeypatch.setenv("UV_INDEX_OFFICE_PASSWORD", "secret")
    assert (version_that_uv_picks(), known_releases(), origin.log) == ("1.0", RELEASES, [])


@pytest.mark.parametrize(("trouble", "cause"), [(403, "403"), (404, "404"), (503, "503"), (HANG_UP, "ConnectionError")])
def test_a_failure_names_the_index_and_the_cause_but_no_secret(trouble, cause, serve_index, monkeypatch):
    index = serve_index()
    if trouble is HANG_UP:
        index.pages["/secret/recipe-scrapers/"] = HANG_UP
    else:
        index.refusals["/"] = trouble
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.url("/secret").replace("//", "//secret:secret@"))
    with pytest.raises(TardirError, match=f"index at 127.0.0.1:{index.port} .*{cause}") as failure:
        known_releases()
    assert "secret" not in str(failure.value)


@pytest.mark.parametrize("way_out", ["pypi", "another index", "a saved page"])
def test_a_mirror_without_dates_gets_one_line_with_a_way_out(way_out, index_with, monkeypatch, tmp_path):
    pypi = index_with()
    monkeypatch.setattr("pypi_simple.PYPI_SIMPLE_ENDPOINT", pypi.simple)
    monkeypatch.setenv("UV_DEFAULT_INDEX", index_with(offers=["text/html"]).simple)
    with pytest.raises(TardirError, match=r"\A.* gives no upload dates .* TARDIR_RELEASE_LIST=pypi .*\Z"):
        known_releases()
    assert not pypi.log
    (saved := tmp_path / "releases.json").write_text(pypi.json_page("recipe-scrapers"), encoding="utf-16")
    values = {"pypi": "pypi", "another index": pypi.simple, "a saved page": str(saved)}
    monkeypatch.setenv("TARDIR_RELEASE_LIST", values[way_out])
    assert known_releases() == RELEASES


def test_a_release_without_a_date_is_not_dropped_in_silence(index_with, monkeypatch):
    index = index_with()
    index.add_wheel("recipe-scrapers", "2.0", uploaded=None)
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.simple)
    with pytest.raises(TardirError, match="no upload dates for 1 of the 2 releases"):
        known_releases()


@pytest.mark.parametrize("content", ['index-url = "https://me:secret@', 'index = "https://me:secret@example.com"'])
def test_unreadable_settings_are_named(content, serve_index, tmp_path):
    (tmp_path / "project/uv.toml").write_text(content)
    with pytest.raises(UsageError, match=r"project/uv\.toml") as failure:
        known_releases()
    assert "secret" not in str(failure.value)


def test_a_variable_that_uv_refuses_is_named(serve_index, monkeypatch):
    monkeypatch.setenv("UV_HTTP_RETRIES", "secret")
    with pytest.raises(UsageError, match="UV_HTTP_RETRIES") as failure:
        known_releases()
    assert "secret" not in str(failure.value)
