"""A draft of a letter to a site's owner, about what its pages do not state."""

from collections.abc import Mapping

from harness.records.content import Sample

_SCHEMA_PROPERTIES = {
    "author": "author",
    "image": "image",
    "language": "inLanguage",
    "site_name": "name (of the WebSite)",
    "total_time": "totalTime",
    "yields": "recipeYield",
}


def letter_to_owner(sample: Sample, unstated: Mapping[str, int]) -> str | None:
    """Draft the letter, given the unstated fields with an example's position for each. Give None if there are none."""
    fields = [field for field in unstated if field in _SCHEMA_PROPERTIES]
    if not fields:
        return None
    properties = ", ".join(_SCHEMA_PROPERTIES[field] for field in fields)
    return (
        f"Subject: Recipe markup on {sample.host}\n\nHello,\n\n"
        "Search engines and recipe apps read your recipes through schema.org markup. On pages such as\n"
        f"{sample.pages[unstated[fields[0]]].url}\n"
        f"neither the markup nor the text gives these properties: {properties}.\n\n"
        "Most recipe plugins add them once the matching boxes are filled in. https://schema.org/Recipe describes them, "
        "and https://validator.schema.org/ checks a page.\n\nThank you for your recipes."
    )
