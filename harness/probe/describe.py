"""`python -m harness.probe.describe [CHECKOUT]` prints, as JSON, what the library in this environment supports."""

import json
import re
import sys
from contextlib import redirect_stdout
from importlib.metadata import Distribution, distributions

from harness.probe.adapter import ImportedLibrary
from harness.records.content import fingerprint

# They run the probe, and play no part in a parse.
_TOOLS = re.compile(r"(?:pytest.*|pluggy|iniconfig|pygments|execnet|py-cpuinfo\d*|packaging)==")


def _version(package: Distribution) -> str:
    """Give a package's version. For one that came from a URL and not from the index, add a hash of its files."""
    if package.read_text("direct_url.json") is None:
        return package.version
    hashes = [
        (str(file), file.hash.value)
        for file in package.files or ()
        if file.hash and not file.parts[0].endswith(("..", ".dist-info"))  # neither scripts nor metadata
    ]
    return f"{package.version} {fingerprint(sorted(hashes))}"


def _packages() -> list[str]:
    """List Python and the installed packages as `name==version`, without the probe's own tools."""
    installed = {f"{re.sub(r'[-_.]+', '-', found.name).lower()}=={_version(found)}" for found in distributions()}
    python = f"python=={sys.version_info.major}.{sys.version_info.minor}"
    return [python, *sorted(package for package in installed if not _TOOLS.match(package))]


def main(checkout: str | None = None) -> None:
    """Print the library's folder, its dependencies, its scrapers and its fields."""
    packages = _packages()
    try:
        with redirect_stdout(sys.stderr):
            library = ImportedLibrary(checkout)
    except SyntaxError as error:
        sys.exit(f"SyntaxError: {error}")  # on one line, with the file's name
    scrapers = {host: f"{scraper.__module__}:{scraper.__name__}" for host, scraper in library.scrapers.items()}
    description = {"library": str(library.folder), "packages": packages, "scrapers": scrapers, "fields": library.fields}
    print(json.dumps(description))


if __name__ == "__main__":
    main(*sys.argv[1:])
