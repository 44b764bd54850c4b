"""One run's visit to one site: fetch what is due, find more, and update the schedule."""

import heapq
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from harness.addresses import page_key
from harness.collector import entries, limits
from harness.collector.answers import Answer
from harness.collector.browser import Renderer
from harness.collector.client import NotAllowedError, SiteClient
from harness.collector.downloader import NoAnswerError
from harness.collector.entries import Priority, ScheduledUrl, UrlOrigin, UrlState
from harness.collector.job import CollectJob, LeaveSite, StopReason, VisitCounts
from harness.collector.links import links_in
from harness.collector.outages import ErrorStreak
from harness.collector.schedule import Schedule
from harness.collector.sitemaps import pages_in_sitemaps
from harness.collector.sites import Site, request_url, site_name
from harness.page import recognition
from harness.page.document import Document


async def _reach(site: Site, client: SiteClient) -> Site:
    """Return the site under the scheme at which it gives its rules. Raise LeaveSite if it gives none."""
    robots = await client.robots_for(site.home)
    if robots.trouble is StopReason.UNREACHABLE and not site.scheme_was_given:
        return await _reach(site.over_http(), client)
    if robots.rules is None:
        raise LeaveSite(robots.trouble, robots.detail)
    return site


def _recipes_in_hand(job: CollectJob, tally: VisitCounts, schedule: Schedule) -> int:
    """Count the recipes fetched in this run, and those of earlier runs that are not due yet."""
    not_due = schedule.recipes_not_due(tally.site.name, job.clock.now(), render=job.render)
    return len(not_due | {page for page, is_recipe in tally.is_recipe.items() if is_recipe})


async def visit(
    job: CollectJob, tally: VisitCounts, client: SiteClient, schedule: Schedule, renderer: Renderer | None
) -> StopReason:
    """Collect from one site until it has enough recipes or nothing is due. Other endings raise LeaveSite."""
    tally.recipes_in_hand = _recipes_in_hand(job, tally, schedule)
    names_a_page = tally.site.start_urls != (tally.site.home,)
    if tally.recipes_in_hand >= job.pages and not names_a_page:
        return StopReason.ENOUGH
    return await _Visit(await _reach(tally.site, client), job, tally, client, schedule, renderer).run()


