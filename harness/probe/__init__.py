"""Parses pages with one release of recipe-scrapers, offline, and measures what that takes.

It runs inside the release's own environment, so it imports only records, the standard library and pytest.

`plugin.py` makes a test of each page. The test asks `reader.py`, which sends the page to the process of `zygote.py`.
That forks, and the fork calls every field of the scraper in `reading.py`.
"""
