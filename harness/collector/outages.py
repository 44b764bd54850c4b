"""Telling a broken URL from an outage of the whole site.

After an error a URL *rests*: it is not fetched for `entries.REST_DAYS`. A second error *retires* it: it is no longer
due at all. So an outage must not be blamed on the URLs that met it. Errors are therefore held back in a *streak*, which
ends in one of three ways:

1. The site is seen to work: a later page loads, or an extra request for a page that worked before succeeds. The errors
   are written to the schedule.
2. That extra request fails. This is an outage: the visit ends, and nothing is written.
3. That extra request is not allowed, as by robots.txt, so nothing is known of the site. The URLs rest, but their errors
   do not count towards retirement.

A URL is *gone* if it answers 404 or 410. A few of those at the end of a visit that loaded pages need no extra request.
"""

from harness.collector import entries, limits
from harness.collector.client import NotAllowedError, SiteClient
from harness.collector.clock import Clock
from harness.collector.downloader import NoAnswerError
from harness.collector.entries import ScheduledUrl
from harness.collector.job import LeaveSite, StopReason
from harness.collector.schedule import Schedule

_GONE = (404, 410)
_STREAK_THAT_SUGGESTS_AN_OUTAGE = 3


class ErrorStreak:
    """The URLs that have failed since the site last gave a page."""

    def __init__(self, home: str, client: SiteClient, schedule: Schedule, clock: Clock) -> None:
        self._client = client
        self._schedule = schedule
        self._clock = clock
        self._last_good_url = home
        self._site_has_worked = False
        # Each entry with its HTTP status, which is None if there was no answer.
        self._failed: list[tuple[ScheduledUrl, int | None]] = []

    async def note_error(self, entry: ScheduledUrl, status: int | None) -> None:
        """Add a failed URL. After too many in a row, test the site.

        Raise LeaveSite then if the test fails, or if any of the errors was other than a 404 or 410.
        """
        self._failed.append((entry, status))
        if len(self._failed) >= limits.ERRORS_IN_A_ROW:
            only_missing_pages = self._are_all_gone()
            await self._check_the_site()
            if not only_missing_pages:
                raise LeaveSite(StopReason.OUTAGE, f"{limits.ERRORS_IN_A_ROW} errors in a row")

    def note_page(self, url: str) -> None:
        """Note that a page loaded. The site works, so the errors before it are recorded against their URLs."""
        self._last_good_url = url
        self._site_has_worked = True
        self._record_errors()

    async def finish(self) -> None:
        """Decide on the errors at the end of a visit, with one more request if it may be an outage."""
        if self._site_has_worked and self._is_short() and self._are_all_gone():
            self._record_errors()
        elif self._failed:
            await self._check_the_site()

    def _is_short(self) -> bool:
        """Tell whether too few URLs have failed in a row to suggest an outage."""
        return len(self._failed) < _STREAK_THAT_SUGGESTS_AN_OUTAGE

    def _are_all_gone(self) -> bool:
        """Tell whether every error of the streak is a 404 or 410."""
        return all(status in _GONE for _, status in self._failed)

    async def _check_the_site(self) -> None:
        """Fetch the last page that worked, or else the home page, and raise LeaveSite if it fails.

        If it loads, record the errors. If it may not be fetched, record them without counting them towards retirement.
        """
        try:
            answer = await self._client.get_through_redirects(self._last_good_url)
        except NoAnswerError as error:
            raise LeaveSite(StopReason.OUTAGE, str(error)) from error
        except NotAllowedError:
            self._record_errors(site_works=False)
            return
        if not answer.is_ok:
            raise LeaveSite(StopReason.OUTAGE, f"{answer.url} gave {answer.status}")
        self._record_errors()

    def _record_errors(self, *, site_works: bool = True) -> None:
        """Write the streak's errors to the schedule, and begin a new streak.

        Every URL rests. Its error counts towards retirement only if the site is known to work, and the error is a 404
        or 410 or the streak is short. After a long streak, the page that worked may have come from a cache, or after
        the outage had passed.
        """
        # Several redirects may have led to one URL, whose error counts once.
        by_url = {entry.url: (entry, status) for entry, status in self._failed}
        for entry, status in by_url.values():
            counts = site_works and (status in _GONE or self._is_short())
            latest = self._schedule.get(entry.url) or entry
            self._schedule.put(entries.after_error(latest, self._clock.now(), counts=counts))
        self._failed.clear()
