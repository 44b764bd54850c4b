# For recipe-scrapers' own repository: copy it to .github/workflows/, and fill in TARDIR_URL below.
# It needs no secret and no variable, since pull requests from forks get neither.
# The pages are kept in the repository's cache, which any pull request can read.
name: Scrapers on real pages

on:
  pull_request:
    paths: ["recipe_scrapers/**", "pyproject.toml"]
  # Twice a week, since a cache that is not used for seven days is evicted.
  schedule:
    - cron: "41 4 * * 1,4"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  TARDIR_URL: git+https://github.com/OWNER/tardir@COMMIT

jobs:
  pages:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 350
    concurrency: tardir-pages
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install tardir
        run: python -m pip install --quiet -- "$TARDIR_URL"
      - uses: actions/cache/restore@v5
        with:
          path: fixtures_cache
          key: tardir-pages-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: tardir-pages-
      - env:
          SOURCE: ${{ vars.TARDIR_SOURCE || 'commoncrawl' }}
        run: |
          tardir fetch --source="$SOURCE" --releases latest --pages 10 --budget 5h
          tardir cache prune
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v5
        with:
          path: fixtures_cache
          key: tardir-pages-${{ github.run_id }}-${{ github.run_attempt }}

  diff:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          path: merged
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install tardir
        run: python -m pip install --quiet -- "$TARDIR_URL"
      - uses: actions/cache/restore@v5
        with:
          path: fixtures_cache
          key: tardir-pages-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: tardir-pages-
      - run: |
          if [ ! -e fixtures_cache/results.sqlite ]; then
            echo "::warning::No pages are cached, so nothing was compared. Run this workflow on the default branch."
            exit 0
          fi
          status=0
          tardir diff base merged || status=$?
          if [ -e reports/diff.md ]; then cat reports/diff.md >> "$GITHUB_STEP_SUMMARY"; fi
          exit "$status"
