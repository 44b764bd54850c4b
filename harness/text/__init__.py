"""Words, amounts and durations, and what a line of a recipe is, in every language that has a file in `languages/`."""
