"""Pure rules across dates and releases: the chart, changes, blame, coverage, costs and the to-do list.

- `status` and `chart` say what the chart shows for a host on each date, and `history` holds that.
- `series`, `samples`, `chance`, `periods` and `changes` find what broke and what was mended.
- `blame`, `known` and `todo` say whose fault it is, and what to mend first.
- `rows` sums up one host, and `dashboard_data` all of them, for `report/` to draw.
"""
