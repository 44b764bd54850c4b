"""The second half of a migration: giving today's shape to the values that earlier releases of tardir stored.

No other part of tardir needs to know how they looked.
"""

import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from harness.files import write_atomically
from harness.records.parsing import SOUP, blames_release
from harness.store.database import Database
from harness.store.parses import pack_seconds, unpack_seconds
from harness.store.tables import in_both_ledgers, union_of

# In the column `stopped_by`. No limits have this name, so such a parse is made again. It sorts after their names, so
# it counts only until then.
UNCONFIRMED = "unconfirmed"
_SIDE_SOUP = "soup unread by core fields"  # a step of a parse, which is now a part of SOUP
# The keys that judging has gained, each with the value that says nothing.
_NEW_IN_DETAIL = {"cold_pages": 0, "pages": [], "unsound": [], "accepted": []}
_NEW_IN_CAUSE = {
    "sides": [],
    "as_markup": False,
    "is_slip": False,
    "is_doubtful": False,
    "corrections": [],
    "function": "",
    "call": [],
    "severities": {},
    "acceptable": [],
}
_NEW_IN_SIDE = {"kind": "", "is_doubtful": False, "note": ""}
# The ways in which a value could differ from the page when format 3 began.
_WAYS_TO_DIFFER = (
    "gives nothing, lacks lines, names lost, amounts lost, amounts changed, units lost, units changed, foods changed, "
    "steps out of order, doubled, one ingredient, adds lines, one lump, headings as ingredients, adverts as steps, "
    "stray lines, glued words, stray words, split sentences, words lost, labels as steps, single characters, "
    "placeholder, wrong type, entity, tag, mojibake, unrounded number, wrong title, adds to the title, "
    "lacks part of the title, an address for a title, wrong author, an address for a name, adds a label, "
    "wrong site name, the author as the site, wrong time, impossible time, wrong number, wrong unit, no number, "
    "impossible yield, relative address, no address, wrong address, wrong language, wrong rating, not out of five, "
    "wrong amount, lacks nutrients, a key of the markup, repeats its name, wrong group, differs from the page"
)


def upgrade_values(store: Database, checkouts_run_in_place: Collection[int]) -> None:
    """Bring all values of a newly copied store up to date. The ids are of environments whose parses may be untrue."""
    _acquit_releases(store)
    _mark_unconfirmed_parses(store, checkouts_run_in_place)
    _upgrade_steps(store)
    _upgrade_details(store)
    for entry, made, failures in store.execute("SELECT * FROM main.acknowledgements").fetchall():
        weighed = [each for failure in json.loads(failures) for each in _with_weight(failure)]
        store.execute(
            "UPDATE OR REPLACE main.acknowledgements SET failures = ? WHERE (entry, made, failures) = (?, ?, ?)",
            (json.dumps(weighed), entry, made, failures),
        )


def upgrade_listings(folder: Path) -> None:
    """Complete the hosts' listings from Common Crawl, which took hours to get and must not be asked for again.

    Each is the JSON `[rows, is capped, rows of robots.txt]`. Release 0.1.0 wrote only the first two.
    """
    for file in folder.glob("*/*/*.json.gz"):
        with suppress(OSError, EOFError, zlib.error):  # A file that is damaged, or cannot be written, is listed anew.
            text = gzip.decompress(file.read_bytes())
            if text.endswith((b"], true]", b"], false]")):
                write_atomically(file, gzip.compress(text.removesuffix(b"]") + b", []]", compresslevel=1))


def _acquit_releases(store: Database) -> None:
    """Clear the failures that were tardir's own trouble, such as a refusal by the index, and not a broken release."""
    for table in in_both_ledgers("installs"):
        for (failure,) in store.execute(f"SELECT DISTINCT failure FROM {table} WHERE failure != ''").fetchall():
            if not blames_release(failure):
                store.execute(f"UPDATE OR REPLACE {table} SET failure = '' WHERE failure = ?", (failure,))


