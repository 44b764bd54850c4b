"""The search for one host's patches. It asks for trials and is sent their verdicts, so many hosts can share a run."""

from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from harness.addresses import page_key
from harness.fix.effects import Effect, effects_of
from harness.fix.examples import Example
from harness.fix.gate import Candidate, PageEffect, PageRole, Ruling, fails_on_pages, ruling_on
from harness.fix.optional import LEARNERS
from harness.fix.placing import Method, Repair, patched
from harness.fix.repairs import repairs_for, with_plain_groups, without_setup
from harness.fix.source import ScraperSource, names_in
from harness.judge.verdicts import Verdict, groups_hold_ingredients
from harness.page.tree import parse_html
from harness.phrases import count
from harness.records.checks import Call
from harness.records.outcomes import DECIDING, TIMES, is_unbuilt
from harness.records.stated import PageReading

FEWEST_TO_HOLD_OUT, MOST_TO_LEARN_FROM = 4, 20
Verdicts = Mapping[int, Verdict]  # by position among the host's trial pages
_T = TypeVar("_T")


class TrialPage(NamedTuple):
    """A page that patches are tried on."""

    host: str
    role: PageRole
    name: str  # its address, or the file of a test case
    load: Callable[[], tuple[PageReading, str] | None]  # its reading and its text


class TrialRun(NamedTuple):
    """A scraper's source, to be run on some pages."""

    source: str
    positions: Collection[int]


Trying = Generator[TrialRun, Verdicts, _T]


class Tested(NamedTuple):
    """A repair that the gate has not refused."""

    repair: Repair
    effect: Effect  # on the sample
    testimony: Ruling
    gain: int = 0  # the points that its field no longer loses on the sample


class Patch(NamedTuple):
    """Some repairs together, and what the scraper then gives."""

    repairs: Sequence[Tested]
    source: str
    after: Verdicts


