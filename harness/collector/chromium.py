"""Starting a Chromium that has no network of its own."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from playwright.async_api import Browser, BrowserContext, Error, Playwright, async_playwright

from harness.collector import limits
from harness.collector.downloader import USER_AGENT
from harness.errors import TardirError

_PROGRAM_NAMES = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = (
    # Requests that Playwright cannot intercept, such as preconnects and workers' sockets, find no address.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
_THUMBNAIL_SCALE = 0.5


class Chromium:
    """A running browser, shared by all sites."""

    def __init__(self, browser: Browser) -> None:
        self._browser = browser
        self._slots = asyncio.Semaphore(limits.RENDERINGS_AT_ONCE)

    @asynccontextmanager
    async def fresh_profile(self) -> AsyncIterator[BrowserContext]:
        """Open a profile with no cookies or cache, once there is room for another rendering."""
        async with (
            self._slots,
            await self._browser.new_context(
                user_agent=USER_AGENT,
                viewport={"width": 1280, "height": 800},
                device_scale_factor=_THUMBNAIL_SCALE,
                service_workers="block",
                accept_downloads=False,
            ) as context,
        ):
            yield context


@asynccontextmanager
async def open_chromium() -> AsyncIterator[Chromium]:
    """Start the browser that TARDIR_CHROMIUM names, or else the first on PATH that starts with its sandbox."""
    chosen = os.environ.get("TARDIR_CHROMIUM")
    on_path = [path for path in map(shutil.which, _PROGRAM_NAMES) if path]
    programs = [chosen] if chosen else on_path
    if not programs:
        raise TardirError("--render needs Chromium. Put `chromium` on PATH, or its path in TARDIR_CHROMIUM.")
    async with async_playwright() as playwright, await _launch_first(playwright, programs) as browser:
        yield Chromium(browser)


async def _launch_first(playwright: Playwright, programs: list[str]) -> Browser:
    """Try the programs in turn, and return the first browser that starts.

    On Ubuntu, AppArmor denies the sandbox to a Chromium that it has no profile for, and grants it to Chrome.
    """
    failures = []
    for program in programs:
        try:
            return await playwright.chromium.launch(
                executable_path=program,
                args=_FLAGS,
                # Chromium's sandbox refuses to start as root.
                chromium_sandbox=os.geteuid() != 0,
                handle_sigint=False,
            )
        except Error as error:
            failures.append(f"{program}: {error.message.splitlines()[0]}")
    raise TardirError(f"cannot start {'; nor '.join(failures)}")
