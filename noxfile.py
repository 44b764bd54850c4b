"""Sessions. Each of tardir's commands is one: `nox -s healthcheck -- --host example.com`."""

import hashlib
import runpy
import sys
from pathlib import Path

import nox

ROOT = Path(__file__).parent
COMMANDS: dict[str, str] = runpy.run_path(str(ROOT / "harness/commands/__init__.py"))["COMMANDS"]

nox.needs_version = ">=2025.5.1"
nox.options.default_venv_backend = "uv|virtualenv"
nox.options.reuse_venv = "yes"
nox.options.sessions = ["lint", "tests"]
programs: dict[str, Path] = {}


def install(session: nox.Session, extras: str = "") -> None:
    """Install tardir, but only when its dependencies have changed, so that the commands work offline."""
    wanted = hashlib.sha256(extras.encode() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if not (stamp := Path(session.bin, f"installed-{wanted[:16]}")).exists():
        session.install("-e", f".[{extras}]" if extras else ".")
        stamp.touch()


@nox.session
def tardir(session: nox.Session) -> None:
    """Install tardir in the environment that its commands share."""
    install(session)
    programs["tardir"] = Path(session.bin).absolute() / "tardir"


def declare(command: str, summary: str) -> None:
    """Declare the session that runs one of tardir's commands."""

    def run(session: nox.Session) -> None:
        if command == "collect":
            install(session, "collect")
        program = Path(session.bin).absolute() / "tardir" if command == "collect" else programs["tardir"]
        session.chdir(session.invoked_from)
        # After Ctrl-C, tardir still writes its reports.
        session.run(program, command, *session.posargs, log=False, interrupt_timeout=None, stderr=sys.stderr)

    run.__doc__ = summary
    if command == "collect":
        nox.session(name=command)(run)
    else:
        nox.session(name=command, python=False, requires=["tardir"])(run)


for command_and_summary in COMMANDS.items():
    declare(*command_and_summary)


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests on all cores. What follows `--` goes to pytest."""
    install(session, "test")
    # The tests start tardir hundreds of times. Containers often set this, and then each start compiles every import.
    session.env["PYTHONDONTWRITEBYTECODE"] = None
    session.run("pytest", "--numprocesses=auto", "--dist=worksteal", *(session.posargs or ["tests"]))


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff on all code, and strict mypy on the source."""
    install(session, "lint")
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("mypy")


@nox.session
def benchmark(session: nox.Session) -> None:
    """Measure tardir beside a bare loop over the same pages, and its store and dashboard at full size."""
    install(session, "test")
    session.env["PYTHONDONTWRITEBYTECODE"] = None  # Or each start would compile every import.
    session.run("python", "-m", "benchmarks", *session.posargs)
