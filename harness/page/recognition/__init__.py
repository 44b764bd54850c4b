"""Whether a page is a recipe, decided without any scraper."""

from harness.page.recognition.verdict import recognise

# Raise this when a rule changes, so that cached verdicts are made again.
VERSION = 3

__all__ = ["VERSION", "recognise"]
