"""`letters/HOST.md`: a letter to a site's owner about the faults that are the site's own. tardir sends nothing."""

from collections.abc import Collection, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from harness.files import write_atomically
from harness.judge.causes import Cause
from harness.judge.corrections import Correction
from harness.judge.owners import SITE_FAULTS
from harness.judge.scoring import Detail
from harness.phrases import count
from harness.records.content import Sample, SampledPage
from harness.report import demo
from harness.report.wording import printable
from harness.trends.status import HostStatus
from harness.trends.todo import faults_for_letter


class Property(NamedTuple):
    """A field, as a site's owner knows it."""

    heading: str
    name: str  # in schema.org
    effect: str  # what search engines do with a wrong value


PROPERTIES = {
    "title": Property("The title", "name", "show the recipe under that wrong name"),
    "ingredients": Property("The ingredients", "recipeIngredient", "show people a list that they cannot cook from"),
    "instructions": Property("The steps", "recipeInstructions", "show or read out steps that differ from yours"),
    "author": Property("The author", "author", "credit the recipe to that other name"),
    "total_time": Property("The total time", "totalTime", "show the wrong time beside the recipe"),
    "prep_time": Property("The preparation time", "prepTime", "show the wrong preparation time"),
    "cook_time": Property("The cooking time", "cookTime", "show the wrong cooking time"),
    "yields": Property("How much it makes", "recipeYield", "show the wrong number of servings or pieces"),
}
_OTHER_PROPERTIES = {"image": "image", "language": "inLanguage", "site_name": "name (of the WebSite)"}
# Where an owner may find a value that is not in the property itself.
_HINTS = {
    "author": "The name may stand in a `Person` that `author` refers to, and come from the account that made the post.",
    "total_time": "Without `totalTime`, the time is the sum of `prepTime` and `cookTime`, so please check those too.",
}
_MOST_FAULTS = 5  # in a letter
_MOST_PAGES = 3  # as examples of one fault
_DATA = "the recipe data that your pages publish for search engines (schema.org markup)"
_TO_CHECK = "To see what a search engine reads on a page, enter its address at <https://validator.schema.org/>."


def letter_path(host: str) -> str:
    """Give the place of a host's letter among the reports."""
    return f"letters/{host}.md"


def write_letter(out: Path, store: demo.ResultStore, status: HostStatus, sample: Sample, detail: Detail | None) -> None:
    """Write the letter to a site that has a fault of its own."""
    if status.condition == "scored":
        letter = letter_to_owner(sample, detail) if detail else None
    else:
        letter = _on_lost_pages(status, sample)
    if letter:
        write_atomically(out / letter_path(sample.host), demo.mark_markdown(store, f"{letter}\n"))


def remove_stale_letters(out: Path, current: Collection[str]) -> None:
    """Delete the letters to all but the `current` hosts. A file that does not begin as a letter is left alone."""
    for file in (out / "letters").glob("*.md"):
        if file.stem not in current and file.is_file() and file.read_bytes().startswith(_subject(file.stem).encode()):
            file.unlink(missing_ok=True)


def site_side(detail: Detail) -> list[str]:
    """Say in a sentence each what the site's markup gets wrong, and what its pages do not state."""
    sentences = []
    if wrong := dict.fromkeys(field for cause in faults_for_letter(detail) for field in cause["fields"]):
        sentences.append(f"Only the site can put right its markup for: {', '.join(wrong)}.")
    if detail["unstated"]:
        sentences.append(f"Most pages do not state: {', '.join(detail['unstated'])}. That costs no points.")
    return sentences


def letter_to_owner(sample: Sample, detail: Detail) -> str | None:
    """Write the letter about a site's markup. Give None if the site has no fault of its own."""
    faults: dict[tuple[str, str], list[Cause]] = {}
    for cause in faults_for_letter(detail):
        faults.setdefault((cause["fields"][0], SITE_FAULTS[cause["what"]]), []).append(cause)
    if not faults:
        return None
    paragraphs = [
        f"On some pages, {_DATA} does not say what the page itself shows. Your readers do not see this data, "
        "so the difference is easy to miss.",
        *(text for key in list(faults)[:_MOST_FAULTS] for text in _on_fault(sample, *key, faults[key])),
        "The data is usually written by the site's template or recipe plugin, so other lines and recipes may have "
        f"the same fault. {_TO_CHECK}",
    ]
    return _letter(sample.host, paragraphs)