def _mark_unconfirmed_parses(store: Database, checkouts_run_in_place: Collection[int]) -> None:
    """Have the parses made again that may be wrong."""
    for table in in_both_ledgers("parses"):
        update = f"UPDATE OR REPLACE {table} SET stopped_by ="
        # Limits were named without brackets while tardir did not make sure that the machine granted them.
        store.execute(f"{update} ? WHERE stopped_by != '' AND stopped_by NOT LIKE '(%'", (UNCONFIRMED,))
        store.execute(
            f"{update} ? || stopped_by WHERE environment IN (SELECT value FROM json_each(?))",
            (f"{UNCONFIRMED} checkout ", json.dumps(list(checkouts_run_in_place))),
        )


def _upgrade_steps(store: Database) -> None:
    """Give each parse a list of steps, which format 1 lacked, and today's names for them."""
    old_names: dict[int, list[str]] = {}

    def upgraded(blob: int, value: Any) -> Any:
        fields, errors, *rest = value
        old_names[blob] = rest[0] if rest else []
        return [fields, errors, list(_joined_steps((name, 0) for name in old_names[blob]))]

    def joined_seconds(blob: int, packed: bytes) -> bytes:
        return pack_seconds(_joined_steps(zip(old_names[blob], unpack_seconds(packed), strict=True)).values())

    store.connection.create_function("joined_seconds", 2, joined_seconds)
    _replace_blobs(store, "parses", "errors", upgraded, ", step_seconds = joined_seconds(errors, step_seconds)")


def _joined_steps(steps: Iterable[tuple[str, float]]) -> dict[str, float]:
    joined: defaultdict[str, float] = defaultdict(float)
    for step, seconds in steps:
        joined[SOUP if step == _SIDE_SOUP else step] += seconds
    return joined


def _upgrade_details(store: Database) -> None:
    """Complete what earlier rules found. It is shown until it is judged again, which the budget may put off."""

    def upgraded(_: int, detail: Any) -> Any:
        causes = [_upgraded_cause(cause) for cause in detail["causes"]]
        return _NEW_IN_DETAIL | detail | {"causes": causes, "steps": _joined_steps(detail["steps"].items())}

    _replace_blobs(store, "scores", "detail", upgraded)


def _upgraded_cause(cause: Any) -> Any:
    cause = _NEW_IN_CAUSE | cause
    return cause | {"sides": [_upgraded_side(side) for side in cause["sides"]]}


def _upgraded_side(side: Any) -> Any:
    """Upgrade a table of evidence. Before it had a kind, its rows had plain texts, and not texts in marked parts."""
    if "kind" in side:
        return _NEW_IN_SIDE | side
    return _NEW_IN_SIDE | side | {"rows": [[[row[0]], [row[1]], [], row[3]] for row in side["rows"]]}


def _replace_blobs(
    store: Database, table: str, column: str, upgraded: Callable[[int, Any], Any], more_assignments: str = ""
) -> None:
    """Put `upgraded(id, value)` in the place of each blob that a column of both ledgers names."""
    tables = in_both_ledgers(table)
    new_ids = {}
    for (blob,) in set(store.execute(union_of(f"SELECT DISTINCT {column} FROM {{table}}", tables))):
        old = store.blob(blob)
        new = upgraded(blob, old)
        if new != old:
            store.execute("DELETE FROM main.blobs WHERE id = ?", (blob,))
            new_ids[blob] = store.put_blob(new)
    store.connection.create_function("new_id", 1, new_ids.__getitem__)
    for each in tables:
        store.execute(
            f"UPDATE OR REPLACE {each} SET {column} = new_id({column}){more_assignments}"
            f" WHERE {column} IN (SELECT value FROM json_each(?))",
            (json.dumps(list(new_ids)),),
        )


def _with_weight(failure: str) -> list[str]:
    """Write a failure that a known issue covers as "NAME|SEVERITY|PERCENT". It once was only a name.

    It then covered that failure however bad it got. "FIELD differs" covered every way to differ but a total loss.
    """
    if "|" in failure:
        return [failure]
    if failure.endswith(" differs"):
        return [f"{failure} {way}|major|100" for way in _WAYS_TO_DIFFER.split(", ")]
    return [f"{failure}|total|100"]
