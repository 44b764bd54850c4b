"""The noxfile that makes one virtualenv. `virtualenvs` runs nox on it, and says in a variable what to make."""

import json
import os

import nox

NAME, REQUIREMENTS, PYTHON = json.loads(os.environ["TARDIR_ENVIRONMENT"])
# These would mix other packages into a build.
UNSET = {name: None for name in os.environ if name.startswith("PYTHON")}


@nox.session(name=NAME, python=PYTHON, venv_backend="uv", reuse_venv=True)
def environment(session: nox.Session) -> None:
    """Install the requirements, from the folder in which tardir was started: uv's variables may hold relative paths."""
    session.chdir(session.invoked_from)
    session.install("--color=never", "--", *REQUIREMENTS, env=UNSET)
