"""What `export`, `diff` and `fix` share: test cases in the form of recipe-scrapers, and writing into a checkout.

*Upstream* is the recipe-scrapers project, and *the suite* is its tests. A *case* is a saved page, `NAME.testhtml`,
with the values that its scraper should give in `NAME.json`.
"""
