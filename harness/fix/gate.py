"""The gate that every repair passes: it is refused, a draft, or safe.

The checks say what each page states, and the rules of `diff` whether a value got worse. But a repair is searched for
with the checks, so it is safe only if something else speaks for it too. The three tables at the end are the whole rule.

A *witness* is such an independent reason to trust a repair. A *doubt* makes it a *draft*, which a person must check.
Pages are *held out* if the repair was not learnt from them. "Mended", "eased" and "wrong" are defined in `effects.py`.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from harness.diff.unchecked import LazyPage, SearchableText, falls_short
from harness.fix.effects import PageOutcome
from harness.fix.fields.tidying import ESCAPE, is_step_label
from harness.fix.placing import Repair
from harness.fix.selections import is_whole_part, weakness_of
from harness.judge.suspects import lines_of
from harness.judge.verdicts import FieldResult
from harness.page.tree import parse_html
from harness.phrases import count, some_of
from harness.records.checks import Call
from harness.records.outcomes import TIMES
from harness.records.stated import LIST_FIELDS, PROPERTY_OF, PageReading
from harness.text.roles import names_group
from harness.text.words import has_number, words_in

# A page of the sample, of another stored date, of a host that runs the same code, or of a checkout's test case.
PageRole = Literal["sample", "other date", "relative", "case"]
_FEWEST_HELD_OUT = 2
_FEWEST_TO_SHOW_OVERFITTING = 3
# In a sample of this size, a page that alone needs a selector is an oddity, and no layout.
_FEWEST_TO_SHOW_AN_ODDITY = 10
# A large sample has a few pages that the checks misread.
_TOLERATED_SHARE = 0.1
_MENDED_PER_WRONG_ONE = 4
_NEARLY_ALL = 0.9  # of a value's lines
_FEWEST_WORDS_PER_STEP = 5  # on average
_MOST_LINES_IN_A_LINE = 3  # counting itself
_FEWEST_TO_END_ALIKE = 4
_BEST_RATING = 5
# What the library's values look like. An author is no placeholder, label, e-mail address or URL.
_FORMS = {
    "yields": r"\d+(?:\.\d+)? [^\W\d]+(?: [^\W\d]+)?",
    "author": r"(?i)(?!.*\b(?:admin\w*|webmaster|unknown)\b|(?:\w+ )?by\b|author$)[^@/\n]{1,80}[^\s,:|–-]",
    "language": r"[A-Za-z]{2,3}(?:[-_]\w{2,8})*",
    "image": r"https?://\S+",
    "canonical_url": r"https?://\S+",
}
# One word with a digit, an underscore or capitals inside, such as "cook_42".
_LOGIN = re.compile(r"\S*[\d_]\S*|\w*[a-z][A-Z]{2}\w*")
_REPEATED_WORDS = re.compile(r"\b([^\W\d]+(?: [^\W\d]+)?) \1\b")


@dataclass
class PageEffect:
    """What a repair does to its field on one page."""

    field: str
    outcome: PageOutcome
    was: FieldResult
    now: FieldResult
    role: PageRole
    name: str  # of the page
    reading: PageReading
    html: str

    @cached_property
    def tree(self) -> LexborHTMLParser:
        """The page's elements, which only the rules for selectors need."""
        return parse_html(self.html)

    @cached_property
    def page(self) -> LazyPage:
        """The page, to look texts up in."""
        return LazyPage(lambda: self.reading)

    @cached_property
    def is_in_markup_and_text(self) -> bool:
        """Whether the new value is all that the markup has for the field, and the page shows it too."""
        name = PROPERTY_OF.get(self.field) or {"title": "name"}.get(self.field, self.field)
        marked = [line for line in self.reading.markup.get(name, ()) if not (is_step_label(line) or names_group(line))]
        lines = lines_of(self.now.value)
        given = SearchableText(*lines)
        shown = SearchableText(*(line.text for line in self.reading.lines))
        is_marked = all(line in given for line in marked) and all(line in self.page.markup for line in lines)
        if not (lines and marked and is_marked):
            return False
        return len([line for line in lines if line in shown]) / len(lines) >= _NEARLY_ALL

    @property
    def has_new_fault(self) -> bool:
        """Whether the new value has a kind of fault, however small, that the old one had not."""
        return self.now.check.is_fault and not self.now.check.kinds.keys() <= self.was.check.kinds.keys()

    @property
    def loses_content(self) -> bool:
        """Whether a list loses a line that the page has, and that the check had nothing against."""
        if self.field not in LIST_FIELDS or self.is_in_markup_and_text:
            return False
        lines = (line for line in lines_of(self.was.value) if line not in self.was.check.extra)
        sound = [ESCAPE.sub(" ", line) for line in lines if not is_step_label(line)]
        return bool(falls_short(self.field, sound, self.now.value, self.page))


