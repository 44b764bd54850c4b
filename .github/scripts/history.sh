#!/usr/bin/env bash
# Keeps the store in draft releases, which are never evicted and which only people with write access can see.
# Usage: history.sh restore|save DATA_DIR
set -euo pipefail
action=$1 store=$2/results.sqlite
whole="tardir history" unfinished="tardir history, unfinished"
parts=$(mktemp -d)
trap 'rm -rf "$parts"' EXIT

# Prints the tags of the drafts with that title, newest first.
drafts() {
  gh release list --limit 1000 --json tagName,name,isDraft \
    --jq ".[] | select(.isDraft and .name == \"$1\") | .tagName" | sort --version-sort --reverse
}

# gh finds a draft in a listing that lags, so a new one can be "not found" for a while.
patiently() {
  for seconds in 1 2 4 8 16 32 64; do
    "$@" && return
    sleep "$seconds"
  done
  "$@"
}

# If GitHub does not answer, this fails: an empty history must never take the place of the real one.
saved=$(patiently drafts "$whole")

case $action in
  restore)
    mkdir -p "$2"
    if [ -n "$saved" ]; then
      patiently gh release download "${saved%%$'\n'*}" --dir "$parts" --clobber
      cat "$parts"/* | gunzip > "$store.part"
      mv "$store.part" "$store"
    fi
    ;;
  save)
    abandoned=$(patiently drafts "$unfinished")
    # Named for the time in milliseconds, as the listing can lag, but above every earlier name, so that it sorts first.
    highest=$(printf '%s\n' "history-$(date +%s)000" "$saved" "$abandoned" | grep -Eo '^history-[0-9]+' | sort --version-sort | tail -1)
    tag=history-$((10#${highest#history-} + 1))
    gzip --fast < "$store" | split --bytes 1900M - "$parts/results.sqlite.gz." # A release's files stay under 2 GiB.
    gh release create "$tag" "$parts"/* --draft --title "$unfinished" --notes "Written by the health check."
    patiently gh release edit "$tag" --title "$whole"
    for old in $(tail --lines +3 <<< "$saved") $abandoned; do # Two older copies stay.
      gh release delete "$old" --yes || echo "::warning::The old draft $old stays until the next run."
    done
    ;;
  *)
    echo "usage: $0 restore|save DATA_DIR" >&2
    exit 2
    ;;
esac
