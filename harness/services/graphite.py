"""Running Graphite with the configuration that tardir ships: carbon stores metrics, and graphite-web draws them."""

import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from filelock import FileLock, Timeout

from harness.errors import TardirError
from harness.files import write_atomically
from harness.report.carbon import CarbonAddress
from harness.services.ports import LOOPBACK, free_ports
from harness.services.processes import running
from harness.services.tools import Tool, installed, tool_variables

GRAPHITE = Tool(
    "graphite",
    # Graphite sets no upper bounds of its own, and has releases far less often than these two.
    ("carbon==1.1.10", "graphite-web==1.1.10", "whisper==1.1.10", "pyparsing<4", "twisted<27"),
    python="==3.11.*",
    # Otherwise it installs under /opt.
    build_variables={"GRAPHITE_NO_PREFIX": "1"},
)
SHIPPED_CONF = files(__package__) / "carbon_conf"
# carbon writes out its cache once a second, and loses what came in since if it is stopped. So wait this long first.
WRITER_WAKES_SECONDS = 2


@dataclass(frozen=True)
class Graphite:
    """The addresses of a running graphite-web and its carbon."""

    url: str
    carbon: CarbonAddress


@contextmanager
def serving(storage: Path, port: int = 0, carbon_port: int = 0) -> Iterator[Graphite]:
    """Run both servers while the block lasts, and yield their addresses. A port of 0 means any free one.

    Their series, configuration and logs are kept in `storage`.
    """
    free_ports(port, carbon_port)  # Fail before the slow steps.
    storage = storage.absolute()
    (storage / "whisper").mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(storage / "lock").acquire(blocking=False)
    except Timeout:
        raise TardirError(f"another `tardir crawlstats` is using {storage}. Stop it first.") from None
    with lock:
        programs = installed(GRAPHITE)
        port, carbon_port = free_ports(port, carbon_port)
        with _carbon(programs, storage, carbon_port), _graphite_web(programs, storage, port):
            yield Graphite(f"http://{LOOPBACK}:{port}", CarbonAddress(LOOPBACK, carbon_port))


def _variables(storage: Path) -> dict[str, str]:
    """Return the environment variables that point both servers at `storage`."""
    return tool_variables(
        GRAPHITE_ROOT=str(storage),
        GRAPHITE_STORAGE_DIR=str(storage),
        GRAPHITE_CONF_DIR=str(storage / "conf"),
        GRAPHITE_SETTINGS_MODULE="web_settings",
        DJANGO_SETTINGS_MODULE="graphite.settings",
        PYTHONPATH="conf",
        PYTHONUNBUFFERED="1",
    )


@contextmanager
def _carbon(programs: Path, storage: Path, port: int) -> Iterator[None]:
    """Write carbon's configuration with the port added, and run it while the block lasts."""
    instance = f"\n[cache:a]\nLINE_RECEIVER_PORT = {port}\nCACHE_QUERY_PORT = 0\nCARBON_METRIC_INTERVAL = 0\n"
    for conf in SHIPPED_CONF.iterdir():
        text = conf.read_text()
        if conf.name == "carbon.conf":
            text += instance
        write_atomically(storage / "conf" / conf.name, text)
    command = [str(programs / "carbon-cache.py"), "--instance=a", "--nodaemon", "start"]
    with running("carbon", command, port, storage, _variables(storage)):
        try:
            yield
        finally:
            time.sleep(WRITER_WAKES_SECONDS)


@contextmanager
def _graphite_web(programs: Path, storage: Path, port: int) -> Iterator[None]:
    """Write graphite-web's settings, prepare its database, and run it while the block lasts."""
    settings = {
        "SECRET_KEY": secrets.token_hex(),
        "ALLOWED_HOSTS": [LOOPBACK, "localhost"],
        "WEBAPP_DIR": str(programs.parent / "webapp"),
        "LOG_DIR": str(storage),
        # Asking carbon for unwritten points would cost a round trip for each series, to gain a second.
        "CARBONLINK_HOSTS": [],
        # The defaults, 3 and 6 seconds, are too short for a query over every host.
        "FIND_TIMEOUT": 300,
        "FETCH_TIMEOUT": 300,
    }
    lines = [f"{name} = {value!r}\n" for name, value in settings.items()]
    write_atomically(storage / "conf/web_settings.py", "".join(lines))
    django = str(programs / "django-admin")
    _create_database(django, storage)
    # --insecure only means that Django serves the static files itself.
    command = [django, "runserver", "--noreload", "--insecure", f"{LOOPBACK}:{port}"]
    with running("graphite-web", command, port, storage, _variables(storage)):
        yield


def _create_database(django: str, storage: Path) -> None:
    """Create graphite-web's tables if they are missing. This first loads it, so a broken installation shows here."""
    migration = subprocess.run(
        [django, "migrate", "--run-syncdb"], cwd=storage, env=_variables(storage), capture_output=True, text=True
    )
    if migration.returncode == 0:
        return
    if "cairocffi" in migration.stderr:
        raise TardirError("graphite-web needs the Cairo library: `apt install libcairo2` or `brew install cairo`.")
    last_line = migration.stderr.strip().rpartition("\n")[2]
    raise TardirError(f"graphite-web did not start: {last_line}")
