name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

# A newer push to a branch makes its older run pointless.
concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        # A private repository pays for its minutes.
        python: ${{ fromJSON(github.event.repository.private && '["3.11"]' || '["3.11", "3.12", "3.13"]') }}
    env:
      # The runner has a Chromium too, but AppArmor denies that one its sandbox.
      TARDIR_CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          # carbon needs 3.11. The last is the default.
          python-version: |
            3.11
            ${{ matrix.python }}
      - run: sudo apt-get update -qq && sudo apt-get install -qq --yes --no-install-recommends libcairo2 squid-openssl
      - run: python -m pip install nox uv
      - run: nox -s lint tests
