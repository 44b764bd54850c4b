"""From the evidence of a fault to a patch. Nothing here runs a scraper or writes a file."""
