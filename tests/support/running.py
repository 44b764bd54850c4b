"""Running tardir as a user does, and reading what it wrote."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from functools import cache
from pathlib import Path

from harness.releases import catalog, environments
from tests.support import warm
from tests.support.shared import ROOT

ENV_DIR = str(Path(os.environ.get("TARDIR_ENV_DIR") or ROOT / ".nox").absolute())
RELEASE = "15.14.0"
T = "2026-12-08"
# For tardir.toml. Starting workers for a hundred small pages takes more CPU time than the pages do.
ONE_JOB = "jobs = 1\n"


@cache
def environment_of(version):
    return environments.prepare(next(release for release in catalog.known_releases() if release.version == version))


def hosts(*names):
    return [f"--host={name}" for name in names]


class Tardir:
    def __init__(self, folder):
        self.folder = folder
        self.data, self.out = folder / "fixtures_cache", folder / "reports"
        folder.mkdir(exist_ok=True)

    def start(self, *arguments, program=(sys.executable, "-m", "harness"), **options):
        command = [*program, *map(str, arguments)]
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        options["env"] = os.environ | {"COLUMNS": warm.COLUMNS} | options.get("env", {})
        return subprocess.Popen(command, cwd=self.folder, text=True, **options)

    def __call__(self, *arguments, status=0, typed="", **options):
        """Run a command to its end. With any of Popen's options, it gets an interpreter of its own."""
        options = options or {"program": warm.tardir_command()}
        with self.start(*arguments, **options) as process:
            stdout, stderr = process.communicate(typed)
        assert process.returncode == status, stdout + stderr
        assert "Traceback" not in stderr, stderr
        return subprocess.CompletedProcess(arguments, status, stdout, stderr)

    def check(self, source, *arguments, day=T, releases=RELEASE, **options):
        return self(
            "healthcheck", "--source", source, "--content-date", day, "--releases", releases, *arguments, **options
        )

    def copy_to(self, folder):
        """Give a tardir that has these results in another folder."""
        return Tardir(shutil.copytree(self.folder, folder, dirs_exist_ok=True))

    @property
    def metrics(self):
        return {
            name: float(value) for name, value, _ in map(str.split, (self.out / "metrics.txt").read_text().splitlines())
        }

    @property
    def pages(self):
        return [json.loads(line) for line in (self.out / "pages.jsonl").read_text().splitlines()]

    @property
    def health(self):
        return json.loads((self.out / "health.json").read_text())

    @property
    def index(self):
        return (self.out / "index.html").read_text()

    @property
    def rows(self):
        return re.findall(r'data-host="([^"]+)"', self.index)

    def row(self, host):
        return re.search(rf'<li data-host="{host}".*', self.index)[0]

    def counts(self, host, day=T):
        """The counts that are not zero."""
        found = re.compile(rf"(?:content|parse)\.{day}\.{host.replace('.', '_')}\.(?!size|age|duration|memory)(\w+)")
        return {match[1]: value for name, value in self.metrics.items() if (match := found.fullmatch(name)) and value}

    @property
    def unmeasured_metrics(self):
        return {
            name: value for name, value in self.metrics.items() if not name.endswith(("duration", "memory", "energy"))
        }


class Checkout:
    def __init__(self, root):
        self.root, self.library = root, root / "recipe_scrapers"
        self._originals = {}

    def __str__(self):
        return str(self.root)

    def plant(self, file, code):
        """Add methods to the class that the file ends with."""
        original = self._originals.setdefault(file, (self.library / file).read_text())
        (self.library / file).write_text(original + "\n" + textwrap.indent(textwrap.dedent(code), "    "))

    def mend(self, file):
        (self.library / file).write_text(self._originals[file])
