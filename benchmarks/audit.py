"""`audit` through a real squid: what the sites hear of it, and how its time and memory grow with the index."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.measuring import Usage, show, tardir
from benchmarks.proxy import Page, Proxy, Sites, running_sites, running_squid

_HOST, _RELEASE = "copykat.com", "15.14.0"
_MANY_ADDRESSES = 100_000


def _page(number: int) -> Page:
    """Make a recipe of 20 kB. Every tenth shows a time that its markup lacks."""
    ingredients, steps = (
        [f"{number + 1} g leeks", "1 tbsp butter", "750 ml stock"],
        ["Fry the leeks.", "Add the stock."],
    )
    markup = {"@context": "https://schema.org", "@type": "Recipe", "name": f"Soup {number}"}
    lists = {"recipeIngredient": ingredients, "recipeInstructions": steps}
    time = {"totalTime": "PT45M"} if number % 10 else {}
    text = (
        f'<html lang="en"><head><script type="application/ld+json">{json.dumps(markup | lists | time)}</script></head>'
        f"<body><h1>Soup {number}</h1><p>Total time: 45 minutes</p>"
        f"<h2>Ingredients</h2><ul><li>{'</li><li>'.join(ingredients)}</li></ul>"
        f"<h2>Instructions</h2><ol><li>{'</li><li>'.join(steps)}</li></ol>"
        f"<!-- {os.urandom(10_000).hex()} --></body></html>"
    )
    return Page(text.encode())


def _audit(folder: Path, addresses: Sequence[str], source: str, status: int = 0) -> tuple[Usage, str]:
    """Audit in an empty data folder, and count the lines by how they ended."""
    folder.mkdir()
    (index := folder / "index.txt").write_text("\n".join(addresses))
    options = "--releases", _RELEASE, "--data-dir", folder, "--out", folder, "--no-config"
    usage = tardir("audit", "--index", index, "--source", source, *options, statuses=[status])
    if status:
        return usage, "refused"
    with (folder / "audit.jsonl").open() as file:
        ends = Counter("wrong" if line["faults"] else line["content"] for line in map(json.loads, file))
    return usage, ", ".join(f"{number:,} {end}" for end, number in ends.items())


def _through(proxy: Proxy, sites: Sites, folder: Path, addresses: Sequence[str], label: str, status: int = 0) -> None:
    os.environ["TARDIR_SQUID_CA"] = str(proxy.certificate)
    sites.connections = sites.requests = 0
    usage, ends = _audit(folder, addresses, f"squid+{proxy.url}", status)
    show(label, usage, f"{ends}; the site had {sites.connections} connections and {sites.requests} requests")


def run(scratch: Path, pages: int) -> None:
    """Audit a tenth of the pages and all of them, try a proxy that only tunnels, and look up very many addresses."""
    with running_sites([_HOST], scratch) as sites:
        sites.pages = {f"/soup-{number}/": _page(number) for number in range(pages)}
        addresses = [sites.url(_HOST, path) for path in sites.pages]
        with running_squid(sites) as proxy:
            proxy.crawl(addresses)
            print(f"The crawl made {sites.requests:,} requests to the site.")
            for size in (pages // 10, pages):
                _through(proxy, sites, scratch / f"audit-{size}", addresses[:size], f"audit of {size:,} through squid")
        with running_squid(sites, rules="") as proxy:
            _through(proxy, sites, scratch / "tunnel", addresses, "audit through a proxy that only tunnels", status=3)
    (saved := scratch / "saved" / _HOST).mkdir(parents=True)
    (saved / "soup-0.html").write_bytes(_page(0).body)
    for size in (_MANY_ADDRESSES // 10, _MANY_ADDRESSES):
        addresses = [f"https://{_HOST}/soup-{number}/" for number in range(size)]
        usage, ends = _audit(scratch / f"absent-{size}", addresses, str(saved.parent))
        show(f"audit of {size:,} on one host, from a folder", usage, ends)
