"""`letters/HOST.md`: a letter to a site's owner about the faults that are the site's own. tardir sends nothing."""

from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import quote

from harness.files import write_atomically
from harness.judge.causes import Cause, is_fault, owner_of
from harness.judge.corrections import Correction
from harness.judge.owners import SITE_FAULTS
from harness.judge.scoring import Detail
from harness.phrases import count
from harness.records.content import Sample, SampledPage
from harness.report.wording import printable
from harness.trends.status import HostStatus

# Each field's property in schema.org, and what comes of a wrong value.
PROPERTIES = {
    "title": ("name", "show the recipe under that wrong name"),
    "ingredients": ("recipeIngredient", "work from a wrong list of ingredients, and pass it on to people who cook"),
    "instructions": ("recipeInstructions", "show or read out steps that are not the ones that you wrote"),
    "author": ("author", "credit the recipe to the wrong name"),
    "total_time": ("totalTime", "show the wrong time beside the recipe"),
    "prep_time": ("prepTime", "show the wrong preparation time"),
    "cook_time": ("cookTime", "show the wrong cooking time"),
    "yields": ("recipeYield", "show wrongly how much the recipe makes"),
}
_MOST_CAUSES, _MOST_PAGES = 5, 3
_DATA = "the recipe data that your pages publish for search engines (schema.org markup)"
_TO_CHECK = "To see what a search engine reads on a page, enter its address at <https://validator.schema.org/>."


def letter_path(host: str) -> str:
    """Give the place of a host's letter among the reports."""
    return f"letters/{host}.md"


def write_letter(out: Path, status: HostStatus, sample: Sample, detail: Detail | None) -> None:
    """Write the letter to a site that has a fault of its own."""
    letter = (
        _on_lost_pages(status, sample) if status.condition != "scored" else detail and letter_to_owner(sample, detail)
    )
    if letter:
        write_atomically(out / letter_path(sample.host), f"{letter}\n")


def remove_stale_letters(out: Path, current: Collection[str]) -> None:
    """Delete the letters to all but these hosts. A file that does not begin as tardir's letters do is left alone."""
    for file in (out / "letters").glob("*.md"):
        if file.stem not in current and file.is_file() and file.read_bytes().startswith(_opening(file.stem).encode()):
            file.unlink(missing_ok=True)


def _site_causes(detail: Detail) -> list[Cause]:
    """Give the site's certain faults that cost points. Slips alone are not worth a letter."""
    causes = [c for c in detail["causes"] if owner_of(c) == "site" and c["loss"] and not c.get("is_doubtful")]
    return causes if any(map(is_fault, causes)) else []


def site_side(detail: Detail) -> list[str]:
    """Say in a sentence each what the site's markup gets wrong, and what its pages do not state."""
    sentences = []
    if wrong := dict.fromkeys(field for cause in _site_causes(detail) for field in cause["fields"]):
        sentences.append(f"Only the site can put right its markup for: {', '.join(wrong)}.")
    if detail["unstated"]:
        sentences.append(f"Most pages do not state: {', '.join(detail['unstated'])}. That costs no points.")
    return sentences


def letter_to_owner(sample: Sample, detail: Detail) -> str | None:
    """Write the letter about a site's markup. Give None if the site has no fault of its own."""
    if not (causes := _site_causes(detail)[:_MOST_CAUSES]):
        return None
    paragraphs = [
        f"On some pages, {_DATA} does not say what the page itself shows. Your readers do not see this data, "
        "so the difference is easy to miss.",
        *(paragraph for cause in causes for paragraph in _on_cause(sample, cause)),
        "The data is usually written by the site's template or recipe plugin, so other recipes may have the same "
        f"fault. {_TO_CHECK}",
    ]
    return _letter(sample.host, paragraphs)


def _opening(host: str) -> str:
    return f"Subject: How search engines see the recipes on {host}\n\nHello,"


def _letter(host: str, paragraphs: list[str]) -> str:
    ending = "If you have mended this since the dates above, please ignore this letter. Thank you for your recipes."
    return "\n\n".join([_opening(host), *paragraphs, ending])


def _on_cause(sample: Sample, cause: Cause) -> Iterator[str]:
    field = cause["fields"][0]
    name, effect = PROPERTIES.get(field, (field, "show a wrong value"))
    yield f"## `{name}` {SITE_FAULTS[cause['what']]}"
    checked = len(sample.recipes)
    found = f"{len(cause['pages'])} of the {checked} recipes" if checked > 1 else "the one recipe"
    yield f"We found this in {found} that we looked at. Search engines and recipe apps that use the data {effect}."
    corrections = cause.get("corrections", [])
    for n, position in enumerate(cause["pages"][:_MOST_PAGES]):
        yield f"On {_page(sample.pages[position])}:"
        if n < len(corrections) and corrections[n]:
            blocks = ("\n".join(_change(name, cause["what"], Correction(*each))) for each in corrections[n])
            # Each line begins with a label, so no text of the page's can end the block.
            yield "```text\n" + "\n\n".join(blocks) + "\n```"


def _change(name: str, kind: str, correction: Correction) -> Iterator[str]:
    has, should_have, shown = map(printable, correction)
    if name == "totalTime" and ", " in has:
        has = f"(not given, and the times of the parts, {has}, add up to another)"
    if shown and shown != should_have:
        yield f"The page shows: {shown}"
    if kind == "steps out of order":
        yield from (f"This step:      {should_have}", f"Should precede: {has}")
    else:
        yield f"The data has:   {has or '(no such line)'}"
        yield f"It should have: {should_have or '(no such line)'}"


def _page(page: SampledPage) -> str:
    address = quote(page.url, safe="%/:?=&#+,;@!", errors="replace")
    return f"<{address}>, as it was on {page.captured[:10]}"


def _on_lost_pages(status: HostStatus, sample: Sample) -> str:
    """Write the letter to a site that is down, or whose pages no longer hold recipes."""
    if status.condition == "down":
        pages = [page for page in sample.pages if page.content == "failed"]
        lines = [f"- {_page(page)}: HTTP status {page.status}" for page in pages[:_MOST_PAGES]]
        found = "answered a crawler with an error. Search engines drop such pages from their results."
        change = "Each page should answer with status 200, or with a 301 redirect to the recipe's new address."
    else:
        pages = [page for page in sample.pages if page.skipped == "not-recipe"]
        lines = [f"- {_page(page)}" for page in pages[:_MOST_PAGES]]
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
