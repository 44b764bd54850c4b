# The unattended health check. docs/team.md explains it, and tests/test_workflow.py runs its commands.
# Inputs, variables and secrets reach a shell only as environment variables.
name: Health check

on:
  schedule:
    # Twice a week: crawls are monthly, and a cache that is not used for seven days is evicted.
    - cron: "23 3 * * 1,4"
  workflow_dispatch:
    inputs:
      content_date:
        description: "T, like 2025-08-15. Empty: the day of the last crawl or release"
        default: ""
      parser_date:
        description: "C, like 2025-08-15. Empty: today"
        default: ""
      releases:
        description: "all, latest, last:N or a specifier. Empty: the variable TARDIR_RELEASES, or last:3"
        default: ""

permissions: {}

# One run at a time keeps to one rate towards Common Crawl, and to one writer of the history.
concurrency:
  group: healthcheck
  cancel-in-progress: false

defaults:
  run:
    shell: bash

env:
  SOURCE: ${{ vars.TARDIR_SOURCE || 'commoncrawl' }}
  PAGES: ${{ vars.TARDIR_PAGES }}

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      work: ${{ steps.plan.outputs.work }}
      content_date: ${{ steps.plan.outputs.content_date }}
      parser_date: ${{ steps.plan.outputs.parser_date }}
      newest: ${{ steps.plan.outputs.newest }}
      shard_count: ${{ steps.plan.outputs.shard_count }}
      shards: ${{ steps.plan.outputs.shards }}
      groups: ${{ steps.plan.outputs.groups }}
    steps:
      - name: Keep the results private
        if: vars.TARDIR_PUBLISH != 'true'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          is_private=$(gh api "repos/$GITHUB_REPOSITORY" --jq .private)
          if [ "$is_private" != true ]; then
            echo "::error::This repository is public, so anyone could read the pages and the scraped values." \
              "Use a private one, or set the variable TARDIR_PUBLISH to true. See docs/team.md."
            exit 1
          fi
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      # Only a copy. If it has been evicted, work is done twice and nothing is lost.
      - uses: actions/cache/restore@v5
        with:
          path: history/results.sqlite
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: history-
      - id: plan
        env:
          T: ${{ inputs.content_date }}
          C: ${{ inputs.parser_date }}
          RELEASES: ${{ inputs.releases || vars.TARDIR_RELEASES || 'last:3' }}
          SHARDS: ${{ vars.TARDIR_SHARDS || '1' }}
          RELEASE_GROUPS: ${{ vars.TARDIR_GROUPS || '1' }}
        run: |
          tardir plan --data-dir history --source="$SOURCE" --releases="$RELEASES" \
            --shards="$SHARDS" --groups="$RELEASE_GROUPS" ${PAGES:+"--pages=$PAGES"} \
            ${T:+"--content-date=$T"} ${C:+"--parser-date=$C"} >> "$GITHUB_OUTPUT"

  # Using the cache saves it from eviction, so that the next release does not need every page fetched again.
  keep:
    needs: plan
    if: needs.plan.outputs.work == 'false'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    strategy:
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
    steps:
      - uses: actions/cache/restore@v5
        with:
          path: shard
          key: shard-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: shard-${{ matrix.shard }}-

  fetch:
    needs: plan
    if: needs.plan.outputs.work == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 350
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - uses: actions/cache/restore@v5
        with:
          path: shard
          key: shard-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: shard-${{ matrix.shard }}-
      # Earlier results say which samples should grow. If this copy is gone, the next run has it again.
      - uses: actions/cache/restore@v5
        with:
          path: history/results.sqlite
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: history-
      # Each of N shards goes N times slower, so together they keep to the rate of one.
      - env:
          T: ${{ needs.plan.outputs.content_date }}
          NEWEST: ${{ needs.plan.outputs.newest }}
          SHARD: ${{ matrix.shard }}/${{ needs.plan.outputs.shard_count }}
          BUDGET: ${{ vars.TARDIR_BUDGET || '2h' }}
        run: |
          [ -f history/results.sqlite ] && history=history || history=
          tardir fetch --data-dir shard --source="$SOURCE" --content-date="$T" --releases="$NEWEST" \
            --shard="$SHARD" --budget="$BUDGET" ${PAGES:+"--pages=$PAGES"} ${history:+--history history}
          tardir cache prune --data-dir shard --keep-since="$T"
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v5
        with:
          path: shard
          key: shard-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}

  parse:
    needs: [plan, fetch]
    if: ${{ !cancelled() && needs.plan.outputs.work == 'true' }}
    runs-on: ubuntu-latest
    timeout-minutes: 350
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
        group: ${{ fromJSON(needs.plan.outputs.groups) }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - uses: actions/cache/restore@v5
        with:
          path: shard
          key: shard-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: shard-${{ matrix.shard }}-${{ github.run_id }}-
          fail-on-cache-miss: true
      - env:
          T: ${{ needs.plan.outputs.content_date }}
          RELEASES: ${{ matrix.group.releases }}
        run: |
          read -ra versions <<< "$RELEASES"
          tardir parse --data-dir shard --content-date="$T" "${versions[@]/#/--releases=}" --budget 5h20m
      # Results only: the pages are other people's.
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: results-${{ matrix.shard }}-${{ matrix.group.number }}
          path: shard/results.sqlite
          retention-days: 1
          overwrite: true

  report:
    needs: [plan, parse]
    if: ${{ !cancelled() && needs.plan.outputs.work == 'true' }}
    runs-on: ubuntu-latest
    timeout-minutes: 180
    permissions:
      contents: write # the draft release that holds the history
    outputs:
      broke: ${{ steps.report.outputs.broke }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - env:
          GH_TOKEN: ${{ github.token }}
        run: .github/scripts/history.sh restore history
      - uses: actions/download-artifact@v7
        with:
          pattern: results-*
          path: shards
      - id: merge
        run: find shards -name results.sqlite -printf '%h\0' | xargs -0 tardir merge --data-dir history
      # A break fails only the last job, so that the history is saved and the dashboard is up when the mail comes.
      - id: report
        env:
          IS_ON_PAGES: ${{ vars.TARDIR_PUBLISH }}
          SITE_URL: ${{ vars.TARDIR_SITE_URL }}
        run: |
          if [ -z "$SITE_URL" ] && [ "$IS_ON_PAGES" = true ]; then
            SITE_URL=https://${GITHUB_REPOSITORY%/*}.github.io/${GITHUB_REPOSITORY#*/}/
          fi
          tardir report --data-dir history --out reports --fail-on-break ${SITE_URL:+"--site-url=$SITE_URL"} || {
            [ $? = 1 ] && [ -f reports/pages.jsonl ] || exit 3
            echo broke=true >> "$GITHUB_OUTPUT"
          }
          cat reports/summary.md >> "$GITHUB_STEP_SUMMARY"
          mkdir site
          cp -r reports/index.html reports/hosts reports/feed.xml site/
          if [ -d reports/letters ]; then cp -r reports/letters site/; fi
      # After the report, which notes the breaks and what each known issue covers, and even if that failed.
      - if: ${{ !cancelled() && steps.merge.outcome == 'success' }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: .github/scripts/history.sh save history
      - uses: actions/cache/save@v5
        with:
          path: history/results.sqlite
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v6
        with:
          name: dashboard
          path: site
          retention-days: 30
          overwrite: true
      - if: vars.TARDIR_PUBLISH == 'true'
        uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - if: vars.TARDIR_CARBON_RUNNER == ''
        env:
          HAS_CARBON: ${{ secrets.CARBON != '' }}
        run: |
          if [ "$HAS_CARBON" = true ]; then
            echo "::warning::Nothing was sent to carbon. Set TARDIR_CARBON_RUNNER to a runner in its network."
          fi

  # Anyone can read a Pages site, even that of a private repository.
  pages:
    needs: report
    if: ${{ !cancelled() && needs.report.result == 'success' && vars.TARDIR_PUBLISH == 'true' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5

  # carbon has no authentication, so it must stay out of reach of GitHub's own runners.
  carbon:
    needs: report
    if: ${{ !cancelled() && needs.report.result == 'success' && vars.TARDIR_CARBON_RUNNER != '' }}
    runs-on: [self-hosted, "${{ vars.TARDIR_CARBON_RUNNER }}"]
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - uses: actions/cache/restore@v5
        with:
          path: history/results.sqlite
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: history-${{ github.run_id }}-
          fail-on-cache-miss: true
      # Every date is sent, so that an earlier run that found carbon down is made up for.
      - env:
          CARBON: ${{ secrets.CARBON }}
        run: |
          tardir publish --data-dir history --carbon="$CARBON" > /dev/null 2>&1 || {
            echo "::error::Sending to the secret CARBON failed. The message is withheld, since it names the host."
            exit 1
          }

  # GitHub sends a mail for a run that fails. The history knows which breaks have had theirs.
  broke:
    needs: [report, pages]
    if: ${{ !cancelled() && needs.report.outputs.broke == 'true' }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - run: |
          echo "::error::A scraper broke. This run's summary and the dashboard say which."
          exit 1
