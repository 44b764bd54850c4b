"""Plain sentences about a host's faults, which its panel and `debug` share."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple, get_args

from harness.dates import today
from harness.judge.causes import Cause, to_accept
from harness.judge.faults import FailureKind
from harness.phrases import count, some_of
from harness.records.checks import Severity
from harness.records.content import Tally
from harness.records.observations import SampleScore
from harness.trends.page_counts import count_pages

MARKUP_IS = "Markup is the recipe data that the site publishes for search engines (schema.org markup)."
BISECT_COSTS = (
    "The first time, this can take many minutes: it installs dozens of old releases, and may fetch old pages."
)
# The time until a suggested known issue expires.
_ISSUE_LASTS = timedelta(days=90)

# For each way in which a scraper gives nothing.
FAILURES: dict[FailureKind, str] = {
    "stopped": "The scraper did not finish reading the page.",
    "crash": "The scraper crashes when it is asked for {field}.",
    "missing": "The scraper does not find {field}.",
    "empty": "The scraper gives nothing for {field}.",
    "declared": "The scraper says that the site does not provide {field}.",
    "needs-network": "The scraper asks the network for more than its page, so it cannot be judged.",
}
# For each kind of fault that a check can name.
KINDS = {
    "gives nothing": "The scraper gives nothing for {field}.",
    "lacks lines": "The scraper leaves out lines of the {field}.",
    "names lost": "Ingredients keep their amount, but lose the name of the food.",
    "amounts lost": "Amounts that the page shows are missing from the {field}.",
    "amounts changed": "Amounts in the {field} are not those that the page shows.",
    "units lost": "Ingredients keep their number, but lose the unit.",
    "units changed": "Ingredients have another unit than on the page.",
    "foods changed": "Ingredients name another food than on the page.",
    "steps out of order": "The steps come in another order than on the page.",
    "doubled": "The scraper gives the {field}, or some of them, twice.",
    "one ingredient": "All the ingredients are run together in one line.",
    "adds lines": "The scraper adds lines to the {field} that the page's list does not have.",
    "one lump": "All the steps are run together in one.",
    "headings as ingredients": "The heading of a group is given as if it were an ingredient.",
    "adverts as steps": "An advert is given as if it were part of the instructions.",
    "stray lines": "Text that is no part of the recipe, such as a button or a label, is among the {field}.",
    "glued words": "Spaces are missing between words in the {field}.",
    "stray words": "The {field} have words or signs, such as extra brackets, that the page does not show.",
    "split sentences": "Steps are split in the middle of a sentence.",
    "words lost": "Ingredients lose words that the page shows, such as how to prepare them.",
    "labels as steps": 'Labels such as "Step 1" are given as steps of their own.',
    "single characters": "The {field} are split into single characters.",
    "placeholder": 'A stand-in, such as "undefined" or a logo, takes the place of real content in {field}.',
    "wrong type": "The scraper gives {field} as the wrong type of value, so a program cannot use it.",
    "entity": "An HTML code such as &amp;, or an escape such as u0026, is left in the text of {field}.",
    "tag": "HTML, or Markdown such as **, is left in the text of {field}.",
    "mojibake": 'Letters in {field} are garbled by a wrong encoding, as in "Ã©" for "é".',
    "unrounded number": "A number in {field} has a long tail of decimals.",
    "wrong title": "The title is not that of the page's recipe.",
    "adds to the title": "The title has extra words, such as the site's name.",
    "lacks part of the title": "A part of the title is missing.",
    "an address for a title": "The title is a piece of the page's address.",
    "wrong author": "The author is not the one whom the page credits.",
    "an address for a name": "The author is a web address, not a name.",
    "adds a label": 'The author has more than the name, such as "by".',
    "wrong site name": "The site's name is not the one that the page declares.",
    "the author as the site": "The author's name is given as the site's.",
    "wrong time": "The scraper's {field} is not the time that the page states.",
    "impossible time": "The scraper's {field} is negative, over a month, or shorter than one of its parts.",
    "wrong number": "The yield has another number than on the page.",
    "wrong unit": "The yield has the page's number, but counts something else.",
    "no number": "The yield does not say how many.",
    "impossible yield": "The yield is too large to be true.",
    "relative address": "The image's address is incomplete, so it cannot be loaded from elsewhere.",
    "no address": "The image is not a web address.",
    "wrong address": "The canonical address is neither the page's own nor the one that it declares.",
    "wrong language": "The language is not the one that the page declares.",
    "wrong rating": "The rating is not the one that the page states.",
    "not out of five": "The rating is not on a scale of five.",
    "wrong amount": "A nutrient has another figure than on the page.",
    "lacks nutrients": "Nutrients that the page states are missing.",
    "a key of the markup": 'A key of the markup, such as "@type", is given as a nutrient.',
    "repeats its name": 'A nutrient\'s figure repeats its name, as in "18 grams protein".',
    "wrong group": "Ingredients stand under another heading than on the page.",
}
_SEVERITY_WORDS: dict[Severity, str] = {"minor": "Minor fault", "major": "Major fault", "total": "Total loss"}
_TALLY = {
    "retrieved": "fetched",
    "skipped": "of those not parsed",
    "failed": "answered with an error",
    "migrated": "moved to another host",
    "unresolved": "led nowhere",
}


class SuggestedEntry(NamedTuple):
    """A text for `known-issues.toml`, and what it would do."""

    covers: str
    text: str


def kind_in_words(kind: str, field: str) -> str:
    """Say what a kind of fault is. Earlier rules may have stored a kind that today's do not have."""
    return KINDS.get(kind, "The scraper's {field} differs from the page.").format(field=field)


