"""Draws results: as metrics, files, tables in the terminal, and the dashboard. `trends/` has decided what they say."""
