"""The label of a byline, in every language: "By", "Author:", "Recette par", "Written by"."""

import re

from harness.text.vocabulary import pattern

_BY = pattern("credits.by")
_AUTHOR = pattern("credits.labels")
# A label anywhere in a line. The group `label` is set if it has a word such as "author", and not only "by".
CREDIT = re.compile(rf"\b(?i:(?:(?:{_BY}) ?:? )?(?P<label>{_AUTHOR})|{_BY})(?: ?: ?| |$|(?<=[a-z])(?=[A-Z][a-z]))")
# A quick filter for the lines, in lower case, that may have one.
CREDIT_WORD = re.compile(rf"\b(?:{_BY}|{_AUTHOR})")
_AT_START = re.compile(rf"(?i:{pattern('credits.before')} ){{0,4}}{CREDIT.pattern}(?<=[: ])")


def byline_label(text: str) -> str:
    """Give the label that a text starts with, or a blank. A colon or a space must part it from the name.

    >>> byline_label("Recipe by: Ana Lima"), byline_label("Byron Lima")
    ('Recipe by: ', '')
    """
    found = _AT_START.match(text)
    return found[0] if found else ""
