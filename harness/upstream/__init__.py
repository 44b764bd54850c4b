"""What `export`, `diff` and `fix` share: test cases in the form of recipe-scrapers, and writing into a checkout."""
