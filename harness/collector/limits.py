"""Every bound on what the collector asks of a site. docs/collecting.md states them."""

MEGABYTE = 1024 * 1024
DAY = 24 * 60 * 60

# Requests a minute to one host.
DEFAULT_RATE = 6.0
SLOWEST_RATE = 0.1

HOSTS_AT_ONCE = 32
RESPONSE_SECONDS = 60
# A host that asks for a longer pause is left for a later run.
LONGEST_WAIT_SECONDS = 10 * 60
# No pause binds later runs for longer than this, whatever the host asks for.
LONGEST_PAUSE_SECONDS = 30 * DAY
# A visit ends after this many 429s or 503s, or this many other errors.
REFUSALS_IN_A_ROW = 4
ERRORS_IN_A_ROW = 5

# A body is cut at this size, after decompression. RFC 9309 asks for at least 500 KiB of robots.txt to be read.
PAGE_BYTES = 10 * MEGABYTE
ROBOTS_BYTES = MEGABYTE // 2
SITEMAP_BYTES = 50 * MEGABYTE

# Finding a host's pages.
SITEMAP_FILES = 20
SITEMAP_URLS = 50_000
SITEMAP_NESTING = 3
INDEXED_URLS = 5000
LINK_DEPTH = 6
LINKS_PER_PAGE = 1000
URLS_PER_HOST = 100_000
URL_LENGTH = 2000

# Redirects in a row: for a page, and for robots.txt, a sitemap or a script. RFC 9309 asks for at least five.
PAGE_HOPS = 20
OTHER_HOPS = 5

RENDERINGS_AT_ONCE = 4
# For one page.
RENDER_SECONDS = 20
RENDER_REQUESTS = 30
# The scripts, style sheets and data that are kept for a site's later pages.
RENDER_CACHE_BYTES = 30 * MEGABYTE

# One run's requests to a host: a fixed allowance, and more for each recipe that is wanted.
_BASE_REQUESTS = 40
_REQUESTS_PER_RECIPE = 3
_REQUESTS_PER_RENDERED_RECIPE = 10


def requests_per_host(pages: int, render: bool) -> int:
    """Return the most requests of any kind that one run sends to a host."""
    for_each_recipe = _REQUESTS_PER_RENDERED_RECIPE if render else _REQUESTS_PER_RECIPE
    return _BASE_REQUESTS + pages * for_each_recipe
