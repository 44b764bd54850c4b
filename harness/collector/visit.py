"""One run's visit to one site: fetch what is due, find more, and update the schedule.

It fetches the start URLs, then the team's recipes from `--index`, and then whatever the schedule has due, until the
site has enough recipes. The sitemaps are read only once no known page is due. Each page's links join the schedule.
A page's redirects are followed here, hop by hop, because each hop changes the schedule.
"""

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
from harness.collector.job import CollectJob, LeaveSite, StopReason, VisitState
from harness.collector.links import links_in
from harness.collector.outages import ErrorStreak
from harness.collector.schedule import Schedule
from harness.collector.sitemaps import pages_in_sitemaps
from harness.collector.sites import Site, request_url, site_name
from harness.page import recognition
from harness.page.document import Document


async def _with_working_scheme(site: Site, client: SiteClient) -> Site:
    """Read robots.txt, over http if a bare host has no https, and return the site with the scheme that worked.

    Raise LeaveSite if it cannot be read.
    """
    robots = await client.robots_for(site.home)
    if robots.stop_reason is StopReason.UNREACHABLE and not site.scheme_was_given:
        return await _with_working_scheme(site.over_http(), client)
    if robots.rules is None:
        raise LeaveSite(robots.stop_reason, robots.detail)
    return site


def _recipes_in_hand(job: CollectJob, state: VisitState, schedule: Schedule) -> int:
    """Count the recipes fetched in this run, and those of earlier runs that are not due yet."""
    not_due = schedule.recipes_not_due(state.site.name, job.clock.now(), render=job.render)
    fetched = {page for page, is_recipe in state.is_recipe.items() if is_recipe}
    return len(not_due | fetched)


async def visit(
    job: CollectJob, state: VisitState, client: SiteClient, schedule: Schedule, renderer: Renderer | None
) -> StopReason:
    """Collect from one site until it has enough recipes or nothing is due. Other endings raise LeaveSite."""
    state.recipes_in_hand = _recipes_in_hand(job, state, schedule)
    names_a_page = state.site.start_urls != (state.site.home,)
    if state.recipes_in_hand >= job.pages and not names_a_page:
        return StopReason.ENOUGH
    site = await _with_working_scheme(state.site, client)
    return await _Visit(site, job, state, client, schedule, renderer).run()


