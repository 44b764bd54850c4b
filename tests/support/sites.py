"""Web sites on loopback that log every request.

    with LoopbackSite() as site:
        site.serve_recipes(["/recipes/soup/", "/recipes/pie/"])
        main(["collect", site.url("/"), "--rate", "6000"])

Each site is also a plain HTTP proxy that forwards nothing, so it can play a real host with no DNS:

    with LoopbackSite(origin="http://cakewhiz.com") as site:
        subprocess.run(["tardir", "collect", site.url("/")], env=os.environ | site.proxy_variables)
"""

import html
import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Reply:
    body: str | bytes = ""
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Hit:
    time: float
    method: str
    host: str
    path: str
    headers: dict


HANG_UP = Reply(status=0)


def text(body, content_type="text/plain"):
    return Reply(body, content_type=content_type)


def redirect(location, status=301):
    return Reply(status=status, headers={"Location": location})


def in_turn(*replies):
    """Gives each reply once, and the last from then on."""
    left = list(replies)
    return lambda: left.pop(0) if len(left) > 1 else left[0]


def links_page(*targets):
    anchors = "".join(f'<a href="{html.escape(target)}">more</a>' for target in targets)
    return f"<!doctype html><html lang='en'><head><title>A site</title></head><body>{anchors}</body></html>"


def recipe_data(name="Soup"):
    return {
        "@context": "https://schema.org",
        "@type": "Recipe",
        "name": name,
        "author": {"@type": "Person", "name": "A. Cook"},
        "image": "https://example.com/dish.jpg",
        "totalTime": "PT30M",
        "recipeYield": "4 servings",
        "recipeIngredient": ["2 onions", "500 ml water", "1 tsp salt"],
        "recipeInstructions": [
            {"@type": "HowToStep", "text": "Chop the onions."},
            {"@type": "HowToStep", "text": "Boil them in the salted water for 20 minutes."},
        ],
    }


def recipe_page(name="Soup", links=()):
    data = f'<script type="application/ld+json">{json.dumps(recipe_data(name))}</script>'
    return links_page(*links).replace("</head>", f'<meta property="og:site_name" content="A site">{data}</head>')


def _listing(root, item, urls):
    items = "".join(f"<{item}><loc>{html.escape(url)}</loc></{item}>" for url in urls)
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'


class _Handler(BaseHTTPRequestHandler):
    def _answer(self):
        reply = self.server.site.reply_to(self.command, self.path, dict(self.headers))
        if reply is HANG_UP:
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in {"Content-Type": reply.content_type, "Content-Length": len(body), **reply.headers}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_HEAD = do_POST = do_CONNECT = _answer  # noqa: N815

    def handle(self):
        self.server.site.connections += 1
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


class LoopbackSite:
    """`pages` maps a path with its query to HTML, a `Reply`, or a function that gives either. The rest is 404."""

    def __init__(self, pages=None, origin=None, now=time.time, tls=None):
        self.pages = dict(pages or {})
        self.log = []
        self.connections = 0
        self._now = now
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self.port = self._server.server_port
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.address = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.origin = origin or self.address

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def url(self, path="/"):
        return self.origin + path

    @property
    def proxy_variables(self):
        """Sends everything here. HTTPS is refused, as by a site that has none."""
        variables = {"http_proxy": self.address, "https_proxy": self.address, "no_proxy": ""}
        return variables | {name.upper(): value for name, value in variables.items()}

    @property
    def paths(self):
        return [hit.path for hit in self.log]

    @property
    def gaps(self):
        return [later.time - earlier.time for earlier, later in pairwise(self.log)]

    def sitemap(self, paths):
        return text(_listing("urlset", "url", map(self._absolute, paths)), "application/xml")

    def sitemap_index(self, paths):
        return text(_listing("sitemapindex", "sitemap", map(self._absolute, paths)), "application/xml")

    def serve_recipes(self, paths):
        """A home page, these recipes, and a sitemap of them. A mapping gives each its own HTML."""
        recipes = paths if isinstance(paths, dict) else {path: recipe_page(f"Soup {n}") for n, path in enumerate(paths)}
        self.pages |= {"/": links_page(), "/sitemap.xml": self.sitemap(recipes), **recipes}

    def reply_to(self, method, target, headers):
        is_tunnel = method == "CONNECT"
        path = (
            target if is_tunnel or target.startswith("/") else urlsplit(target)._replace(scheme="", netloc="").geturl()
        )
        self.log.append(Hit(self._now(), method, headers.get("Host", ""), path, headers))
        reply = self.pages.get(path, Reply("Not found", 502 if is_tunnel else 404))
        reply = reply() if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply)

    def _absolute(self, path):
        return self.url(path) if path.startswith("/") else path
