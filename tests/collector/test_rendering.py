import json
import os
import shutil
import socket

import pytest

from harness.collector import limits, renderings
from harness.errors import TardirError
from tests.support.sites import links_page, recipe_data, recipe_page, redirect, text

APP = """fetch('/api' + location.pathname).then(r => r.text()).then(data => {
    const script = Object.assign(document.createElement('script'), {type: 'application/ld+json', text: data});
    document.head.append(script);
    document.body.innerHTML = '<h1>Soup</h1><a href="/pie">Pie</a>';
})"""
SHELL = "<!doctype html><html><body><div id='app'></div><script src='/app.js'></script></body></html>"


@pytest.mark.needs("chromium")
@pytest.mark.slow
def test_a_site_built_by_scripts(site, collect, records, data_dir):
    data = text(json.dumps(recipe_data()), "application/json")
    site.serve_recipes({"/soup": SHELL, "/served": recipe_page()})
    site.pages |= {"/app.js": text(APP, "text/javascript"), "/pie": SHELL, "/api/soup": data, "/api/pie": data}
    assert collect(site).recipes == 1
    assert renderings.find(data_dir, site.url("/soup")) is None

    tally = collect(site, render=True)
    assert (tally.recipes, tally.only_after_scripts) == (3, 2)
    assert site.paths.count("/app.js") == site.paths.count("/soup") == 1
    assert set(site.gaps) == {10}

    rendering = renderings.find(data_dir, site.url("/soup/?utm_source=x"))
    assert rendering.recipe_only_after_scripts
    assert not renderings.find(data_dir, site.url("/served")).recipe_only_after_scripts
    assert rendering.warc.is_file()
    kept = {record.url: record.body for record in records("rendered")}
    assert b"<h1>Soup</h1>" in kept[f"urn:rendered:{site.url('/soup')}"]
    assert kept[f"urn:thumbnail:{site.url('/soup')}"] == rendering.thumbnail.read_bytes()
    assert rendering.thumbnail.read_bytes().startswith(b"\x89PNG")
    served = {record.url: record.body for record in records()}
    assert served[site.url("/soup")] == SHELL.encode()
    assert site.url("/api/soup") not in served
    assert collect(site, render=True).recipes == 0


@pytest.mark.needs("chromium")
@pytest.mark.slow
def test_the_browser_reaches_nothing_that_the_collector_would_not(site, serve, collect, records, data_dir, tmp_path):
    other = serve()
    secret = tmp_path / "secret.js"
    secret.write_text("document.title = 'from the' + ' file'")
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        site.pages = {
            "/robots.txt": text("User-agent: *\nDisallow: /private"),
            "/out.js": redirect(other.url("/a.js")),
            "/in.js": redirect("/private.js"),
            "/": f"""<link rel=preconnect href={other.address}><link rel=prefetch href=/private-prefetch>
                <script src={secret.as_uri()}></script><script src={other.url("/b.js")}></script>
                <script src=http://localhost:{other.port}/c.js></script>
                <script src=/private.js></script><script src=/out.js></script><script src=/in.js></script>
                <iframe src={secret.as_uri()}></iframe><iframe src={other.url()}></iframe><img src=/dish.png>
                <script>
                fetch('{other.url()}'); fetch('/order', {{method: 'POST'}}); navigator.sendBeacon('/beacon');
                new WebSocket('ws://127.0.0.1:{other.port}/'); new WebSocket('ws://127.0.0.1:{site.port}/private');
                new Worker(URL.createObjectURL(new Blob(["new WebSocket('ws://127.0.0.1:{other.port}/')"])));
                const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.1:{udp.getsockname()[1]}'}},
                    {{urls: 'turn:127.0.0.1:{other.port}?transport=tcp', username: 'a', credential: 'b'}}]}});
                peer.createDataChannel('a'); peer.setLocalDescription();
                window.open('{other.url()}');
                document.write('all ' + 'tried');
                onload = () => location = '/private-page';
                </script>""",
        }
        collect(site, render=True)
        with pytest.raises(BlockingIOError):
            udp.recv(1)
    assert other.connections == 0
    assert sorted(site.paths) == ["/", "/in.js", "/out.js", "/robots.txt", "/sitemap.xml"]
    (html,) = (record.body for record in records("rendered") if record.url.startswith("urn:rendered:"))
    assert b"all tried" in html
    assert b"from the file" not in html
    assert renderings.find(data_dir, site.url()).hosts_not_loaded == ("localhost",)


@pytest.mark.needs("chromium")
@pytest.mark.slow
def test_a_script_that_never_ends_costs_only_its_rendering(site, collect, data_dir, monkeypatch):
    monkeypatch.setattr(limits, "RENDER_SECONDS", 0.5)
    site.pages = {"/": recipe_page() + "<script>for (;;);</script>"}
    tally = collect(site, render=True)
    assert (tally.recipes, tally.failed_renderings) == (1, 1)
    assert renderings.find(data_dir, site.url()) is None


@pytest.mark.needs("chromium")
@pytest.mark.slow
def test_a_browser_that_cannot_start_gives_way_to_the_next(site, collect, monkeypatch, tmp_path):
    working = os.environ.get("TARDIR_CHROMIUM") or shutil.which("chromium")
    for name, script in {"chromium": "exit 1", "chromium-browser": f'exec {working} "$@"'}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("TARDIR_CHROMIUM", raising=False)
    site.pages["/robots.txt"] = text("User-agent: *\nDisallow: /")
    collect(site, render=True)
    assert site.paths == ["/robots.txt"]


def test_a_missing_browser_is_reported_before_any_request(site, collect, monkeypatch, tmp_path):
    monkeypatch.setenv("TARDIR_CHROMIUM", str(tmp_path / "none"))
    site.pages = {"/": links_page()}
    with pytest.raises(TardirError, match="cannot start"):
        collect(site, render=True)
    assert site.paths == []
