"""A draft of a letter to a site's owner, about what its pages do not state and what their markup gets wrong."""

from harness.judge.causes import Cause
from harness.judge.scoring import Detail
from harness.records.content import Sample
from harness.records.outcomes import DECIDING

_SCHEMA_PROPERTIES = {
    "title": "name",
    "ingredients": "recipeIngredient",
    "instructions": "recipeInstructions",
    "author": "author",
    "image": "image",
    "language": "inLanguage",
    "site_name": "name (of the WebSite)",
    "total_time": "totalTime",
    "yields": "recipeYield",
}
_MOST_CAUSES, _MOST_ROWS = 5, 2


def markup_causes(detail: Detail) -> list[Cause]:
    """Give the causes in which the scraper only follows the site's markup."""
    certain = (cause for cause in detail["causes"] if not cause.get("is_doubtful"))
    return [cause for cause in certain if cause.get("as_markup") and cause["fields"][0] in DECIDING]


def site_side(detail: Detail) -> list[str]:
    """Say in a sentence each what the letter is about."""
    wrong = dict.fromkeys(field for cause in markup_causes(detail) for field in cause["fields"])
    sentences = [f"Its markup differs from its text in: {', '.join(wrong)}."] * bool(wrong)
    unstated = f"Most pages do not state: {', '.join(detail['unstated'])}. That costs no points."
    return sentences + [unstated] * bool(detail["unstated"])


def letter_to_owner(sample: Sample, detail: Detail) -> str | None:
    """Draft the letter. Give None if there is nothing to write about."""
    paragraphs = [text for cause in markup_causes(detail)[:_MOST_CAUSES] if (text := _on_difference(sample, cause))]
    if unstated := [field for field in detail["unstated"] if field in _SCHEMA_PROPERTIES]:
        paragraphs.append(
            f"On pages such as\n{sample.pages[detail['unstated'][unstated[0]]].url}\n"
            "neither the markup nor the text gives these properties: "
            f"{', '.join(_SCHEMA_PROPERTIES[field] for field in unstated)}. "
            "Most recipe plugins add them once the matching boxes are filled in."
        )
    if not paragraphs:
        return None
    return "\n\n".join(
        [
            f"Subject: Recipe markup on {sample.host}",
            "Hello,",
            "Search engines and recipe apps read your recipes through schema.org markup.",
            *paragraphs,
            "https://schema.org/Recipe describes the properties, and https://validator.schema.org/ checks a page.",
            "Thank you for your recipes.",
        ]
    )


def _on_difference(sample: Sample, cause: Cause) -> str:
    side = next((side for side in cause["sides"] if side["field"] in _SCHEMA_PROPERTIES), None)
    if side is None:
        return ""
    lines = [f"On pages such as\n{sample.pages[cause['pages'][0]].url}"]
    lines.append(f"the markup's {_SCHEMA_PROPERTIES[side['field']]} differs from what readers see:")
    for page, scraper, markup, remark in side["rows"][:_MOST_ROWS]:
        marked = f'the markup has "{markup or scraper}"' if markup or scraper else "the markup lacks it"
        lines.append(f'- The page shows "{page}", and {marked}.' if page else f"- T{marked[1:]}, which is {remark}.")
    return "\n".join(lines)
