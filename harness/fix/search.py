"""The search for one host's patches.

It lists the repairs of each faulty field, and tries them first on the pages that they were learnt from. Those that help
there are run on all pages and passed through the gate. At the end, the best repair of each field goes into one patch.

The search is a generator: it yields each trial run that it needs, and is sent the verdicts. So `fixing.py` can serve
many hosts with one run of the probe.
"""

from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from harness.addresses import page_key
from harness.fix.effects import Effect, effects_of
from harness.fix.examples import Example
from harness.fix.fields.optional import LEARNERS
from harness.fix.gate import Candidate, PageEffect, PageRole, Ruling, fails_on_pages, ruling_on
from harness.fix.placing import Method, Repair, patched
from harness.fix.repairs import repairs_for, with_plain_groups, without_setup
from harness.fix.source import ScraperSource, names_in
from harness.judge.verdicts import Verdict, groups_hold_ingredients
from harness.page.tree import parse_html
from harness.phrases import count
from harness.records.checks import Call
from harness.records.outcomes import DECIDING, TIMES, is_unbuilt
from harness.records.stated import PageReading

FEWEST_TO_HOLD_OUT = 4  # Of a smaller sample, all pages are learnt from.
MOST_TO_LEARN_FROM = 20
Verdicts = Mapping[int, Verdict]  # by position among the host's trial pages
_T = TypeVar("_T")


class TrialPage(NamedTuple):
    """A page that patches are tried on."""

    host: str
    role: PageRole
    name: str  # its address, or the file of a test case
    load: Callable[[], tuple[PageReading, str] | None]  # its reading and its text


class TrialRun(NamedTuple):
    """A request to run a scraper with this source on the pages at these positions."""

    source: str
    positions: Collection[int]


# A part of a search: it yields trial runs, is sent their verdicts, and returns a `_T`.
SearchSteps = Generator[TrialRun, Verdicts, _T]


class TestedRepair(NamedTuple):
    """A repair that the gate has not refused."""

    repair: Repair
    effect: Effect  # on the sample
    ruling: Ruling
    gain: int = 0  # the points that its field no longer loses on the sample


class Patch(NamedTuple):
    """Repairs of several fields together: the scraper's new source, and the verdicts with it on all trial pages."""

    repairs: Sequence[TestedRepair]
    source: str
    after: Verdicts


class SearchResult(NamedTuple):
    """What a search found: a safe patch, a draft, both or neither."""

    pages: Mapping[int, TrialPage]
    before: Verdicts
    learnt_from: int  # the number of pages
    safe: Patch | None
    draft: Patch | None  # it takes the safe one's place, and gains more
    reasons: dict[str, str]  # why, for each field that the best of them leaves at fault


