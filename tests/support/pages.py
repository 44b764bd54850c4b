"""Made-up pages, and folders of them."""

import io
import json
from html import escape

from warcio import StatusAndHeaders, WARCWriter

INGREDIENTS = ["2 leeks", "1 tbsp butter", "300 g potatoes", "750 ml stock", "1 tsp salt"]
STEPS = ["Slice the leeks and fry them in the butter.", "Add the potatoes and the stock, and simmer for 20 minutes."]
SHOWN_TIME = '<p class="time">Total time: 45 minutes</p>'
ARTICLE = "<html><head><title>About us</title></head><body><p>We are a small team by the sea.</p></body></html>"


def recipe(name="Leek soup", *, head="", body="", markup=True, **changes):
    """A property that is changed to None is left out."""
    data = {
        "@context": "https://schema.org",
        "@type": "Recipe",
        "name": name,
        "author": {"@type": "Organization", "name": "Test kitchen"},
        "image": "https://example.com/soup.jpg",
        "totalTime": "PT30M",
        "recipeYield": "4 servings",
        "recipeIngredient": INGREDIENTS,
        "recipeInstructions": [{"@type": "HowToStep", "text": step} for step in STEPS],
    } | changes
    text = json.dumps({key: value for key, value in data.items() if value is not None}, ensure_ascii=False)
    script = '<script type="application/ld+json">{}</script>'.format(text.replace("<", "\\u003c")) if markup else ""
    return (
        f'<html lang="en"><head>{head}<title>{escape(name)}</title><meta property="og:site_name" '
        f'content="Test kitchen">{script}</head><body><h1>{escape(name)}</h1>{body}'
        f"<h2>Ingredients</h2><ul>{''.join(f'<li>{i}</li>' for i in INGREDIENTS)}</ul>"
        f"<h2>Instructions</h2><ol>{''.join(f'<li>{step}</li>' for step in STEPS)}</ol></body></html>"
    )


def record(url, body=b"", *, status=200, day="2026-12-04", headers=None, kind="response", gzip=True, **warc_headers):
    body = body.encode() if isinstance(body, str) else body
    first_line = "GET / HTTP/1.1" if kind == "request" else f"{status} Status"
    pairs = list(({"Content-Type": "text/html"} | (headers or {})).items())
    http = StatusAndHeaders(first_line, pairs, protocol="" if kind == "request" else "HTTP/1.1")
    fields = {
        "WARC-Date": f"{day}T00:00:00Z",
        **{name.replace("_", "-"): value for name, value in warc_headers.items()},
    }
    file = io.BytesIO()
    writer = WARCWriter(file, gzip=gzip)
    writer.write_record(
        writer.create_warc_record(url, kind, io.BytesIO(body), len(body), warc_headers_dict=fields, http_headers=http)
    )
    return file.getvalue()


def saved_pages(folder, pages_by_host):
    for host, pages in pages_by_host.items():
        (folder / host).mkdir(parents=True, exist_ok=True)
        for n, page in enumerate(pages):
            (folder / host / f"page-{n}.html").write_bytes(page.encode() if isinstance(page, str) else page)
    return folder