class SearchResult(NamedTuple):
    """The end of a search."""

    pages: Mapping[int, TrialPage]
    before: Verdicts
    learnt_from: int  # pages
    safe: Patch | None
    draft: Patch | None  # it takes the safe one's place, and gains more
    reasons: dict[str, str]  # why, for each field that the best of them leaves at fault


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
    """Tries repairs for all of a host's faulty fields side by side, and keeps the best safe one and the best of all."""

    def __init__(
        self,
        scraper: ScraperSource,
        pages: Mapping[int, TrialPage],
        sample: Verdicts,
        constants: Collection[str] | None,
        untested: Sequence[str] = (),
        shared: Mapping[str, Call] = {},
    ) -> None:
        """For `constants`, see `repairs_for`. The hosts in `untested` run the same code, and have no pages.

        `shared` has the fields whose fault other hosts have too, from the library's shared code.
        """
        self._shared = shared
        self._scraper, self._pages, self._constants, self._untested = scraper, pages, constants, untested
        self._sample, self._learning = list(sample), pages_to_learn_from(sample)
        self._known: dict[str, dict[int, Verdict]] = {scraper.text: dict(sample)}
        self._base = sample  # what repairs are measured against: the verdicts once the scraper can be built
        self._setup: list[Tested] = []
        self._tested: list[Tested] = []
        self._refusals: dict[str, str] = {}

    def run(self, *, may_repair: bool = True) -> Trying[SearchResult]:
        """Search, and try what was found together on all pages."""
        before = self._base = yield from self._try([], self._pages)
        if not may_repair:
            return SearchResult(self._pages, before, len(before), None, None, {})
        if any(is_unbuilt(before[at].parse) for at in self._sample) and (gone := without_setup(self._scraper)):
            self._scraper = self._scraper.edited(gone.methods)
            self._setup = [Tested(gone, Effect(), Ruling(doubt=gone.reader.doubt))]
            self._base = yield from self._try([], self._pages)
        yield from self._test_repairs()
        safe = None if self._setup else (yield from self._joined(before, is_safe=True))
        draft = yield from self._joined(before, is_safe=False)
        if draft and safe and self._points(draft.after) <= self._points(safe.after):
            draft = None
        reasons = self._reasons(best.after if (best := draft or safe) else before)
        return SearchResult(self._pages, before, len(self._learning), safe, draft, reasons)

    def _source(self, repairs: Iterable[Repair]) -> str:
        return patched(self._scraper, repairs).text

    def _try(self, repairs: Iterable[Repair], positions: Collection[int]) -> Trying[Verdicts]:
        known = self._known.setdefault(source := self._source(repairs), {})
        if lacking := [at for at in positions if at not in known]:
            known |= yield TrialRun(source, lacking)
        return {at: known[at] for at in positions}

    def _points(self, verdicts: Verdicts) -> int:
        """Add up the fields' losses as a negative score. A page at 0 still gains by each field that is mended."""
        return -sum(sum(verdicts[at].losses.values()) for at in self._sample)

    def _faulty(self, field: str, positions: Iterable[int]) -> set[int]:
        return {at for at in positions if field in self._base[at].losses}

    def _queues(self) -> dict[str, Iterator[Repair]]:
        """Work out the repairs of each faulty field at once, so that the pages need not stay in memory."""
        pages = {at: page for at in self._learning if (page := self._pages[at].load())}
        trees = {at: parse_html(text) for at, (_, text) in pages.items()}
        queues: dict[str, Iterator[Repair]] = {}
        for field in dict.fromkeys(field for at in pages for field in self._base[at].losses if field):
            examples = [Example(field, self._base[at], pages[at][0], trees[at]) for at in pages]
            queues[field] = iter(list(repairs_for(self._scraper, examples, self._constants)))
            if not Method(self._scraper, field).is_editable:
                self._refusals[field] = "tardir edits no method that is on one line, or has a string of several"
        return queues

    def _test_repairs(self) -> Trying[None]:
        """Try the next repair of each field, until one mends it safely on all pages or none is left."""
        queues = self._queues()
        while trying := {
            field: repair for field in queues if (repair := next(filter(self._may_win, queues[field]), None))
        }:
            after = yield from self._try(trying.values(), self._learning)
            effects, promising = effects_of(self._base, after), []
            for field, repair in trying.items():
                effect = effects.get(field, Effect())
                stale = [after[at].parse for at in effect.changed if not groups_hold_ingredients(after[at].parse)]
                if field == "ingredients" and stale:
                    queues[field] = chain(with_plain_groups(self._scraper, repair, stale), queues[field])
                if not (effect.mended or effect.eased):
                    continue
                if refusal := fails_on_pages(self._candidate(repair, effect, after)):
                    self._refusals[field] = f"a repair {refusal}"
                else:
                    promising.append(repair)
            if promising:
                after = yield from self._try(trying.values(), self._pages)
                self._tested += filter(None, (self._vetted(repair, after) for repair in promising))

    def _may_win(self, repair: Repair) -> bool:
        """Tell whether a repair is worth a trial: none so far mends every page, or none as safely as it could."""
        can_be_safe = not repair.reader.doubt and (
            repair.reach != "replaces" or len(self._learning) < len(self._sample)
        )
        faulty = self._faulty(repair.field, self._sample)
        rivals = (each for each in self._tested if each.repair.methods.keys() >= repair.methods.keys())
        whole = (each.testimony for each in rivals if each.effect.mended >= faulty)
        return not any(each.witness or not (can_be_safe or each.shows_harm) for each in whole)

    def _vetted(self, repair: Repair, after: Verdicts) -> Tested | None:
        """Pass a repair through the gate. Give None if it is refused, or idle."""
        field = repair.field
        everywhere = effects_of(self._base, after).get(field, Effect())
        effect = everywhere.on(self._sample)
        if not (effect.mended or effect.eased):
            return None
        ruling = ruling_on(self._candidate(repair, everywhere, after))
        if ruling.refusal:
            self._refusals[field] = f"a repair {ruling.refusal}"
            return None
        gain = sum(self._base[at].fields[field].loss - after[at].fields[field].loss for at in effect.changed)
        return Tested(repair, effect, ruling, gain)

    def _candidate(self, repair: Repair, effect: Effect, after: Verdicts) -> Candidate:
        field, changes = repair.field, []
        for at in sorted(effect.changed):
            page, was, now = self._pages[at], self._base[at].fields[field], after[at].fields[field]
            if loaded := page.load():
                changes.append(PageEffect(field, effect.outcome_on(at), was, now, page.role, page.name, *loaded))
        # A page of another date, or a test case, may be one that was learnt from.
        mended = {page_key(self._pages[at].name) for at in effect.mended if self._pages[at].role != "case"}
        return Candidate(
            repair,
            changes,
            sample_size=len(self._sample),
            held_out=len(mended.difference(page_key(self._pages[at].name) for at in self._learning)),
            faulty_held_out=len(self._faulty(field, set(self._sample) - set(self._learning))),
            is_overridden=not self._scraper.only_reads_markup(field),
            untested=self._untested,
            shared=self._shared.get(field),
        )

    def _joined(self, before: Verdicts, *, is_safe: bool) -> Trying[Patch | None]:
        """Join the best repair of each field. One method may call another, so they are weighed again together."""
        fit = [each for each in self._tested if each.testimony.witness or not is_safe]
        fields = dict.fromkeys(each.repair.field for each in fit)
        kept = {field: max((each for each in fit if each.repair.field == field), key=_merit) for field in fields}
        while kept or self._setup:
            after = yield from self._try((each.repair for each in kept.values()), self._pages)
            again = {field: self._vetted(each.repair, after) for field, each in kept.items()}
            sound = {field: each for field, each in again.items() if each and (each.testimony.witness or not is_safe)}
            harmed = [] if len(sound) < len(kept) else self._harmed(before, after, kept, is_safe=is_safe)
            if harmed and not kept:
                break
            if harmed:
                method = self._scraper.methods.get(harmed[0])
                suspect = next((field for field in kept if method and field in names_in(method)), list(kept)[-1])
                self._refusals[suspect] = f"a repair changes {harmed[0]}, and not for the better"
                del sound[suspect]
            if len(sound) == len(kept):
                source = self._source(each.repair for each in kept.values())
                gains = self._points(after) > self._points(before)
                return Patch([*self._setup, *sound.values()], source, after) if gains else None
            kept = sound
        return None

    def _harmed(self, before: Verdicts, after: Verdicts, kept: Collection[str], *, is_safe: bool) -> list[str]:
        """Name the fields that no repair was meant for, and that change in a way which the patch must not."""
        strict = [at for at, page in self._pages.items() if is_safe or page.role == "case"]
        counted = [at for at, page in self._pages.items() if page.role != "other date"]
        return [
            field
            for field, effect in effects_of(before, after).items()
            if effect.on(counted).worse
            or (field not in kept and effect.on(strict).changed - effect.mended - effect.eased)
        ]

    def _reasons(self, after: Verdicts) -> dict[str, str]:
        reasons = {}
        for field in dict.fromkeys(field for at in self._sample for field in after[at].losses):
            left = [after[at] for at in self._sample if field in after[at].losses]
            if not field:
                why = "it cannot be built, or runs into a limit"
            elif field in self._refusals:
                why = self._refusals[field]
            elif field not in (*DECIDING, *TIMES, *LEARNERS):
                why = "tardir tries only the library's reading of the markup for this field, which does not give it"
            elif not any(verdict.fields[field].check.stated for verdict in left):
                why = f"tardir cannot find it on {count(len(left))}"
            else:
                why = f"neither the markup nor a selector gives what the page states, on {count(len(left))}"
            reasons[field or "the scraper"] = why
        return reasons


def _merit(tested: Tested) -> tuple[object, ...]:
    return (
        not tested.testimony.shows_harm,
        tested.gain,
        bool(tested.testimony.witness),
        len(tested.repair.methods),
    )
