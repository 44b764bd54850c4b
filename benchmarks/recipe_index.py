"""Reading an `--index` of a million rows, beside a bare pass of Python's csv reader over the same file."""

import sys
from pathlib import Path

from benchmarks.measuring import measure, ratios, show

_ROWS, _HOSTS = 1_000_000, 750
_BARE = "import csv, sys; urls = [row[int(sys.argv[2])] for row in csv.reader(open(sys.argv[1]))]"
_READ = (
    "import pathlib, sys; from harness.archive.recipe_index import read_index;"
    f"assert sum(read_index(pathlib.Path(sys.argv[1])).recipes.values()) == {_ROWS}"
)


def run(scratch: Path) -> None:
    """Measure a list and a table."""
    url = "https://www.site{host}.example/recipes/leek-and-potato-soup-{n}/"
    table = '{n},"Soup, number {n}",' + url + ",https://cdn.example/{n}.jpg"
    for name, header, row, column in (("list", "url", url, "0"), ("table", "id,title,url,image", table, "2")):
        with (path := scratch / f"index-{name}").open("w") as file:
            print(header, file=file)
            file.writelines(row.format(n=n, host=n % _HOSTS) + "\n" for n in range(_ROWS))
        show(f"csv.reader on a {name} of a million", bare := measure(sys.executable, "-c", _BARE, path, column))
        show("The same as an index", usage := measure(sys.executable, "-c", _READ, path), ratios(usage, bare))