def what_is_wrong(cause: Cause) -> str:
    """Say in one sentence what a cause does."""
    field = some_of([field or "the recipe" for field in cause["fields"]])
    if cause["kind"] == "differs":
        return kind_in_words(cause["what"], field)
    sentence = FAILURES[cause["kind"]].format(field=field)
    if cause["is_located"] and cause["kind"] in ("missing", "empty", "declared"):
        return f"{sentence.removesuffix('.')}, though the page states it."
    return sentence


def gravity(cause: Cause) -> str:
    """Say in a few words how grave a cause is."""
    if not cause["loss"]:
        return "No cost"
    if cause["is_doubtful"]:
        return "Worth a look: may be no fault"
    if cause["kind"] in ("crash", "stopped"):  # Whatever the field, the page then scores 0.
        return _SEVERITY_WORDS["total"]
    severities = cause["severities"].values()
    return _SEVERITY_WORDS[max(severities, key=get_args(Severity).index)] if severities else "Fault"


def cost(cause: Cause, scored_pages: int) -> str:
    """Say what a cause costs its pages, and the host, whose score is their mean."""
    pages = len(cause["pages"])
    if not (cause["loss"] and scored_pages):
        return f"Found on {count(pages)}. It does not lower the score."
    each = f"{round(cause['loss'] / pages, 1):g}"
    in_all = f"{round(cause['loss'] / scored_pages, 1):g}"
    if in_all == "0":
        in_all = "under 0.1"
    return f"It costs {each} of a page's 100 points, on {pages:,} of {count(scored_pages)}: {in_all} off the score."


def pages_in_words(summary: SampleScore, causes: Sequence[Cause]) -> str:
    """Say how many of a sample's pages are right, and how many wrong."""
    pages = count_pages(summary, causes)
    counts = {
        "right": pages.right,
        "wrong": pages.wrong,
        "worth a look": pages.doubtful,
        "not judged yet": pages.unjudged,
    }
    return ", ".join(f"{number:,} {words}" for words, number in counts.items() if number)


def sample_in_words(tally: Tally) -> str:
    """Say what became of a sample's addresses."""
    counts = tally.counts
    return ", ".join(f"{counts[name]:,} {words}" for name, words in _TALLY.items() if counts[name]) or "no pages"


def accept_entry(host: str, cause: Cause) -> SuggestedEntry | None:
    """Write the `[[accept]]` entry that declares a cause to be no fault. Give None if it cannot be accepted."""
    if not (faults := to_accept(cause)):
        return None
    entry = '[[accept]]\nhost = "{}"\nfield = "{}"\nkind = "{}"\nreason = "Our value is right"\n'
    named = " and ".join(f'"{kind}" in {field}' for field, kind in faults)
    covers = (
        f"It covers {named} on every page of {host}, for good, and gives the points back. Other faults still count."
    )
    return SuggestedEntry(covers, "\n".join(entry.format(host, *fault) for fault in faults))


def issue_entry(host: str, cause: Cause) -> SuggestedEntry | None:
    """Write the `[[issue]]` entry that moves a cause down the to-do list. Give None if it costs no points."""
    if not cause["loss"]:
        return None
    expires = today() + _ISSUE_LASTS
    fields = [f'field = "{field}"\n' if field else "" for field in cause["fields"]]
    entries = (f'[[issue]]\nhost = "{host}"\n{field}expires = {expires}\nreason = "To be mended"\n' for field in fields)
    named = some_of([field or "this host" for field in cause["fields"]])
    covers = f"It moves all present faults of {named} down the to-do list until {expires}. The score stays as it is."
    return SuggestedEntry(covers, "\n".join(entries))
