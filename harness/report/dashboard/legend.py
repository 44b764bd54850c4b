"""The chart's legend, which explains only what the bars show."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from harness.report import wording
from harness.report.dashboard.bars import SIZES
from harness.report.dashboard.rows import RowView
from harness.report.palette import SCORE_BANDS
from harness.trends.status import INFORMATIVE, OLD_AFTER_DAYS, STATE_WORDS

OLD_PAGES = f"pages over {OLD_AFTER_DAYS} days old"


class Legend(NamedTuple):
    """The words for each CSS class of the bars."""

    scores: dict[str, str]
    others: dict[str, str]


def legend_of(views: Sequence[RowView]) -> Legend:
    """Give the keys of the colours, patterns and thicknesses that some row has."""
    styles = {style for view in views for style, _ in view.paths}
    spans = [span for view in views for span in view.row.spans]
    conditions = {span.condition for span in spans}
    full_size = max(pages for pages, _ in SIZES)
    if any(span.condition in INFORMATIVE and span.pages < full_size for span in spans):
        styles.add("thin")
    ranges = [f"{lowest}–{above - 1}" for (lowest, _), (above, _) in pairwise(SCORE_BANDS)]
    scores = {f"s{band}": words for band, words in enumerate([*ranges, "100"])}
    others = {
        "thin": f"thinner: under {full_size} pages",
        "old": OLD_PAGES,
        **{state: STATE_WORDS[state] for state in ("down", "moved", "no-recipes", "needs-network", "not-checked")},
        "no-data": ", or ".join(STATE_WORDS[state] for state in ("no-data", "barred") if state in conditions),
        "other-rules": wording.UNCHECKED,
        "unsupported": "not supported then",
    }
    return Legend(
        scores={style: words for style, words in scores.items() if style in styles},
        others={style: words for style, words in others.items() if style in styles},
    )
