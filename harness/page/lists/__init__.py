"""Find a page's ingredients and instructions. This is the only part of `page/` that sees a scraper's values.

It works on a `PageReading`, with no HTML. For each of the two lists, `finding` takes these steps:
- `seeds` finds some lines that are known to belong to the list.
- `growth` adds the lines beside them that have the same shape (see `layout`).
- `items` turns the lines into ingredients or steps, and tells which of them a scraper must give.
- `hidden` excuses what the page hides.

The scraper's lines, `given`, are only searched for, in `seeds` and `hidden`. Every item's text is the page's own.
Afterwards `groups` finds the headings among the ingredients, and `places` tells the judge where the page has a line
that a scraper added.
"""
