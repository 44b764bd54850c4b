"""A page's visible text, as lines."""

import re
from typing import NamedTuple

from harness.page.source import TAG_REST, decode_entities

_BLOCKS = (
    "address article aside blockquote br button caption dd details div dl dt fieldset figcaption figure footer form "
    "h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary table tr ul"
)
# Private-use characters carry what the tags said through the removal of the tags.
_BREAK, _LINK_START, _LINK_END, _MAIN_HEADING = "\ue000", "\ue001", "\ue002", "\ue003"
_REPLACEMENTS = {
    **{prefix + name: _BREAK for name in _BLOCKS.split() for prefix in ("", "/")},
    "h1": _BREAK + _MAIN_HEADING,
    "/h1": _BREAK,
    "a": _LINK_START,
    "/a": _LINK_END,
}
_TAG = re.compile(rf"<([a-zA-Z/!?][^\s/>]*+){TAG_REST}")
_LINK_TEXT = re.compile(f"{_LINK_START}[^{_LINK_END}]*+{_LINK_END}?")
_MARKS = re.compile(f"[{_LINK_START}-{_MAIN_HEADING}\u200b\ufeff]")
_BARE_AMOUNT = re.compile(r"[\d¼-¾⅐-⅞][\d¼-¾⅐-⅞ .,/⁄–-]{0,8}")
_MOST_TAGS = 100_000
_MOST_LINES = 6000
_LONGEST_LINE = 2000
_MOST_CHARACTERS = 400_000


class Line(NamedTuple):
    """Text between two line breaks."""

    text: str
    # Whether all of it is inside a link, as a card or a menu is.
    is_link: bool
    is_main_heading: bool


def visible_lines(body: str) -> list[Line]:
    """Split the HTML of a body into the lines that a reader sees."""
    parts = _TAG.split(body, _MOST_TAGS)
    if len(parts) > 2 * _MOST_TAGS:
        parts[-1] = ""
    parts[1::2] = [_REPLACEMENTS.get(name.lower(), " ") for name in parts[1::2]]
    lines: list[Line] = []
    in_link = False
    characters = 0
    for raw in filter(None, map(str.strip, "".join(parts).split(_BREAK, _MOST_TAGS))):
        marked = " ".join(raw[: 10 * _LONGEST_LINE].split())[:_LONGEST_LINE]
        if in_link:
            marked = _LINK_START + marked
        in_link = marked.rfind(_LINK_START) > marked.rfind(_LINK_END)
        characters += len(marked)
        text = " ".join(decode_entities(_MARKS.sub(" ", marked)).replace("\xad", "").split())
        if text:
            is_link = _LINK_START in marked and not _LINK_TEXT.sub("", marked).strip(" " + _MAIN_HEADING)
            # Layouts often put an amount and its unit in boxes of their own.
            if lines and _BARE_AMOUNT.fullmatch(lines[-1].text) and len(text) < 60 and _MAIN_HEADING not in marked:
                text = f"{lines.pop().text} {text}"
            lines.append(Line(text, is_link, _MAIN_HEADING in marked))
        if len(lines) >= _MOST_LINES or characters >= _MOST_CHARACTERS:
            break
    return lines
