"""Starting the probe in an environment, where nothing else of tardir's installation may be visible."""

import os
from contextlib import suppress
from pathlib import Path

from harness.files import environments_dir
from harness.records.content import fingerprint

_PACKAGE = Path(__file__).resolve().parents[1]
# Settings that would change what is measured.
_FOREIGN = ("PYTHON", "PYTEST_", "RECIPE_SCRAPERS_", "COVERAGE_", "COV_CORE_")


def probe_variables() -> dict[str, str]:
    """Give the environment variables with which an environment's interpreter finds the probe, and runs it evenly."""
    # PYTHONPATH names a folder that holds only a link to `harness`. Its real folder may hold tardir's dependencies too.
    link = environments_dir() / f"probe-{fingerprint(str(_PACKAGE))[:8]}" / _PACKAGE.name
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(_PACKAGE)
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_FOREIGN) and not name.lower().endswith("_proxy")
    }
    return inherited | {
        "PYTHONPATH": str(link.parent),
        "PYTHONSAFEPATH": "1",
        "PYTHONNOUSERSITE": "1",
        "PYTHONHASHSEED": "0",  # Some releases pick a value from a set.
        "PYTHONUTF8": "1",
        "TZ": "UTC",
        # Or `requests` asks macOS for its proxies, which crashes a process that was forked.
        "no_proxy": "*",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        # glibc then reuses a page's large buffers, as it learns to in a process that lives longer.
        "MALLOC_MMAP_THRESHOLD_": str(16 * 2**20),
        "MALLOC_TRIM_THRESHOLD_": str(32 * 2**20),
    }