@dataclass
class Candidate:
    """A repair, with all that its trial runs have shown."""

    repair: Repair
    effects: Sequence[PageEffect]  # one for each page on which the field changed
    sample_size: int = 1
    held_out: int = 0  # the pages that it mends and was not learnt from, each address once
    faulty_held_out: int = 0  # the sample's pages that have the fault, and that it was not learnt from
    is_overridden: bool = False  # the scraper has code of its own for the field
    untested: Sequence[str] = ()  # hosts that run the same code, and have no pages
    # The library's function from which other hosts have the same fault.
    shared_call: Call | None = None

    def effects_on(self, *roles: PageRole, outcome: PageOutcome | None = None) -> list[PageEffect]:
        """Pick the effects on pages with one of `roles`. Given an outcome, pick only the effects that have it."""
        return [each for each in self.effects if each.role in roles and outcome in (None, each.outcome)]

    @property
    def new_values(self) -> list[PageEffect]:
        """The effects on the pages where the field now has a value."""
        return [each for each in self.effects if each.now.is_given]

    @property
    def is_list(self) -> bool:
        """Whether its field is the ingredients or the instructions."""
        return self.repair.field in LIST_FIELDS

    @property
    def is_named(self) -> bool:
        """Whether it reads elements that the site's HTML calls by the field's name."""
        selectors = self.repair.code.selectors
        return bool(selectors) and all(selector.names(self.repair.field) for selector in selectors)


class Ruling(NamedTuple):
    """What the gate says of a repair. Exactly one of `witness`, `doubt` and `refusal` is given."""

    witness: str = ""  # why the repair is safe
    doubt: str = ""  # why it is a draft
    refusal: str = ""  # why it is dropped
    shows_harm: bool = False  # the values of a draft look worse, and do not just lack a witness


def ruling_on(candidate: Candidate) -> Ruling:
    """Pass a repair through the gate."""

    def first(rules: Collection[Callable[[Candidate], str]]) -> str:
        return next(filter(None, (rule(candidate) for rule in rules)), "")

    if refusal := first(REFUSALS):
        return Ruling(refusal=refusal)
    if harm := _looks_harmful(candidate):
        return Ruling(doubt=harm, shows_harm=True)
    if doubt := first(DOUBTS):
        return Ruling(doubt=doubt)
    if witness := first(WITNESSES):
        return Ruling(witness=witness)
    return Ruling(doubt="only tardir's checks speak for it, and too few other pages bear it out")


def fails_on_pages(candidate: Candidate) -> str:
    """Refuse a repair that makes a page worse, or that is wrong on over one in five."""
    outcomes = Counter(each.outcome for each in candidate.effects_on("sample"))
    mends = f"mends {count(outcomes['mended'])}"
    if worse := candidate.effects_on("sample", "relative", outcome="worse"):
        return f"{mends}, but makes {len(worse)} worse, such as {worse[0].name}"
    if _MENDED_PER_WRONG_ONE * outcomes["wrong"] > outcomes["mended"] + outcomes["eased"]:
        return f"{mends}, but is wrong on {outcomes['wrong']}"
    return ""


def _changes_a_test_case(candidate: Candidate) -> str:
    """Refuse a repair that changes a test case, unless it plainly gets better. A person has read those values."""
    for each in candidate.effects_on("case"):
        is_replaced = each.was.is_given and not candidate.is_list and candidate.repair.kind != "tidies"
        if each.outcome != "mended" or each.loses_content or (is_replaced and not each.is_in_markup_and_text):
            return f"changes {each.name}, and not for the better"
    return ""


