"""A page, whose text is read only when a rule asks for it."""

from dataclasses import dataclass
from functools import cached_property

from harness.page.recognition import titles
from harness.page.recognition.inline import read_inline
from harness.page.recognition.item import Markup
from harness.page.recognition.json_ld import read_json_ld
from harness.page.recognition.prose import Prose, read_prose
from harness.page.recognition.text import Line, visible_lines
from harness.page.source import Source, read_source


@dataclass(frozen=True)
class Page:
    """A page's source and markup, and its text on demand."""

    source: Source
    markup: Markup

    @cached_property
    def lines(self) -> list[Line]:
        """The visible text."""
        return visible_lines(self.source.body)

    @cached_property
    def prose(self) -> Prose:
        """The recipes in the text."""
        return read_prose(self.lines)

    @cached_property
    def main_headings(self) -> list[str]:
        """The first `h1` headings that are no links."""
        return [line.text for line in self.lines if line.is_main_heading and not line.is_link][:5]

    @cached_property
    def headline(self) -> str:
        """The main heading that agrees with the title, since an h1 may be a logo. Failing that, the title."""
        subject = titles.subject_of(self.source.title)
        matching = (heading for heading in self.main_headings if titles.is_named_in(subject, heading))
        return next(matching, subject or next(iter(self.main_headings), ""))

    def is_about(self, name: str, share: float = 0.7) -> bool:
        """Whether the title or a main heading has that share of the words of a name."""
        return titles.is_named_in(name, self.source.title, share) or any(
            titles.is_named_in(name, heading, share) for heading in self.main_headings[:2]
        )


def read_page(html: str) -> Page:
    """Read a page's source and markup. Tags are searched for items only if JSON-LD has no whole recipe."""
    source, markup = read_source(html), Markup()
    read_json_ld(source.json_ld, markup)
    if not any(recipe.is_whole and not recipe.is_listed for recipe in markup.recipes):
        read_inline(source.body, markup)
    return Page(source, markup)
