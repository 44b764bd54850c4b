"""Finding pages in a page's links."""

from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor

from harness.collector.sites import request_url

_ROBOTS_META = "//meta[re:test(@name, '^(robots|tardir)$', 'i')]/@content"
_EXTRACTOR = LinkExtractor()


def links_in(url: str, html: str, robots_header: str = "") -> list[str]:
    """Return the pages that a page links to, without those that the site asks crawlers not to follow."""
    page = HtmlResponse(url, body=html.encode(errors="replace"), encoding="utf-8")
    try:
        if _says_nofollow(page, robots_header):
            return []
        links = _EXTRACTOR.extract_links(page)
    except ValueError:  # Its <base> is no address, or the body is no markup.
        return []
    urls = (request_url(link.url) for link in links if not link.nofollow)
    return [url for url in urls if url]


def _says_nofollow(page: HtmlResponse, robots_header: str) -> bool:
    """Tell whether the X-Robots-Tag header or a robots <meta> tag forbids following any of the page's links."""
    values = [robots_header, *page.xpath(_ROBOTS_META).getall()]
    directives = " ".join(values).lower().replace(",", " ").split()
    return "nofollow" in directives or "none" in directives
