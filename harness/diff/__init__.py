"""`tardir diff`: two releases or checkouts on the same pages, and what gets better or worse."""
