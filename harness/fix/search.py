"""The search for one host's patch. It asks for trials and is sent their verdicts, so many hosts can share a run."""

from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from harness.fix.effects import Effect, effects_of
from harness.fix.examples import Example
from harness.fix.repairs import repairs_for, without_setup
from harness.fix.source import Repair, ScraperSource
from harness.fix.statements import names_in
from harness.judge.verdicts import Verdict, groups_hold_ingredients
from harness.page.template import TEMPLATE_PAGES, template_of
from harness.page.tree import parse_html
from harness.phrases import count
from harness.records.outcomes import is_unbuilt
from harness.records.stated import PageReading

FEWEST_TO_HOLD_OUT, MOST_TO_LEARN_FROM = 4, 20
_FEWEST_TO_SHOW_OVERFITTING = 3
# In a sample of this size, a page that alone needs a selector is an oddity, and no layout.
_FEWEST_TO_SHOW_AN_ODDITY = 10
Verdicts = Mapping[int, Verdict]  # by position in the sample
_T = TypeVar("_T")


class Trial(NamedTuple):
    """A scraper's source, to be run on some pages."""

    source: str
    positions: Collection[int]


Trying = Generator[Trial, Verdicts, _T]


class Finding(NamedTuple):
    """The end of a search. Without repairs there is no patch."""

    repairs: list[Repair]
    source: str
    before: Verdicts
    after: Verdicts
    learnt_from: int  # pages
    unmended: dict[str, str]  # why, for each field that still loses points

    @property
    def reasons(self) -> str:
        """Why fields are not mended, with each reason once."""
        fields: dict[str, list[str]] = {}
        for field, reason in self.unmended.items():
            fields.setdefault(reason, []).append(field)
        return "; ".join(f"{', '.join(alike)}: {reason}" for reason, alike in fields.items())


