"""The hosts that an archive serves badly."""

from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from harness.errors import TardirError
from harness.store.database import FILE_NAME
from harness.store.store import Store
from harness.trends.history import Histories
from harness.trends.status import OLD_AFTER_DAYS, HostStatus


def stale_hosts(data_dir: Path) -> list[str]:
    """Those whose rows are grey, or rest on old pages."""
    if not (data_dir / FILE_NAME).is_file():
        raise TardirError(f"no results in {data_dir}, so no row is known to be stale. Run `tardir healthcheck` first.")
    with closing(Store(data_dir / FILE_NAME, made_up=False)) as store:
        return [] if store.made_up else [history.host for history in Histories(store) if _is_stale(history.latest)]


def _is_stale(standing: HostStatus) -> bool:
    since_check = (datetime.now(UTC).date() - standing.day).days
    return standing.condition == "no-data" or (standing.age is not None and standing.age + since_check > OLD_AFTER_DAYS)