def pages_to_learn_from(verdicts: Verdicts) -> list[int]:
    """Choose up to half of the sample to learn from, and hold out the rest. Of a very small sample, choose all.

    Pages are grouped by their faulty fields, and every second page of each group is taken, so that each kind of fault
    is both learnt from and held out. Where that gives too many, the groups take turns, the faulty ones first.
    """
    if len(verdicts) < FEWEST_TO_HOLD_OUT:
        return list(verdicts)
    groups: dict[tuple[str, ...], list[int]] = {}
    for position, verdict in verdicts.items():
        groups.setdefault(tuple(verdict.losses), []).append(position)
    turns = [(turn, not faults, at) for faults, pages in groups.items() for turn, at in enumerate(pages[::2])]
    wanted = min(MOST_TO_LEARN_FROM, (len(verdicts) + 1) // 2)
    return sorted(at for _, _, at in sorted(turns)[:wanted])


class Search:
    """Tries repairs for all of a host's faulty fields side by side, and keeps the best safe one and the best of all."""

    def __init__(
        self,
        scraper: ScraperSource,
        pages: Mapping[int, TrialPage],
        sample: Verdicts,
        constants: Collection[str] | None,
        untested: Sequence[str] = (),
        shared_calls: Mapping[str, Call] = {},
    ) -> None:
        """For `constants`, see `repairs_for`. The hosts in `untested` run the same code, and have no pages.

        `shared_calls` has the fields whose fault other hosts have too, from the library's shared code.
        """
        self._shared_calls = shared_calls
        self._scraper = scraper
        self._pages = pages
        self._constants = constants
        self._untested = untested
        self._sample = list(sample)
        self._learning = pages_to_learn_from(sample)
        self._known: dict[str, dict[int, Verdict]] = {scraper.text: dict(sample)}  # the verdicts, by source
        self._baseline = sample  # what repairs are measured against: the verdicts once the scraper can be built
        self._setup: list[TestedRepair] = []  # the deletion of a crashing `__init__`, if that is needed
        self._tested: list[TestedRepair] = []
        self._refusals: dict[str, str] = {}  # for each field, why its latest repair was refused

    def run(self, *, may_repair: bool = True) -> SearchSteps[SearchResult]:
        """Find the host's patches. Without `may_repair`, only judge the pages with the scraper as it is."""
        before = self._baseline = yield from self._try([], self._pages)
        if not may_repair:
            return SearchResult(self._pages, before, len(before), None, None, {})
        if any(is_unbuilt(before[at].parse) for at in self._sample):
            yield from self._delete_setup()
        yield from self._test_repairs()
        safe = None
        if not self._setup:
            safe = yield from self._best_patch(before, is_safe=True)
        draft = yield from self._best_patch(before, is_safe=False)
        if draft and safe and self._points(draft.after) <= self._points(safe.after):
            draft = None
        best = draft or safe
        reasons = self._reasons(best.after if best else before)
        return SearchResult(self._pages, before, len(self._learning), safe, draft, reasons)

    def _delete_setup(self) -> SearchSteps[None]:
        """Go on without the scraper's `__init__`, if it has one. No field can be repaired while that crashes."""
        if deletion := without_setup(self._scraper):
            self._scraper = self._scraper.edited(deletion.methods)
            self._setup = [TestedRepair(deletion, Effect(), Ruling(doubt=deletion.code.doubt))]
            self._baseline = yield from self._try([], self._pages)

    def _source(self, repairs: Iterable[Repair]) -> str:
        return patched(self._scraper, repairs).text

    def _try(self, repairs: Iterable[Repair], positions: Collection[int]) -> SearchSteps[Verdicts]:
        """Give the verdicts on the pages at `positions` with `repairs`. Ask for a trial run only of new ones."""
        source = self._source(repairs)
        known = self._known.setdefault(source, {})
        if lacking := [at for at in positions if at not in known]:
            known |= yield TrialRun(source, lacking)
        return {at: known[at] for at in positions}

    def _points(self, verdicts: Verdicts) -> int:
        """Add up the fields' losses as a negative score. A page at 0 still gains by each field that is mended."""
        return -sum(sum(verdicts[at].losses.values()) for at in self._sample)

    def _faulty(self, field: str, positions: Iterable[int]) -> set[int]:
        """Pick the pages on which a field loses points without a repair."""
        return {at for at in positions if field in self._baseline[at].losses}

    def _repairs_by_field(self) -> dict[str, Iterator[Repair]]:
        """Work out the repairs of each faulty field at once, so that the pages need not stay in memory."""
        readings, trees = {}, {}
        for at in self._learning:
            if loaded := self._pages[at].load():
                readings[at], html = loaded
                trees[at] = parse_html(html)
        queues: dict[str, Iterator[Repair]] = {}
        for field in dict.fromkeys(field for at in readings for field in self._baseline[at].losses if field):
            examples = [Example(field, self._baseline[at], readings[at], trees[at]) for at in readings]
            queues[field] = iter(list(repairs_for(self._scraper, examples, self._constants)))
            if not Method(self._scraper, field).is_editable:
                self._refusals[field] = "tardir edits no method that is on one line, or has a string of several"
        return queues

    def _test_repairs(self) -> SearchSteps[None]:
        """Try the next repair of each field, until one mends it safely on all pages or none is left."""
        queues = self._repairs_by_field()
        while trying := self._next_repairs(queues):
            after = yield from self._try(trying.values(), self._learning)
            effects = effects_of(self._baseline, after)
            promising = []
            for field, repair in trying.items():
                effect = effects.get(field, Effect())
                stale = [after[at].parse for at in effect.changed if not groups_hold_ingredients(after[at].parse)]
                if field == "ingredients" and stale:
                    # The scraper's groups no longer match its ingredients. Next, try a repair of both.
                    queues[field] = chain(with_plain_groups(self._scraper, repair, stale), queues[field])
                if not (effect.mended or effect.eased):
                    continue
                if refusal := fails_on_pages(self._candidate(repair, effect, after)):
                    self._refusals[field] = f"a repair {refusal}"
                else:
                    promising.append(repair)
            if promising:
                after = yield from self._try(trying.values(), self._pages)
                self._tested += filter(None, (self._through_gate(repair, after) for repair in promising))

    def _next_repairs(self, queues: Mapping[str, Iterator[Repair]]) -> dict[str, Repair]:
        """Take from each field's queue the next repair that is worth trying, if there is one."""
        repairs = {}
        for field, queue in queues.items():
            if repair := next(filter(self._is_worth_trying, queue), None):
                repairs[field] = repair
        return repairs

    def _is_worth_trying(self, repair: Repair) -> bool:
        """Tell whether a repair could do better than those that have been tested.

        It cannot if one of them mends every faulty page and is safe. If that one is only a draft, the repair is tried
        only if it could be safe itself, or if the draft's values look harmful.
        """
        has_held_out_pages = len(self._learning) < len(self._sample)
        can_be_safe = not repair.code.doubt and (repair.kind != "replaces" or has_held_out_pages)
        faulty = self._faulty(repair.field, self._sample)
        for rival in self._tested:
            if rival.repair.methods.keys() >= repair.methods.keys() and rival.effect.mended >= faulty:
                if rival.ruling.witness:
                    return False
                if not can_be_safe and not rival.ruling.shows_harm:
                    return False
        return True

    def _through_gate(self, repair: Repair, after: Verdicts) -> TestedRepair | None:
        """Pass a repair through the gate. Give None if it is refused, or helps on no page of the sample."""
        field = repair.field
        everywhere = effects_of(self._baseline, after).get(field, Effect())
        effect = everywhere.on(self._sample)
        if not (effect.mended or effect.eased):
            return None
        ruling = ruling_on(self._candidate(repair, everywhere, after))
        if ruling.refusal:
            self._refusals[field] = f"a repair {ruling.refusal}"
            return None
        gain = sum(self._baseline[at].fields[field].loss - after[at].fields[field].loss for at in effect.changed)
        return TestedRepair(repair, effect, ruling, gain)

    def _candidate(self, repair: Repair, effect: Effect, after: Verdicts) -> Candidate:
        """Gather all that the gate needs to know of a repair."""
        field = repair.field
        changes = []
        for at in sorted(effect.changed):
            page = self._pages[at]
            was, now = self._baseline[at].fields[field], after[at].fields[field]
            if loaded := page.load():
                changes.append(PageEffect(field, effect.outcome_on(at), was, now, page.role, page.name, *loaded))
        # A page of another date, or a test case, may be one that was learnt from.
        mended = {page_key(self._pages[at].name) for at in effect.mended if self._pages[at].role != "case"}
        learnt_from = {page_key(self._pages[at].name) for at in self._learning}
        return Candidate(
            repair,
            changes,
            sample_size=len(self._sample),
            held_out=len(mended - learnt_from),
            faulty_held_out=len(self._faulty(field, set(self._sample) - set(self._learning))),
            is_overridden=not self._scraper.only_reads_markup(field),
            untested=self._untested,
            shared_call=self._shared_calls.get(field),
        )

    def _best_patch(self, before: Verdicts, *, is_safe: bool) -> SearchSteps[Patch | None]:
        """Join the best repair of each field into one patch. With `is_safe`, take only safe repairs.

        One method may call another, so the repairs are run and passed through the gate again together. Those that now
        fail, or that harm another field, are dropped and the rest tried again. Give None if nothing is gained.
        """

        def is_allowed(tested: TestedRepair) -> bool:
            return bool(tested.ruling.witness) or not is_safe

        allowed = list(filter(is_allowed, self._tested))
        kept = {}
        for field in dict.fromkeys(each.repair.field for each in allowed):
            kept[field] = max((each for each in allowed if each.repair.field == field), key=_preference)
        while kept or self._setup:
            repairs = [each.repair for each in kept.values()]
            after = yield from self._try(repairs, self._pages)
            again = {repair.field: self._through_gate(repair, after) for repair in repairs}
            passed = {field: each for field, each in again.items() if each and is_allowed(each)}
            if len(passed) == len(kept):
                harmed = self._harmed_fields(before, after, kept, is_safe=is_safe)
                if not harmed:
                    gains = self._points(after) > self._points(before)
                    return Patch([*self._setup, *passed.values()], self._source(repairs), after) if gains else None
                if not kept:
                    return None
                culprit = self._likely_cause(harmed[0], list(kept))
                self._refusals[culprit] = f"a repair changes {harmed[0]}, and not for the better"
                del passed[culprit]
            kept = passed
        return None

    def _likely_cause(self, harmed: str, repaired: Sequence[str]) -> str:
        """Guess which repaired field harmed another: one that the harmed field's method uses, or else the last."""
        method = self._scraper.methods.get(harmed)
        used = names_in(method) if method else set()
        return next((field for field in repaired if field in used), repaired[-1])

    def _harmed_fields(self, before: Verdicts, after: Verdicts, kept: Collection[str], *, is_safe: bool) -> list[str]:
        """Name the fields that a patch changes in a way that it must not.

        No field may get worse, except on pages of other dates. A field without a repair may change only for the
        better: in a safe patch on any page, and in a draft on the test cases.
        """
        strict = [at for at, page in self._pages.items() if is_safe or page.role == "case"]
        current = [at for at, page in self._pages.items() if page.role != "other date"]
        harmed = []
        for field, effect in effects_of(before, after).items():
            not_better = effect.on(strict).changed - effect.mended - effect.eased
            if effect.on(current).worse or (field not in kept and not_better):
                harmed.append(field)
        return harmed

    def _reasons(self, after: Verdicts) -> dict[str, str]:
        """Say for each field that still loses points on the sample why it was not mended."""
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


def _preference(tested: TestedRepair) -> tuple[object, ...]:
    """Rank a field's repairs, higher for better: harmless first, then by gain, by safety and by methods edited."""
    return (
        not tested.ruling.shows_harm,
        tested.gain,
        bool(tested.ruling.witness),
        len(tested.repair.methods),
    )
