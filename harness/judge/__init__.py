"""Pure rules for one page or one sample: outcomes, checks, scores and causes."""
