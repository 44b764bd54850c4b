"""Simulate the rule for changes: how often it cries wolf, how soon it finds a break, and how many pages that takes.

Run `python -m benchmarks.alarms`. The rule is the real one, with its growing samples. Only the verdicts are made up.
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from functools import partial

from harness.judge.scoring import Grade, PageScore
from harness.records.content import ENOUGH_RECIPES, MAX_PAGES, Cut, Tally
from harness.records.observations import Result, SampleScore, Sampling, Trial
from harness.trends.changes import ScraperTrend
from harness.trends.growth import to_grow
from harness.trends.samples import DatedSample, ParsedPages
from harness.trends.status import HostStatus

FAULTS = {
    "title": (Grade.FAILED, 100),
    "ingredients": (Grade.MAJOR, 50),
    "instructions": (Grade.MINOR, 10),
    "total_time": (Grade.MAJOR, 20),
    "yields": (Grade.MAJOR, 20),
}
DAYS = [date(2026, month, 20) for month in range(1, 13)]
HOSTS, MONTH_OF_BREAK = 750, 5


def _pages(shares: Mapping[str, float], day: date, chance: random.Random) -> list[PageScore]:
    pages = []
    for number in range(MAX_PAGES):
        faults = {field: FAULTS[field] for field, share in shares.items() if chance.random() < share}
        score = max(0, 100 - sum(points for _, points in faults.values()))
        pages.append(PageScore(f"{day} {number}", "", score, True, faults))
    return pages


def _sample(day: date, pages: list[PageScore], cut: Cut) -> DatedSample:
    size = len(pages)
    tally = Tally(size, 0, 0, 0, 0, 0, size, 0, str(day), {}, None, 0)
    sampling = Sampling(day, 0, "", "", True, cut if size < MAX_PAGES else Cut.NONE, False, 0, 0, "", tally)
    score = SampleScore(size, 0, 0, 0, 0, 0, sum(page.score for page in pages) / size, 0, 0, "", "{}", "{}")
    result = Result(day, "1", Trial(0, 0), "", score)
    return DatedSample(day, HostStatus(day, "scored", sampling, result), ParsedPages(FAULTS, pages))


def year_of(shares_in: Callable[[int], Mapping[str, float]], chance: random.Random, *, grows: bool) -> Counter[str]:
    """Check one host month by month, and count what is told and listed, and the pages that it takes."""
    pages = {day: _pages(shares_in(month), day, chance) for month, day in enumerate(DAYS)}
    samples: dict[date, DatedSample] = {}
    trend, found, cut = ScraperTrend(), Counter[str](), Cut.ENOUGH if grows else Cut.PAGES_OPTION
    for month, day in enumerate(DAYS):
        samples[day] = _sample(day, pages[day][:ENOUGH_RECIPES], cut)
        trend.add(samples[day])
        while grows and (step := trend.suspicion()) and (wanted := next(to_grow(step), None)):
            grown = wanted.sampling.day
            samples[grown], trend = _sample(grown, pages[grown][: wanted.pages], cut), ScraperTrend()
            for sample in samples.values():
                trend.add(sample)
        found["not sure"] += sum(change.sure_on is None for change in trend.listed())
        found[f"told by {month}"] = any(change.kind == "broke" for change in trend.told)
        found["alarms"] = max(found["alarms"], len(trend.told))
        found["sure steps"] = max(found["sure steps"], len(trend.steps))
    found["pages"] = sum(sample.status.pages for sample in samples.values())
    return found


def steady_host(seed: int, *, fields: int, grows: bool) -> Counter[str]:
    """Check a host that never changes, and of which so many fields each fail on 2% to 50% of the pages."""
    chance = random.Random(seed)
    shares = {field: chance.choice([0.02, 0.05, 0.1, 0.2, 0.3, 0.5]) for field in chance.sample([*FAULTS], fields)}
    return year_of(lambda _: shares, chance, grows=grows)


def breaking_host(seed: int, *, before: float, after: float, grows: bool) -> Counter[str]:
    """Check a host whose title fails on more pages from some month on."""
    return year_of(
        lambda month: {"title": after if month >= MONTH_OF_BREAK else before}, random.Random(seed), grows=grows
    )


def main() -> None:
    """Print the figures, with samples that grow and with 20 pages."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=10, help="of 750 hosts, for each number of fields (default: 10)")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    def total(host: Callable[[int], Counter[str]], hosts: int) -> Counter[str]:
        return sum(pool.map(host, range(args.seed * hosts, (args.seed + 1) * hosts), chunksize=100), Counter())

    with ProcessPoolExecutor() as pool:
        for grows in (True, False):
            print("Samples that grow" if grows else "With --pages 20")
            for fields in (1, 3, 5):
                found = total(partial(steady_host, fields=fields, grows=grows), HOSTS * args.years)
                figures = (f"{found[name] / args.years:.1f} {name}" for name in ("alarms", "sure steps", "not sure"))
                pages = found["pages"] / (HOSTS * args.years * len(DAYS))
                print(f"  {fields} steady fields, a year: {', '.join(figures)}; {pages:.0f} pages a host and month")
            for before, after in ((0, 0.3), (0.2, 0.7), (0, 0.15)):
                found = total(partial(breaking_host, before=before, after=after, grows=grows), 1000)
                shares = (f"{found[f'told by {MONTH_OF_BREAK + late}'] / 1000:.0%}" for late in range(4))
                print(
                    f"  from {before:.0%} of pages to {after:.0%}, told by the first four crawls: {', '.join(shares)}"
                )


if __name__ == "__main__":
    main()
