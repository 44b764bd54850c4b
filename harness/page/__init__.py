"""Whether a page is a recipe, and what it states where. No scraper takes part."""
