"""`tardir collect`: fetching pages from the live sites, politely, into WARC files.

Read it from the top down. `all_sites.py` runs a visit to each site. `visit.py` takes URLs from the schedule
(`schedule.py`, with its rules in `entries.py`), and finds new ones in sitemaps and links. Every request goes through
`client.py`, which obeys robots.txt, keeps the pace and records the answer, and then `downloader.py` sends it.
With `--render`, `browser.py` also runs each page's scripts.

Scrapy and Playwright are optional, so nothing that imports them is imported here.
"""