class _Visit:
    def __init__(
        self,
        site: Site,
        job: CollectJob,
        tally: VisitCounts,
        client: SiteClient,
        schedule: Schedule,
        renderer: Renderer | None,
    ) -> None:
        self._site = site
        self._job = job
        self._tally = tally
        self._client = client
        self._schedule = schedule
        self._renderer = renderer
        self._now = job.clock.now
        self._streak = ErrorStreak(site.home, client, schedule, job.clock)
        self._done_with: set[str] = set()
        self._has_read_sitemaps = False
        self._was_refused = False
        self._redirects_away: list[str] = []

    async def run(self) -> StopReason:
        """Fetch the named pages, the team's, and then whatever is due, and return why the visit ended."""
        await self._fetch_named_pages()
        await self._fetch_indexed_pages()
        while self._tally.recipes_in_hand < self._job.pages and (entry := await self._next()):
            await self._fetch(entry)
        await self._streak.finish()
        return self._ending()

    def _ending(self) -> StopReason:
        if self._tally.recipes_in_hand >= self._job.pages:
            return StopReason.ENOUGH
        if not self._tally.is_recipe:
            if self._redirects_away:
                raise LeaveSite(StopReason.MOVED, self._redirects_away[0])
            if not any(map(self._client.may_be_allowed, self._site.start_urls)):
                raise LeaveSite(StopReason.FORBIDDEN, "robots.txt")
        return StopReason.ASKED_TO_WAIT if self._was_refused else StopReason.NOTHING_DUE

    async def _fetch_named_pages(self) -> None:
        """Fetch the start URLs other than the home page, whatever stop words and earlier errors say."""
        for url in self._site.start_urls:
            entry = self._schedule.get(url) or ScheduledUrl(url)
            if entry.has_failed or entry.state is UrlState.NEW:
                entry = replace(entry, url=url, depth=0, state=UrlState.NEW, due=0)
                self._schedule.put(entry)
            if url != self._site.home and self._is_due(entry) and url not in self._done_with:
                await self._fetch(replace(entry, url=url, source=UrlOrigin.USER))

    async def _fetch_indexed_pages(self) -> None:
        """Fetch the team's recipes that are due. A hash orders them, so that they are a fair sample of the index."""
        indexed = self._job.indexed.get(self._site.host, ())
        for url in map(request_url, heapq.nsmallest(limits.INDEXED_URLS, indexed, key=entries.stable_fraction)):
            if self._tally.recipes_in_hand >= self._job.pages:
                return
            if url and self._site.holds(url):
                entry = self._schedule.get(url) or ScheduledUrl(url)
                if self._is_due(entry) and self._is_wanted(entry.url):
                    await self._fetch(replace(entry, source=UrlOrigin.USER, depth=0))

    def _is_due(self, entry: ScheduledUrl) -> bool:
        return entry.due <= self._now() or (self._job.render and entry.unrendered)

    async def _next(self) -> ScheduledUrl | None:
        entry = self._schedule.next_due(self._site.name, self._now(), render=self._job.render, wanted=self._is_wanted)
        if self._has_read_sitemaps or (entry and entry.priority > Priority.NEW):
            return entry
        self._has_read_sitemaps = True
        async for urls in pages_in_sitemaps(self._client, self._site.home, self._is_worth_asking):
            self._add(urls, UrlOrigin.SITEMAP, depth=0)
        return await self._next()

    def _is_worth_asking(self, url: str) -> bool:
        return self._client.may_be_allowed(url) and not self._job.stop_words.stop(url)

    def _is_wanted(self, url: str) -> bool:
        if url not in self._done_with and not self._is_worth_asking(url):
            self._done_with.add(url)
        return url not in self._done_with

    def _add(self, urls: Iterable[str], source: UrlOrigin, depth: int) -> None:
        self._schedule.add(self._site.name, (ScheduledUrl(url, source, depth) for url in urls))

    async def _fetch(self, entry: ScheduledUrl) -> None:
        """Ask for a URL and for wherever it leads. A longer chain goes on when its last target's turn comes."""
        chain: list[str] = []
        following: ScheduledUrl | None = entry
        while following and len(chain) <= limits.PAGE_HOPS:
            chain.append(following.url)
            following = await self._fetch_one(following, chain)

    async def _fetch_one(self, entry: ScheduledUrl, chain: list[str]) -> ScheduledUrl | None:
        self._done_with.add(entry.url)
        try:
            answer = await self._client.get(entry.url)
        except NotAllowedError:
            return None
        except NoAnswerError:
            await self._take_error(entry, None)
            return None
        if answer.target and answer.target not in chain:
            return self._take_redirect(entry, answer.target)
        if answer.is_ok:
            await self._take_page(entry, answer)
        elif answer.is_refusal:
            # No fault of the URL. It stays due, but behind its equals, so that it cannot hold them up for ever.
            self._schedule.put(replace(entry, due=self._now()))
            self._tally.errors += 1
            self._was_refused = True
        else:
            await self._take_error(entry, answer.status)
        return None

    async def _take_error(self, entry: ScheduledUrl, status: int | None) -> None:
        self._tally.errors += 1
        await self._streak.note_error(entry, status)

    def _take_redirect(self, entry: ScheduledUrl, url: str) -> ScheduledUrl | None:
        """Note a redirect, and return its target if that is to be asked for now."""
        self._tally.redirects += 1
        target = self._schedule.hand_on(entry, url, self._now())
        if not self._site.holds(url):
            self._redirects_away.append(site_name(url))
        is_resting = target.has_failed and target.due > self._now()
        is_respelling = page_key(url) == page_key(entry.url)
        # The health check follows redirects by exact URL, so any other spelling is still asked for.
        is_in_hand = target.url == url and not is_respelling and target.is_fresh_page(self._now())
        return replace(target, url=url) if self._is_worth_asking(url) and not is_resting and not is_in_hand else None

    async def _take_page(self, entry: ScheduledUrl, answer: Answer) -> None:
        self._streak.note_page(answer.url)
        html = answer.text if answer.is_html else ""
        is_recipe = bool(html) and recognition.is_recipe(Document(html))
        self._add_links(entry, answer, html)
        self._note_page(entry, is_recipe=is_recipe, unrendered=bool(html))
        if html and self._renderer and (rendered := await self._renderer.render(answer, is_recipe)):
            self._add_links(entry, answer, rendered.html)
            self._note_page(entry, is_recipe=is_recipe or rendered.is_recipe, unrendered=False)

    def _note_page(self, entry: ScheduledUrl, *, is_recipe: bool, unrendered: bool) -> None:
        self._schedule.put(entries.after_page(entry, self._now(), is_recipe=is_recipe, unrendered=unrendered))
        self._tally.is_recipe[page_key(entry.url)] = is_recipe
        self._tally.recipes_in_hand = _recipes_in_hand(self._job, self._tally, self._schedule)

    def _add_links(self, entry: ScheduledUrl, answer: Answer, html: str) -> None:
        if html and entry.depth < limits.LINK_DEPTH:
            links = filter(self._is_worth_asking, links_in(answer.url, html, answer.header("x-robots-tag")))
            self._add(islice(links, limits.LINKS_A_PAGE), UrlOrigin.LINK, entry.depth + 1)