def _breaks_the_form(candidate: Candidate) -> str:
    """Refuse a repair that reads a value in another form than the library's, such as "Servings: 4"."""
    odd = [each.now.value for each in candidate.new_values if not has_form(each.field, each.now.value)]
    if odd and candidate.repair.kind != "tidies":
        return f"gives {odd[0]!r:.60}, which is not the library's form"
    return ""


def _fits_only_its_examples(candidate: Candidate) -> str:
    """Refuse a repair that mends no held-out page, or that adds a selector for one page of a large sample."""
    mended = len(candidate.effects_on("sample", outcome="mended"))
    if mended and not candidate.held_out and candidate.faulty_held_out >= _FEWEST_TO_SHOW_OVERFITTING:
        return "mends only the pages that it was learnt from"
    if candidate.repair.code.selectors and mended == 1 and candidate.sample_size >= _FEWEST_TO_SHOW_AN_ODDITY:
        return f"would add a selector for one page of {candidate.sample_size}"
    return ""


def _looks_harmful(candidate: Candidate) -> str:
    """Say why a repair's values look worse than the old ones, if they do. That makes it a draft."""
    if worse := candidate.effects_on("other date", outcome="worse"):
        return f"it makes {count(len(worse))} of other dates worse"
    for each in candidate.new_values:
        if flaw := flaw_in(each.field, lines_of(each.now.value)):
            return flaw
        if each.loses_content:
            return f"it loses a part of the old value on {each.name}"
    return ""


def _mends_a_guess(candidate: Candidate) -> str:
    """Doubt a repair if the fault that it mends is itself doubtful on more than a few pages."""
    doubtful = [each for each in candidate.effects if each.was.check.is_doubtful]
    is_guess = len(doubtful) / len(candidate.effects) > _TOLERATED_SHARE
    return "only a guess at the page's text says that there is a fault" if is_guess else ""


def _is_often_wrong(candidate: Candidate) -> str:
    """Doubt a repair whose value is wrong, or has a new kind of fault, on more than a few of the changed pages."""
    wrong = [each for each in candidate.new_values if each.outcome == "wrong" or each.has_new_fault]
    if len(wrong) > _TOLERATED_SHARE * len(candidate.effects):
        return f"its value is not what the page states on {count(len(wrong))}"
    return ""


def _belongs_in_shared_code(candidate: Candidate) -> str:
    """Doubt a repair that works round a fault of the library which other hosts have too."""
    call = candidate.shared_call
    if call and (call.plugin or not candidate.repair.code.selectors):
        return f"other hosts would need the same code, so mend {call.where} once"
    return ""


def _has_fragile_code(candidate: Candidate) -> str:
    """Doubt code that was proposed with a doubt, or whose selector may read something else on another page."""
    code = candidate.repair.code
    field = candidate.repair.field
    weaknesses = (weakness_of(one, field, each.tree) for one in code.selectors for each in candidate.new_values)
    return code.doubt or next(filter(None, weaknesses), "")


def _replaces_more_than_faults(candidate: Candidate) -> str:
    """Doubt a repair that comes before the old code, if it changes values that were right or may do so."""
    if candidate.repair.kind != "replaces":
        return ""
    if right := [each for each in candidate.effects if not each.was.loss]:
        return f"it also changes {count(len(right))} that had no fault"
    if candidate.untested:
        return f"it also replaces the values of {some_of(candidate.untested)}, with no pages to try"
    # Markup, a constant and a bare tag are on every layout, also on the one that the override was written for.
    if candidate.is_overridden and (not candidate.is_named or candidate.repair.code.selector == "h1"):
        return "it would overrule the scraper's own code on layouts that the sample lacks"
    return ""


def _is_right_by_construction(candidate: Candidate) -> str:
    """Vouch for the kinds of repair that read nothing new from the page."""
    return {
        "corrects": "the old code cannot work on any page",
        "guards": "it only ends a crash, and reads nothing new",
        "tidies": "it only cleans the old value, and reads nothing new",
    }.get(candidate.repair.kind, "")


