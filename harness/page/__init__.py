"""Whether a page is a recipe, and what it states where. No scraper's code takes part in either.

The first step reads the page by itself. Its results depend on nothing else, and so are cached:
- `document.Document` parses the HTML into lines of visible text and Recipe markup.
- `recognition.is_recipe` tells whether the page is one recipe.
- `reading.reading_of` reads its title, times, yield, author and other single values.

The second step, `stating.state`, finds the ingredients and the instructions in such a reading. It may look on the page
for the lines that a scraper gave, so it runs for each parse and is not cached. Its code is in `lists/`, which
the first step never imports.
"""
