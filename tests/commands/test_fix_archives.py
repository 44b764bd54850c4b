"""Safe patches, learnt from the shared archives, against upstream's own pages and suite.

Set TARDIR_ALL_HOSTS to take every host and page, and not only the hosts that upstream has a case for.
"""

import json
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests.support.mirror import shared_mirror
from tests.support.running import RELEASE, environment_of
from tests.support.shared import ARCHIVE, needs_shared
from tests.support.upstream import git, start_repository

pytestmark = [needs_shared, pytest.mark.needs("git"), pytest.mark.usefixtures("shared_parses")]
ORIGIN = "15.12.0"
_VALUES = """
import json, pathlib, sys, warnings
from recipe_scrapers import scrape_html
warnings.simplefilter("ignore")
pages = (page for host in sys.argv[1:] for page in pathlib.Path("tests/test_data", host).glob("*.testhtml"))
print(json.dumps({str(page): scrape_html(page.read_text("utf-8"), page.parent.name).to_json() for page in pages}))
"""
_LABEL = re.compile(r"\D*:|For the \D*|\w* ?\d+[.:]?")


@pytest.fixture
def upstream(tmp_path):
    with tarfile.open(ARCHIVE / "upstream.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    start_repository(root := tmp_path / "recipe-scrapers")
    return root


@pytest.fixture(params=["real", "labelled+wild+mended"])
def source(request, tmp_path):
    if request.param == "real":
        with shared_mirror("real") as mirror:
            yield mirror.source
        return
    (tmp_path / "source").mkdir()
    warcs = (path for name in request.param.split("+") for path in sorted((ARCHIVE / name).rglob("*.warc.gz")))
    for n, warc in enumerate(warcs):
        (tmp_path / "source" / f"{n}.warc.gz").symlink_to(warc)
    yield tmp_path / "source"


def hosts_with_cases(root):
    cases = {path.name for path in (root / "tests/test_data").iterdir()}
    return sorted(cases & environment_of(ORIGIN).scrapers.keys())


def python(root, *arguments):
    command = [environment_of(ORIGIN).python, "-B", *arguments]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-5000:]
    return done.stdout


def substance(value):
    """All of a value but its labels, headings, spacing and an amount of zero. Written apart from tardir's own rules."""
    if isinstance(value, list):
        return "".join(substance(each["ingredients"] if isinstance(each, dict) else each) for each in value)
    lines = str(value or "").replace("u0026", "&").removeprefix("0 ").splitlines()
    return re.sub(r"\s", "", "".join(line for line in lines if not (isinstance(value, str) and _LABEL.fullmatch(line))))


def worse(old, new):
    """Give the values that lose or change anything. A question mark may stand for a character that was lost."""
    site = re.escape(old["host"].partition(".")[0])
    if new.get("title") == re.sub(rf"(?i) (?:-|by) {site}$", "", old.get("title") or ""):
        old = old | {"title": new["title"]}  # The site's name may go.
    patterns = {key: re.escape(substance(was)).replace(r"\?", ".") for key, was in old.items()}
    return {
        key: (old[key], new.get(key))
        for key, pattern in patterns.items()
        if pattern and not re.fullmatch(pattern, substance(new.get(key)))
    }


def test_safe_patches_make_no_value_worse_and_pass_upstreams_suite(tardir, upstream, source):
    hosts = hosts_with_cases(upstream)
    options = ["--source", source, *([] if "TARDIR_ALL_HOSTS" in os.environ else [*hosts, "--pages=6"])]
    tardir("fix", *options, "--releases", ORIGIN)
    patches = sorted((tardir.out / "fixes").glob("*.patch"))
    assert len(patches) >= 5
    before = json.loads(python(upstream, "-c", _VALUES, *hosts))
    git(upstream, "apply", *patches)
    after = json.loads(python(upstream, "-c", _VALUES, *hosts))
    assert after != before
    assert_well_styled(upstream)
    assert {page: found for page in before if (found := worse(before[page], after[page]))} == {}
    assert not [path for path in tardir.out.rglob("*") if path.is_file() and b"</body>" in path.read_bytes()]

    git(upstream, "checkout", ".")
    if "TARDIR_ALL_HOSTS" not in os.environ:
        # Searching again on a checkout takes as long as all of the above, so only some hosts are applied.
        options = ["--source", source, "--pages=6", *(patch.stem for patch in patches[:7])]
    assert tardir("fix", *options, "--checkout", upstream, "--apply").stdout.count("Applied to") >= 5
    changed = git(upstream, "diff", "--name-only").split()
    for case in (file for file in changed if file.endswith(".json")):
        old, new = json.loads(git(upstream, "show", f"HEAD:{case}")), json.loads(Path(upstream, case).read_text())
        assert (old.keys() - new.keys(), worse(old, new)) == (set(), {})
    assert_fit_to_merge(upstream)


def test_new_sites_pass_upstreams_suite(tardir, upstream):
    hosts = "acozykitchen.com", "gourmandize.com", "rickbayless.com", "sugarspunrun.com", "savoringthegood.com"
    for host in hosts:
        forget(upstream, host)
    git(upstream, "commit", "-am", "Drop five sites")
    with shared_mirror("real") as mirror:
        shown = tardir("add", *hosts, "--source", mirror.source, "--checkout", upstream, "--apply").stdout
    assert shown.count("Applied to") == 4, shown
    assert "rickbayless.com  draft" in shown  # Its only page would expect a wrong yield.
    git(upstream, "add", "--intent-to-add", ".")
    assert_fit_to_merge(upstream)


def forget(root, host):
    module, _, name = environment_of(RELEASE).scrapers[host].removeprefix("recipe_scrapers.").partition(":")
    git(root, "rm", "-r", "--ignore-unmatch", f"recipe_scrapers/{module}.py", f"tests/test_data/{host}")
    index = root / "recipe_scrapers/__init__.py"
    index.write_text(re.sub(rf"(?m)^.*\b{name}\b.*\n", "", index.read_text()))


def assert_fit_to_merge(upstream):
    python(upstream, "-m", "unittest", "tests")
    assert_well_styled(upstream)


def assert_well_styled(upstream):
    sources = git(upstream, "diff", "--name-only", "--", "*.py").split()
    assert not re.findall(r"(?m)^-\s*#.*", git(upstream, "diff", "--ignore-all-space", *sources))
    for check in (["black", "--check", "--quiet"], ["flake8", "-j1"]):
        subprocess.run([sys.executable, "-m", *check, *sources], cwd=upstream, check=True)