def draft_for_owner(sample: Sample, detail: Detail) -> str | None:
    """Give the site's letter or, if it has no fault, a note on what its pages do not state, for whoever asks."""
    if letter := letter_to_owner(sample, detail):
        return letter
    names = {field: known.name for field, known in PROPERTIES.items()} | _OTHER_PROPERTIES
    unstated = [field for field in detail["unstated"] if field in names]
    if not unstated:
        return None
    example = sample.pages[detail["unstated"][unstated[0]]]
    gaps = (
        f"On pages such as {_page_link(example)}, neither the text nor {_DATA} gives these properties: "
        f"{', '.join(names[field] for field in unstated)}. Most recipe plugins add them once their boxes are filled in."
    )
    return _letter(sample.host, [gaps, _TO_CHECK])


def _subject(host: str) -> str:
    return f"Subject: How search engines see the recipes on {host}\n\n"


def _letter(host: str, paragraphs: list[str]) -> str:
    ending = "If you have mended this since the dates above, please ignore this letter. Thank you for your recipes."
    return _subject(host) + "\n\n".join(["Hello,", *paragraphs, ending])


def _on_fault(sample: Sample, field: str, fault: str, causes: list[Cause]) -> Iterator[str]:
    """Yield the paragraphs about one fault of one field, with examples."""
    heading, name, effect = PROPERTIES.get(field, (field, field, "show a wrong value"))
    yield f"## {heading} (`{name}`)"
    pages = {  # each with its corrections, which only the first few have
        position: changes or ()
        for cause in causes
        for position, changes in zip_longest(cause["pages"], cause["corrections"])
    }
    checked = len(sample.recipes)
    found = f"{len(pages)} of the {checked} recipes" if checked > 1 else "the one recipe"
    yield (
        f"In {found} that we looked at, the data {fault}. Search engines and recipe apps that rely on it may {effect}. "
        "For example:"
    )
    for position, changes in list(pages.items())[:_MOST_PAGES]:
        yield f"On {_page_link(sample.pages[position])}"
        if blocks := ["\n".join(_correction_lines(causes[0]["what"], Correction(*each))) for each in changes]:
            # Each line begins with a label, so no text of the page's can end the block.
            yield "```text\n" + "\n\n".join(blocks) + "\n```"
    if field in _HINTS:
        yield _HINTS[field]


def _correction_lines(kind: str, correction: Correction) -> Iterator[str]:
    """Yield the lines that say what the page shows, what its markup has, and what that should have."""
    has, should_have, shown = map(printable, correction)
    if not has:
        # The markup lacks a line. The page's text is only quoted, since a shop may have set prices among its words.
        shown = should_have
        should_have = "a line for this"
    if shown and shown != should_have:
        yield f"The page shows: {shown}"
    place = ", at this place in the list" if kind == "steps out of order" else ""
    yield f"The data has{place}:   {has or 'no such line'}"
    yield f"It should have{place}: {should_have or 'no such line'}"


def _page_link(page: SampledPage) -> str:
    address = quote(page.url, safe="%/:?=&#+,;@!", errors="replace")
    return f"<{address}>, as it was on {page.captured[:10]}"


def _on_lost_pages(status: HostStatus, sample: Sample) -> str:
    """Write the letter to a site that is down, or whose pages no longer hold recipes."""
    if status.condition == "down":
        pages = [page for page in sample.pages if page.content == "failed"]
        lines = [f"- {_page_link(page)}: HTTP status {page.status}" for page in pages[:_MOST_PAGES]]
        found = "answered a crawler with an error. Search engines drop such pages from their results."
        change = "Each page should answer with status 200, or with a 301 redirect to the recipe's new address."
    else:
        pages = [page for page in sample.pages if page.skipped == "not-recipe"]
        lines = [f"- {_page_link(page)}" for page in pages[:_MOST_PAGES]]
        found = (
            "came without a recipe in their HTML, though your site had recipes there before. "
            "A search engine that does not run a page's scripts shows no recipe for them."
        )
        change = (
            "If these pages hold recipes, the HTML that your server sends should have the recipe data for search "
            "engines (schema.org markup): a `Recipe` with `name`, `recipeIngredient` and `recipeInstructions`. "
            f"{_TO_CHECK}"
        )
    start = f"We looked at {count(len(sample.pages))} of your site, and {len(pages)} {found} For example:"
    return _letter(sample.host, [start, "\n".join(lines), change])
