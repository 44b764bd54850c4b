"""The health check's steps, which a command runs in this order.

install      get the chosen releases ready
retrieval    list each host in the archive, choose its sample, and cache the pages
parsing      run each release's scrapers on the samples
settling     fetch more pages of the hosts that may have changed
judging      compare what the scrapers gave with the pages, and score the samples
cross_check  run what else is needed to tell a changed site from a bad release
reporting    write the reports, and send the metrics

Each takes the command's `Workspace`, or the part of it that it needs. The other files serve these steps, or the
commands beside the health check.
"""
