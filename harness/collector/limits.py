"""Every bound on what the collector asks of a site. docs/collecting.md states them."""

MEGABYTE = 1024 * 1024
DAY = 24 * 60 * 60

DEFAULT_RATE = 6.0
SLOWEST_RATE = 0.1
HOSTS_AT_ONCE = 32
RESPONSE_SECONDS = 60
LONGEST_WAIT_SECONDS = 10 * 60
LONGEST_RETRY_AFTER_SECONDS = 30 * DAY
REFUSALS_IN_A_ROW = 4
ERRORS_IN_A_ROW = 5

PAGE_BYTES = 10 * MEGABYTE
ROBOTS_BYTES = MEGABYTE // 2
SITEMAP_BYTES = 50 * MEGABYTE

SITEMAP_FILES = 20
SITEMAP_URLS = 50_000
SITEMAP_NESTING = 3
INDEXED_URLS = 5000
LINK_DEPTH = 6
LINKS_A_PAGE = 1000
URLS_A_HOST = 100_000
URL_LENGTH = 2000
PAGE_HOPS = 20
OTHER_HOPS = 5

RENDERINGS_AT_ONCE = 4
RENDER_SECONDS = 20
RENDER_REQUESTS = 30
RENDER_CACHE_BYTES = 30 * MEGABYTE


def requests_a_host(pages: int, render: bool) -> int:
    """Return the most requests of any kind that one run sends to a host."""
    return 40 + pages * (10 if render else 3)
