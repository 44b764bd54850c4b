"""Checks of the ingredients and the instructions."""

from harness.judge.lists.verdicts import check_lists

__all__ = ["check_lists"]
