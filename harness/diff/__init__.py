"""`tardir diff`: run two releases or checkouts, the old and the new *side*, on the same pages, and say what changes.

The files, in the order in which `commands/diff.py` uses them:

    1. Compare the values
       on_index.py        with --index, does this step for every address of the index, and not for samples
       comparison.py      finds each field that differs on each page of a host
       direction.py       decides whether such a field got worse or better, by the judge's checks
       unchecked.py       decides that by the page's text, where no check looks at the content
       result.py          `Diff`, which holds all that was found
    2. Add to the result, while the budget lasts
       extras.py          has one function for each of these steps, and the first also finds failing test cases
       renewing.py        with --renew, updates the checkout's test cases
       measuring.py       measures time and memory again, and costs.py tells a change from noise
       tracing.py         finds which of the lines from changed_lines.py no page runs
    3. Report
       text_report.py     diff.md and the terminal
       json_report.py     diff.json
       renewal_report.py  with --renew, what was renewed, and the text of a pull request
"""