def pages_to_learn_from(verdicts: Verdicts) -> list[int]:
    """Choose half of the pages, so that each kind of fault is in both halves. Of a few pages, choose all."""
    if len(verdicts) < FEWEST_TO_HOLD_OUT:
        return list(verdicts)
    kinds: dict[tuple[str, ...], list[int]] = {}
    for position, verdict in verdicts.items():
        kinds.setdefault(tuple(verdict.losses), []).append(position)
    turns = [(turn, not faults, at) for faults, pages in kinds.items() for turn, at in enumerate(pages[::2])]
    return sorted(at for *_, at in sorted(turns)[: min(MOST_TO_LEARN_FROM, (len(verdicts) + 1) // 2)])


class Search:
    """Tries repairs for all of a host's faulty fields side by side, and keeps the best harmless one of each."""

    def __init__(
        self,
        scraper: ScraperSource,
        before: Verdicts,
        page_at: Callable[[int], tuple[PageReading, str] | None],
        constants: Collection[str] | None,
    ) -> None:
        """`page_at` gives a page's reading and text. For `constants`, see `repairs_for`."""
        self._scraper, self._before, self._page_at, self._constants = scraper, before, page_at, constants
        self._learning = pages_to_learn_from(before)
        self._base = before  # what repairs are measured against: the verdicts once the scraper can be built
        self._known: dict[str, dict[int, Verdict]] = {}
        self._queues: dict[str, Iterator[Repair]] = {}
        self._kept: dict[str, tuple[Repair, Effect]] = {}  # each with its effect on the pages to learn from
        self._refusals: dict[str, str] = {}

    def run(self) -> Trying[Finding]:
        """Search, and check the result on the whole sample."""
        original, setup = self._scraper, []
        if any(is_unbuilt(verdict.parse) for verdict in self._before.values()) and (gone := without_setup(original)):
            self._scraper, setup = original.repaired([gone]), [gone]
            self._base = yield from self._try([], self._before)
        fields = dict.fromkeys(field for at in self._learning for field in self._base[at].losses if field)
        self._queues = {field: self._repairs_for(field) for field in fields}
        while True:
            yield from self._improve()
            repairs = [repair for repair, _ in self._kept.values()]
            after = (yield from self._try(repairs, self._before)) if repairs else self._base
            if not self._reject_on_whole_sample(after):
                break
        effects = effects_of(self._before, after).values()
        if not any(effect.mended for effect in effects) or any(effect.worse for effect in effects):
            repairs, setup, after = [], [], self._before
        source = self._scraper.repaired(repairs).text
        return Finding([*setup, *repairs], source, self._before, after, len(self._learning), self._unmended(after))

    def _try(self, repairs: Sequence[Repair], positions: Collection[int]) -> Trying[Verdicts]:
        source = self._scraper.repaired(repairs).text
        known = self._known.setdefault(source, {})
        if lacking := [at for at in positions if at not in known]:
            known |= yield Trial(source, lacking)
        return {at: known[at] for at in positions}

    def _repairs_for(self, field: str) -> Iterator[Repair]:
        def load() -> list[Example]:
            pages = {at: page for at in self._learning if (page := self._page_at(at))}
            template = template_of([reading for reading, _ in pages.values()][:TEMPLATE_PAGES])
            return [
                Example(field, self._base[at], page[0], parse_html(page[1]), template) for at, page in pages.items()
            ]

        works = any(v.fields[field].is_given and field not in v.losses for v in self._base.values())
        return repairs_for(self._scraper, field, load, works_somewhere=works, constants=self._constants)

    def _faulty(self, field: str, positions: Collection[int]) -> set[int]:
        return {at for at in positions if field in self._base[at].losses}

    def _improve(self) -> Trying[None]:
        """Try the next repair of each field, until it is mended on all the pages to learn from or has none left."""
        while trying := {field: repair for field in self._open_fields() if (repair := next(self._queues[field], None))}:
            repairs = {field: repair for field, (repair, _) in self._kept.items()} | trying
            after = yield from self._try(list(repairs.values()), self._learning)
            effects = effects_of(self._base, after)
            for field, repair in trying.items():
                effect = effects.get(field, Effect())
                if self._leaves_stale_groups(repair, effect, after):
                    also = repair._replace(drops=(*repair.drops, "ingredient_groups"))
                    self._queues[field] = chain([also], self._queues[field])
                elif not effect.is_harmless:
                    self._refuse(field, effect)
                elif effect.worth > self._kept.get(field, (repair, Effect()))[1].worth:
                    self._kept[field] = repair, effect

    def _open_fields(self) -> list[str]:
        mended = {field: len(effect.mended) for field, (_, effect) in self._kept.items()}
        return [field for field in self._queues if mended.get(field, 0) < len(self._faulty(field, self._learning))]

    def _leaves_stale_groups(self, repair: Repair, effect: Effect, after: Verdicts) -> bool:
        can_drop = "ingredient_groups" in self._scraper.methods and "ingredient_groups" not in repair.drops
        is_stale = not all(groups_hold_ingredients(after[at].parse) for at in effect.mended)
        return repair.field == "ingredients" and can_drop and is_stale

    def _reject_on_whole_sample(self, after: Verdicts) -> bool:
        """Give up the repairs that do harm, or that mend only the pages they were learnt from. Say if any did."""
        effects, kept = effects_of(self._base, after), list(self._kept)
        for field in kept:
            effect = effects.get(field, Effect())
            unseen = self._faulty(field, self._base.keys() - self._learning)
            if not effect.is_harmless:
                self._refuse(field, effect)
                del self._kept[field]
            elif effect.mended and len(unseen) >= _FEWEST_TO_SHOW_OVERFITTING and not unseen & effect.mended:
                self._refusals[field] = "a repair mends only the pages that it was learnt from"
                del self._kept[field]
            elif self._kept[field][0].selector and len(effect.mended) == 1 and len(after) >= _FEWEST_TO_SHOW_AN_ODDITY:
                self._refusals[field] = f"a repair would add a selector for one page of {len(after)}"
                del self._kept[field]
        harmed = [field for field, effect in effects.items() if field not in kept and not effect.is_harmless]
        if harmed and len(self._kept) == len(kept) > 0:
            # One method may call another. Suspect first the repair of a field that the harmed one reads.
            method = self._scraper.methods.get(harmed[0])
            suspect = next((field for field in kept if method and field in names_in(method)), kept[-1])
            self._refusals[suspect] = f"a repair makes {harmed[0]} worse"
            del self._kept[suspect]
        return len(self._kept) < len(kept)

    def _refuse(self, field: str, effect: Effect) -> None:
        if effect.mended and effect.worse:
            self._refusals[field] = f"a repair mends {count(len(effect.mended))}, but makes {len(effect.worse)} worse"
        elif effect.mended:
            wrong = len(effect.doubtful)
            self._refusals[field] = f"a repair mends {count(len(effect.mended))}, but gives a wrong value on {wrong}"

    def _unmended(self, after: Verdicts) -> dict[str, str]:
        reasons = {}
        for field in dict.fromkeys(field for verdict in after.values() for field in verdict.losses):
            left = [verdict for verdict in after.values() if field in verdict.losses]
            if not field:
                why = "it cannot be built, or runs into a limit"
            elif not any(verdict.fields[field].check.stated for verdict in left):
                why = "tardir cannot find it on the page"
            else:
                why = self._refusals.get(field, "neither the markup nor a selector gives what the page states")
            reasons[field or "the scraper"] = f"{why} ({count(len(left))})" if "repair" not in why else why
        return reasons
