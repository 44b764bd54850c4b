import itertools
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from harness.collector.entries import Priority, ScheduledUrl, after_page
from harness.collector.limits import DAY
from harness.collector.schedule import Schedule

NOW = 1e9
URLS = [f"http://example.com/{n}" for n in range(6)]
priorities = st.lists(st.sampled_from(Priority), min_size=len(URLS), max_size=len(URLS))
quick = settings(max_examples=30)


@contextmanager
def schedule_with(start):
    with TemporaryDirectory() as folder, closing(Schedule(Path(folder))) as schedule:
        schedule.add("example.com", (ScheduledUrl(url, priority=each) for url, each in zip(URLS, start, strict=False)))
        yield schedule


def held(schedule):
    return [schedule.get(url).priority for url in URLS]


@quick
@given(priorities, st.lists(st.tuples(st.sampled_from(URLS), st.sampled_from(URLS)), max_size=10))
def test_redirects_never_copy_priority_and_never_lose_the_highest(start, redirects):
    with schedule_with(start) as schedule:
        for source, target in redirects:
            before = held(schedule)
            schedule.note_redirect(schedule.get(source), target, NOW)
            after = held(schedule)
            assert set(Counter(after) - Counter(before)) <= {Priority.NEW}
            assert max(after) == max(before)


@quick
@given(st.sampled_from(Priority), st.lists(st.sampled_from(["http", "https"]), min_size=1, max_size=12))
def test_priority_arrives_whole_over_any_number_of_hops(priority, schemes):
    chain = [URLS[0], *(f"{scheme}://example.com/hop{n // 2}" for n, scheme in enumerate(schemes))]
    with schedule_with([priority]) as schedule:
        for source, target in itertools.pairwise(chain):
            schedule.note_redirect(schedule.get(source), target, NOW)
        end = schedule.next_due("example.com", NOW)
        assert (end.url, end.priority) == (chain[-1], priority)
        assert all(entry == end or entry.priority is Priority.NEW for entry in map(schedule.get, chain))


@quick
@given(priorities)
def test_redirects_to_one_target_leave_one_page_with_the_best_priority(start):
    with schedule_with(start) as schedule:
        for url in URLS[1:]:
            schedule.note_redirect(schedule.get(url), URLS[0], NOW)
        assert held(schedule) == [max(start)] + [Priority.NEW] * (len(URLS) - 1)
        assert schedule.next_due("example.com", NOW, wanted=lambda url: url != URLS[0]) is None


@given(st.text(), st.booleans())
def test_due_dates_stay_in_their_ranges(url, is_recipe):
    earliest, latest = (1, 4) if is_recipe else (28, 56)
    assert earliest <= (after_page(ScheduledUrl(url), NOW, is_recipe=is_recipe).due - NOW) / DAY <= latest
