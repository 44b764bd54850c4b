"""Pure rules across dates and releases: the chart, changes, blame, coverage, costs and the to-do list."""
