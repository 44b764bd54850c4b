"""Which hosts an edit to the library reaches."""

import shutil

import pytest

from harness.releases import reach

SCRAPERS = {"a.example": "recipe_scrapers.a:A", "b.example": "recipe_scrapers.b:B", "c.example": "recipe_scrapers.c:C"}
FILES = {
    "__init__.py": "from ._api import scrape_html\nfrom .a import A\nfrom .b import B\nfrom .c import C\n"
    "SCRAPERS = {1: A, 2: B, 3: C}\ndef scrape_me(): ...\n",
    "__version__.py": "__version__ = '1.0'\n",
    "_api.py": "",
    "_abstract.py": "from . import _utils\nfrom recipe_scrapers.settings import settings\n"
    "from .__version__ import __version__\ndef text(): return f'recipe-scrapers ({__version__}) exception: {1}'\n",
    "_utils.py": "def clean(): ...\n",
    "_for_c.py": "",
    "settings/__init__.py": "import importlib\nimportlib.import_module('recipe_scrapers.settings.default')\n",
    "settings/default.py": "",
    "settings/template.py": "",
    "tests/__init__.py": "",
    "a.py": "from ._abstract import x\n",
    "b.py": "from .a import A\n",
    "c.py": "def title():\n    from ._for_c import x\n",
}


@pytest.fixture
def reached(tmp_path, monkeypatch):
    """The first letters of the hosts whose ids change with `edits`. Both sides have the `setting`."""
    monkeypatch.setenv("TARDIR_ENV_DIR", str(tmp_path))

    def ids(files, scrapers):
        shutil.rmtree(library := tmp_path / "library", ignore_errors=True)
        for name, code in files.items():
            (library / name).parent.mkdir(parents=True, exist_ok=True)
            (library / name).write_text(code)
        return reach.code_ids(library, scrapers)

    def compare(edits, setting=(), scrapers=()):
        files = FILES | dict(setting)
        before, after = ids(files, SCRAPERS), ids(files | edits, SCRAPERS | dict(scrapers))
        return "".join(host[0] for host in SCRAPERS if before[host] != after[host])

    return compare


@pytest.mark.parametrize(
    ("file", "addition", "hosts"),
    [
        ("c.py", "x = 1", "c"),
        ("_for_c.py", "x = 1", "c"),
        ("b.py", "x = 1", "b"),
        ("a.py", "x = 1", "ab"),
        ("_utils.py", "x = 1", "abc"),
        ("_api.py", "x = 1", "abc"),
        ("settings/default.py", "x = 1", "abc"),
        ("words.txt", "x", "abc"),
        ("__init__.py", "x = 1", "abc"),
        ("__init__.py", "SCRAPERS.update(x)", "abc"),
        ("__init__.py", "SCRAPERS = {2: B}", ""),
        ("_utils.py", "# a remark", ""),
        ("settings/template.py", "x = 1", ""),
        ("tests/page.html", "x", ""),
        ("unused.py", "not Python at all", ""),
        (".a.py.swp", "x", ""),
        ("__pycache__/a.pyc", "x", ""),
        # What a scraper does when it is imported can reach any other.
        ("c.py", "import re\nWORD = re.compile('a')\nclass C:\n  @classmethod\n  def host(cls): print()", "c"),
        ("c.py", "_utils.clean = None", "abc"),
        ("c.py", "SYNTAXES.append('rdfa')", "abc"),
        ("c.py", "SYNTAXES += ['rdfa']", "abc"),
        ("c.py", "class C:\n  FORMATS['a'] = 1", "abc"),
        ("c.py", "@register\nclass C: ...", "abc"),
        ("_for_c.py", "def f(x=setlocale()): ...", "abc"),
    ],
)
def test_which_hosts_an_addition_reaches(reached, file, addition, hosts):
    assert reached({file: FILES.get(file, "") + addition}) == hosts


def test_a_comment_that_moves_lines_changes_tracebacks(reached):
    assert reached({"_utils.py": "# a remark\n" + FILES["_utils.py"]}) == "abc"


def test_a_new_scraper_reaches_no_other_host(reached):
    package = "from .d import D\n" + FILES["__init__.py"].replace("1: A", "1: A,\n4: D")
    edits = {"__init__.py": package, "d.py": "class D: ..."}
    assert reached(edits, scrapers={"d.example": "recipe_scrapers.d:D"}) == ""


def test_a_host_that_gets_another_scraper_is_reached(reached):
    assert reached({}, scrapers={"b.example": "recipe_scrapers.b:A"}) == "b"


def test_the_version_counts_only_for_code_that_reads_it(reached):
    edit = {"__version__.py": "__version__ = '2.0'\n"}
    assert reached(edit) == ""
    assert reached(edit, {"c.py": "from .__version__ import __version__\ndef title(): return __version__"}) == "c"
    assert reached(edit, {"_utils.py": "from .__version__ import __version__ as v"}) == "abc"


@pytest.mark.parametrize(
    "code",
    [
        "from . import SCRAPERS",
        "from recipe_scrapers import A",
        "import recipe_scrapers",
        "import importlib",
        "eval(x)",
    ],
)
def test_a_scraper_that_can_use_any_other_is_reached_by_all(reached, code):
    assert reached({"b.py": "x = 1"}, {"c.py": f"def title():\n    {code}"}) == "bc"


def test_a_scraper_that_shared_code_uses_is_shared(reached):
    assert reached({"c.py": "x = 1"}, {"__init__.py": FILES["__init__.py"] + "def fallback(): return C"}) == "abc"


def test_files_are_read_once_and_a_damaged_cache_does_no_harm(reached, tmp_path, monkeypatch):
    assert reached({}) == ""
    next(tmp_path.glob("modules-*.json")).write_text("{")
    assert reached({"c.py": ""}) == "c"
    monkeypatch.delattr(reach, "read_module")
    assert reached({"c.py": ""}) == "c"


def test_a_data_file_counts_beside_a_package_that_nothing_imports(reached):
    assert reached({"data/words.txt": "new"}, {"data/__init__.py": "", "data/words.txt": "old"}) == "abc"
