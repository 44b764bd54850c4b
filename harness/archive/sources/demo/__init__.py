"""A small archive of made-up pages. The hosts are real, because their scrapers are; nothing here is true of them."""

from harness.archive.sources.demo.source import Demo
from harness.archive.sources.demo.story import LAST_CHAPTER, STORY, TO_FIX

__all__ = ["LAST_CHAPTER", "STORY", "TO_FIX", "Demo"]
