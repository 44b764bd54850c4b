"""Running other people's servers: Graphite for `tardir crawlstats`, and pywb for `tardir webarchive`.

Each is installed in a virtualenv of its own, runs as a process of its own, and listens only on loopback.
"""
