"""Check every address of a team's index, with no cap: the steps of `audit` and of `diff --index`.

finding.py  finds the page at each address in the source
batches.py  fetches and parses those pages, a batch at a time
lines.py    judges them, and makes each address's line of `audit.jsonl`
journal.py  keeps the lines until the audit is done, so that it can be resumed
summary.py  counts the lines for the terminal
"""
