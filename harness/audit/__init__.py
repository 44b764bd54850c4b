"""Every address of the team's index, with no cap: the steps of `audit` and of `diff --index`."""
