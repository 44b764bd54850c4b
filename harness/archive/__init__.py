"""From a source of archived pages to a cached sample.

A source (`sources/`) lists a host's captures. `candidates.py` says which of them count and chooses a crawl,
`sampling.py` puts them in order and follows redirects, and `selection.py` joins the two. `cache.py` keeps the records.
"""
