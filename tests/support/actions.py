"""Runs a GitHub workflow's own commands, each job in its own folder, with folders in the place of GitHub's storage."""

import fnmatch
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import count, product
from pathlib import Path

import yaml

from tests.support import warm
from tests.support.running import ONE_JOB
from tests.support.shared import ROOT

# The part of gh that the workflow uses. A release is a folder, with its title in a file beside it.
# As on GitHub, a new draft is not found at first.
GH = """#!/usr/bin/env bash
set -eu
[ "$1" = api ] && exec echo "$IS_PRIVATE"
release=$RELEASES_DIR/$3
case $2 in
  list) for title in "$RELEASES_DIR"/*.title; do
          [ -e "$title" ] && jq -n --arg tag "$(basename "$title" .title)" --rawfile name "$title" \\
            '{tagName: $tag, name: $name, isDraft: true}'
        done | jq --slurp --raw-output "${@: -1}" ;;
  create) mkdir "$release"; cp "$4" "$release"; printf %s "$7" > "$release.title"; touch "$RELEASES_DIR/.lag" ;;
  edit) if rm "$RELEASES_DIR/.lag" 2> /dev/null; then echo "release not found" >&2; exit 1; fi
        printf %s "$5" > "$release.title" ;;
  download) cp "$release"/* "$5" ;;
  delete) rm -r "$release" "$release.title" ;;
esac
"""


def copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copytree(source, target, dirs_exist_ok=True) if source.is_dir() else shutil.copy(source, target)


class GitHub:
    def __init__(self, folder, **variables):
        self.folder, self.variables, self.checkouts = folder, variables, {}
        self.caches, self.releases, self.site, tools = (folder / name for name in ("caches", "releases", "site", "bin"))
        for made in (self.releases, tools):
            made.mkdir(parents=True)
        self._install("gh", GH)
        self._install("sleep", "#!/bin/sh\n")
        self.is_private, self.config = True, ONE_JOB
        self._path = os.pathsep.join([str(tools), str(Path(sys.executable).parent), os.environ["PATH"]])
        self._run_ids, self._job_ids = count(1), count(1)

    def _install(self, name, script):
        (self.folder / "bin" / name).write_text(script)
        (self.folder / "bin" / name).chmod(0o755)

    def run(self, file, event="schedule", secrets=None, **inputs):
        """Gives the folder of each job that ran, by the job's name."""
        self.workflow, folders = yaml.safe_load((ROOT / file).read_text()), {}
        github = {"run_id": next(self._run_ids), "run_attempt": 1, "event_name": event}
        context = {"github": github, "vars": self.variables, "inputs": inputs, "secrets": secrets or {}, "needs": {}}
        self.artifacts, self.summary = self.folder / f"artifacts-{github['run_id']}", self.folder / "summary.md"
        self.summary.write_text("")
        for name, job in self.workflow["jobs"].items():
            if evaluate(job.get("if", "true"), context):
                axes = {
                    axis: evaluate(values, context)
                    for axis, values in job.get("strategy", {}).get("matrix", {}).items()
                }
                for values in product(*axes.values()):
                    of_job = context | {"matrix": dict(zip(axes, values, strict=True)), "steps": {}}
                    folders.setdefault(name, []).append(self._job(job, of_job))
                context["needs"][name] = {"outputs": filled(job.get("outputs", {}), of_job), "result": "success"}
        return folders

    def _job(self, job, context):
        (folder := self.folder / f"job-{next(self._job_ids)}").mkdir()
        for step in job["steps"]:
            if not evaluate(step.get("if", "true"), context):
                continue
            if "uses" in step:
                self._action(step["uses"].partition("@")[0], filled(step.get("with", {}), context), folder)
            elif step.get("name") != "Install tardir":
                assert "${{" not in step["run"], "an expression in a command would reach the shell as code"
                context["steps"][step.get("id")] = {
                    "outputs": self.command(step, folder, context),
                    "outcome": "success",
                }
        return folder

    def command(self, step, folder, context=None):
        self._install("tardir", f'#!/bin/sh\nexec {shlex.join(warm.tardir_command())} "$@"\n')
        (outputs := folder / "outputs").write_text("")
        variables = os.environ | filled(
            (self.workflow.get("env", {}) if context else {}) | step.get("env", {}), context
        )
        variables |= {"PATH": self._path, "RELEASES_DIR": self.releases, "GITHUB_OUTPUT": outputs}
        variables |= {
            "GITHUB_STEP_SUMMARY": self.folder / "summary.md",
            "GITHUB_REPOSITORY": "team/tardir",
            "IS_PRIVATE": json.dumps(self.is_private),
        }
        variables = {name: str(value) for name, value in variables.items()}
        subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=folder, env=variables, check=True)
        return dict(line.split("=", 1) for line in outputs.read_text().splitlines())

    def _action(self, name, given, folder):
        path = folder / given.get("path", ".")
        match name.removeprefix("actions/"):
            case "checkout":
                copy(self.checkouts[given["path"]], path) if "path" in given else copy(
                    ROOT / ".github", folder / ".github"
                )
                (folder / "tardir.toml").write_text(self.config)
            case "cache/save":
                copy(path, self.caches / given["key"])
            case "cache/restore":
                found = sorted(self.caches.glob(given["restore-keys"] + "*"), key=_numbers_in)
                assert found or given.get("fail-on-cache-miss") != "True"
                for newest in found[-1:]:
                    copy(newest, path)
            case "upload-artifact":
                copy(path, self.artifacts / given["name"] / (path.name if path.is_file() else ""))
            case "download-artifact":
                found = fnmatch.filter((each.name for each in self.artifacts.iterdir()), given["pattern"])
                for artifact in found:  # A single one gets no folder of its own.
                    copy(self.artifacts / artifact, path / artifact if found[1:] else path)
            case "upload-pages-artifact":
                copy(path, self.site)
            case other:
                assert other in ("./.github/actions/install", "setup-python", "deploy-pages")


def _numbers_in(path):
    return [int(number) for number in re.findall(r"\d+", path.name)]


def filled(mapping, context):
    return {
        name: re.sub(r"\$\{\{.*?\}\}", lambda found: str(evaluate(found[0], context)), str(text))
        for name, text in mapping.items()
    }


def evaluate(expression, context):
    """As much of GitHub's expressions as the workflows use."""
    expression = expression.strip().removeprefix("${{").removesuffix("}}").strip()
    for operator, combine in (
        ("||", lambda a, b: a or b),
        ("&&", lambda a, b: a and b),
        ("==", lambda a, b: a == b),
        ("!=", lambda a, b: a != b),
    ):
        if operator in expression:
            return combine(*(evaluate(side, context) for side in expression.split(operator, 1)))
    if expression in ("true", "!cancelled()"):
        return True
    if expression.startswith("'"):
        return expression.strip("'")
    if expression.startswith("fromJSON("):
        return json.loads(evaluate(expression[9:-1], context))
    for name in expression.split("."):
        context = context.get(name, {})
    return context or ""
