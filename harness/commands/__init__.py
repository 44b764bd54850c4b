"""One module a command, each with `add_arguments(parser)` and `run(args)`.

noxfile.py runs this file by itself, before tardir is installed, so it must import nothing.
"""

# Each heading of `tardir --help`, with its commands and their summaries. `nox -l` lists them in the same order.
GROUPS = {
    "Start here": {
        "demo": "See everything in a minute, on made-up pages.",
        "healthcheck": "Retrieve, parse, record and report. The main job.",
        "todo": "Print what to fix first.",
        "debug": "Show why one host fails.",
        "fix": "Propose and test a patch for each host that has a fault.",
    },
    "Work on scrapers": {
        "diff": "Compare two releases or checkouts on the same pages.",
        "bisect": "Name the releases and dates at which a host broke or was mended.",
        "add": "Write a scraper for a site that the library lacks, or list candidates.",
        "export": "Write a page as a test case for recipe-scrapers.",
    },
    "Check more pages": {
        "history": "A health check for each crawl since a date.",
        "audit": "Check every address of your index of recipes.",
        "collect": "Fetch pages from the live sites into the archive.",
    },
    "Use what is stored": {
        "report": "Write the reports again from stored results.",
        "publish": "Send stored results to carbon.",
        "crawlstats": "Start carbon and graphite-web on loopback.",
        "cache": "Inspect, verify or prune the cached pages.",
        "webarchive": "Start pywb on loopback over the cached and collected pages.",
    },
    "Parts of a scheduled workflow": {
        "plan": "Split a run into jobs, and say whether there is anything new.",
        "fetch": "Sample and cache pages, without parsing them.",
        "parse": "Parse what fetch has cached, without asking any archive.",
        "merge": "Join the data folders of several shards.",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}
