"""Code that could mend a field, with one file for each kind. `repairs.py` decides in which order it is tried.

- `tidying.py` cleans the value that the scraper already gives.
- `markup.py` reads the page's Recipe markup.
- `values.py` reads a single value from the page's text, such as the time or the author.
- `lists.py` reads the ingredients or the steps from the page's text. `rows.py` is one such way of reading.
- `optional.py` reads ratings, nutrients and groups of ingredients.

Nothing here runs a scraper. What is proposed may be wrong: trial runs and the gate decide.
"""