class _Visit:
    """The state of a visit to a site whose robots.txt has been read."""

    def __init__(
        self,
        site: Site,
        job: CollectJob,
        state: VisitState,
        client: SiteClient,
        schedule: Schedule,
        renderer: Renderer | None,
    ) -> None:
        self._site = site
        self._job = job
        self._state = state
        self._client = client
        self._schedule = schedule
        self._renderer = renderer
        self._now = job.clock.now
        self._streak = ErrorStreak(site.home, client, schedule, job.clock)
        # The URLs that this visit has asked for, or has found that it may not ask for.
        self._done_with: set[str] = set()
        self._has_read_sitemaps = False
        self._was_refused = False
        self._hosts_redirected_to: list[str] = []

    async def run(self) -> StopReason:
        """Fetch the named pages, the team's, and then whatever is due, and return why the visit ended."""
        await self._fetch_named_pages()
        await self._fetch_indexed_pages()
        while not self._has_enough():
            entry = await self._next_entry()
            if entry is None:
                break
            await self._fetch(entry)
        await self._streak.finish()
        return self._ending()

    def _has_enough(self) -> bool:
        return self._state.recipes_in_hand >= self._job.pages

    def _ending(self) -> StopReason:
        """Return why there is nothing more to fetch. A reason that has a detail is raised as LeaveSite."""
        if self._has_enough():
            return StopReason.ENOUGH
        got_no_page = not self._state.is_recipe
        if got_no_page:
            if self._hosts_redirected_to:
                raise LeaveSite(StopReason.MOVED, self._hosts_redirected_to[0])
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
        sample = heapq.nsmallest(limits.INDEXED_URLS, indexed, key=entries.stable_fraction)
        for url in map(request_url, sample):
            if self._has_enough():
                return
            if url and self._site.holds(url):
                entry = self._schedule.get(url) or ScheduledUrl(url)
                if self._is_due(entry) and self._is_wanted(entry.url):
                    await self._fetch(replace(entry, source=UrlOrigin.USER, depth=0))

    def _is_due(self, entry: ScheduledUrl) -> bool:
        return entry.due <= self._now() or (self._job.render and entry.unrendered)

    async def _next_entry(self) -> ScheduledUrl | None:
        """Return the URL to fetch next, or None. The sitemaps are read when only new URLs, or none, are left."""
        entry = self._next_due()
        is_known_page = entry is not None and entry.priority > Priority.NEW
        if is_known_page or self._has_read_sitemaps:
            return entry
        self._has_read_sitemaps = True
        async for urls in pages_in_sitemaps(self._client, self._site.home, self._may_fetch):
            self._add(urls, UrlOrigin.SITEMAP, depth=0)
        return self._next_due()

    def _next_due(self) -> ScheduledUrl | None:
        return self._schedule.next_due(self._site.name, self._now(), render=self._job.render, wanted=self._is_wanted)

    def _may_fetch(self, url: str) -> bool:
        """Tell whether a URL is on the site, is not known to be forbidden, and has no stop word."""
        return self._client.may_be_allowed(url) and not self._job.stop_words.match(url)

    def _is_wanted(self, url: str) -> bool:
        """Tell whether a URL may be fetched, and has not been in this visit."""
        if url in self._done_with:
            return False
        if not self._may_fetch(url):
            # It stays due, so the schedule offers it again before every request.
            self._done_with.add(url)
            return False
        return True

    def _add(self, urls: Iterable[str], source: UrlOrigin, depth: int) -> None:
        self._schedule.add(self._site.name, (ScheduledUrl(url, source, depth) for url in urls))

    async def _fetch(self, entry: ScheduledUrl) -> None:
        """Fetch a URL and follow its redirects. If there are too many, the last target waits in the schedule."""
        chain: list[str] = []
        following: ScheduledUrl | None = entry
        while following and len(chain) <= limits.PAGE_HOPS:
            chain.append(following.url)
            following = await self._fetch_one(following, chain)

    async def _fetch_one(self, entry: ScheduledUrl, chain: list[str]) -> ScheduledUrl | None:
        """Make one request and note its result. Return the target of a redirect that is to be followed.

        `chain` has the URLs that led here. A redirect back to one of them is a loop, and counts as an error.
        """
        self._done_with.add(entry.url)
        try:
            answer = await self._client.get(entry.url)
        except NotAllowedError:
            return None
        except NoAnswerError:
            await self._handle_error(entry, None)
            return None
        if answer.target and answer.target not in chain:
            return self._handle_redirect(entry, answer.target)
        if answer.is_ok:
            await self._handle_page(entry, answer)
        elif answer.is_refusal:
            # No fault of the URL. It stays due, but goes behind the others of its priority, so as not to block them.
            self._schedule.put(replace(entry, due=self._now()))
            self._state.errors += 1
            self._was_refused = True
        else:
            await self._handle_error(entry, answer.status)
        return None

    async def _handle_error(self, entry: ScheduledUrl, status: int | None) -> None:
        self._state.errors += 1
        await self._streak.note_error(entry, status)

    def _handle_redirect(self, entry: ScheduledUrl, url: str) -> ScheduledUrl | None:
        """Note a redirect, and return its target if that is to be asked for now."""
        self._state.redirects += 1
        target = self._schedule.note_redirect(entry, url, self._now())
        if not self._site.holds(url):
            self._hosts_redirected_to.append(site_name(url))
        is_resting = target.has_failed and target.due > self._now()
        if is_resting or not self._may_fetch(url):
            return None
        # A page that was just fetched is skipped only if that was under this very address. The health check follows
        # redirects by exact URL, so it needs a record for any other spelling.
        is_respelling = page_key(url) == page_key(entry.url)
        if target.url == url and not is_respelling and target.is_fresh_page(self._now()):
            return None
        return replace(target, url=url)

    async def _handle_page(self, entry: ScheduledUrl, answer: Answer) -> None:
        """Note whether a page is a recipe, and schedule its links. With `--render`, do so again after rendering."""
        self._streak.note_page(answer.url)
        html = answer.text if answer.is_html else ""
        if not html:
            self._note_page(entry, is_recipe=False, unrendered=False)
            return
        is_recipe = recognition.is_recipe(Document(html))
        self._add_links(entry, answer, html)
        self._note_page(entry, is_recipe=is_recipe, unrendered=True)
        if self._renderer is None:
            return
        rendered = await self._renderer.render(answer, is_recipe)
        if rendered:
            self._add_links(entry, answer, rendered.html)
            self._note_page(entry, is_recipe=is_recipe or rendered.is_recipe, unrendered=False)

    def _note_page(self, entry: ScheduledUrl, *, is_recipe: bool, unrendered: bool) -> None:
        """Store when a page is due again, and count it."""
        self._schedule.put(entries.after_page(entry, self._now(), is_recipe=is_recipe, unrendered=unrendered))
        self._state.is_recipe[page_key(entry.url)] = is_recipe
        self._state.recipes_in_hand = _recipes_in_hand(self._job, self._state, self._schedule)

    def _add_links(self, entry: ScheduledUrl, answer: Answer, html: str) -> None:
        if html and entry.depth < limits.LINK_DEPTH:
            links = filter(self._may_fetch, links_in(answer.url, html, answer.header("x-robots-tag")))
            self._add(islice(links, limits.LINKS_PER_PAGE), UrlOrigin.LINK, entry.depth + 1)
