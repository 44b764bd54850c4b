"""One module a command, each with `add_arguments(parser)` and `run(args)`."""

# In the order of the help: the daily ones first, and last those that a workflow splits a check into.
COMMANDS = {
    "demo": "See everything in a minute, on made-up pages.",
    "healthcheck": "Retrieve, parse, record and report. The main job.",
    "todo": "Print what to fix first.",
    "debug": "Show why one host fails.",
    "fix": "Propose and test a patch for each host that has a fault.",
    "add": "Write a scraper for a site that the library lacks, or list candidates.",
    "diff": "Compare two releases or checkouts on the same pages.",
    "audit": "Check every address of your index of recipes.",
    "bisect": "Name the releases and dates at which a host broke or was mended.",
    "export": "Write a page as a test case for recipe-scrapers.",
    "history": "A health check for each crawl since a date.",
    "report": "Write the reports again from stored results.",
    "publish": "Send stored results to carbon.",
    "collect": "Fetch pages from the live sites into the archive.",
    "cache": "Inspect, verify or prune the cached pages.",
    "crawlstats": "Start carbon and graphite-web on loopback.",
    "webarchive": "Start pywb on loopback over the cached and collected pages.",
    "plan": "Split a run into jobs, and say whether there is anything new.",
    "fetch": "Sample and cache pages, without parsing them.",
    "parse": "Parse what fetch has cached, without asking any archive.",
    "merge": "Join the data folders of several shards.",
}