def _holds_on_other_pages(candidate: Candidate) -> str:
    """Vouch for a repair that mends enough held-out pages."""
    # A selector such as `div p` agrees with the checks on many pages by chance, so a list's selector must name it.
    is_any_text = candidate.is_list and bool(candidate.repair.code.selectors) and not candidate.is_named
    if candidate.held_out >= _FEWEST_HELD_OUT and not is_any_text:
        return f"it holds on {candidate.held_out} pages that it was not learnt from"
    return ""


def _markup_and_text_agree(candidate: Candidate) -> str:
    """Vouch for values that both the markup and the text give, where they fill a gap.

    They may also replace a gravely wrong list of the library's default. Any other replacement could lose more on unseen
    pages than it gains.
    """
    values = candidate.new_values
    is_rescue = candidate.is_list and not candidate.is_overridden and all(each.was.check.is_grave for each in values)
    if candidate.repair.code.is_constant or not (candidate.repair.kind == "fills" or is_rescue):
        return ""
    is_confirmed = bool(values) and all(each.is_in_markup_and_text for each in values)
    return "the markup and the text both give it" if is_confirmed else ""


def _site_names_it(candidate: Candidate) -> str:
    """Vouch for code that reads what the site itself marks as the field: by a name, by markup or by a plugin.

    This holds only for filling a gap, which can harm no value.
    """
    code = candidate.repair.code
    field = candidate.repair.field
    values = candidate.new_values
    if candidate.repair.kind != "fills" or not values or code.is_constant:
        return ""
    if candidate.repair.adds_mixin:
        return "the site has the plugin that the library's mixin is written for"
    if not candidate.is_named:
        return "" if code.selectors or candidate.is_list else "the site declares it in its markup"
    if not candidate.is_list:
        return "the site's HTML names the element so, and has no other"
    is_whole = all(is_whole_part(each.now.value, field, code.selectors[0], each.reading, each.tree) for each in values)
    return f"it is the whole of what the site's HTML calls the {field}" if is_whole else ""


def has_form(field: str, value: object) -> bool:
    """Tell whether a value has the form that the library gives for its field.

    >>> has_form("yields", "2.5 cups"), has_form("yields", "Servings: 2 1/2 cups"), has_form("author", "admin")
    (True, False, False)
    """
    if field in (*TIMES, "ratings"):
        return isinstance(value, int | float) and (field != "ratings" or value <= _BEST_RATING)
    return field not in _FORMS or (isinstance(value, str) and bool(re.fullmatch(_FORMS[field], value)))


def flaw_in(field: str, lines: list[str]) -> str:
    """Say what no cook would want in a value, such as a login for an author. It is blank if there is nothing.

    The checks let these pass, because the page's text has just the same.
    """
    if field == "author" and any(map(_LOGIN.fullmatch, lines)):
        return f"{lines[0]!r} looks like a login, and not like a name"
    if field not in LIST_FIELDS or not lines:
        return ""
    if sign := next((line[0] for line in lines if unicodedata.category(line[0]) == "So"), ""):
        return f"its lines begin with {sign!r}"
    longest = max(lines, key=len)
    if len({line for line in lines if " " in line and line in longest}) > _MOST_LINES_IN_A_LINE:
        return "one of its lines holds the others"
    if field == "instructions":
        is_short = fmean(len(words_in(line)) for line in lines) < _FEWEST_WORDS_PER_STEP
        return "its steps look like headings" if is_short else ""
    end_alike = len(lines) >= _FEWEST_TO_END_ALIKE and len({line.split()[-1] for line in lines}) == 1
    repeating = [line for line in lines if _REPEATED_WORDS.search(line)]
    if end_alike or len(repeating) > 1:
        return "its lines repeat words, as a button or a hidden copy would"
    return "" if any(map(has_number, lines)) else "its lines have no amounts"


# Each rule gives its reason, or a blank. One refusal ends a repair, and one doubt makes it a draft, as values that look
# harmful do. Otherwise one witness makes it safe.
REFUSALS = fails_on_pages, _changes_a_test_case, _breaks_the_form, _fits_only_its_examples
DOUBTS = _mends_a_guess, _belongs_in_shared_code, _has_fragile_code, _is_often_wrong, _replaces_more_than_faults
WITNESSES = _is_right_by_construction, _holds_on_other_pages, _markup_and_text_agree, _site_names_it
