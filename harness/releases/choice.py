"""What `--releases` and the parser date select."""

import re
from collections.abc import Sequence
from datetime import date

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version

from harness.errors import UsageError
from harness.records.parsing import Release


def choose(releases: Sequence[Release], choices: Sequence[str], parser_date: date) -> list[Release]:
    """Return the releases that existed on the parser date and match any of the choices, highest first."""
    existing = sorted((r for r in releases if r.uploaded <= parser_date), key=_version, reverse=True)
    if not existing:
        first = min(releases, key=lambda release: (release.uploaded, _version(release)))
        raise UsageError(f"no release by {parser_date}: the first, {first.version}, came on {first.uploaded}")
    chosen = set()
    for choice in choices:
        matches = _matching(existing, choice.strip().lower())
        if not matches:
            raise UsageError(f"no release by {parser_date} matches {choice!r}; the highest is {existing[0].version}")
        chosen.update(matches)
    return sorted(chosen, key=_version, reverse=True)


def _version(release: Release) -> Version:
    return Version(release.version)


def _matching(highest_first: list[Release], choice: str) -> list[Release]:
    """Give the releases that one value of `--releases` selects. Yanked ones and pre-releases must be named exactly."""
    ordinary = [release for release in highest_first if not release.yanked and not _version(release).is_prerelease]
    if choice == "all":
        return ordinary
    if choice == "latest":
        return ordinary[:1]
    if last := re.fullmatch(r"last:\s*0*([1-9][0-9]{0,8})", choice):
        return ordinary[: int(last[1])]
    specifier = f"=={choice}" if re.match(r"v?\d", choice) else choice
    try:
        wanted = SpecifierSet(specifier or "?", prereleases=True)  # An empty one would match everything.
    except InvalidSpecifier:
        raise UsageError(
            f"cannot read {choice!r} as releases; write all, latest, last:N, 15.14.0, or a specifier like '>=15.9'"
        ) from None
    is_named = any(part.operator in ("==", "===") and "*" not in part.version for part in wanted)
    return [release for release in (highest_first if is_named else ordinary) if release.version in wanted]
