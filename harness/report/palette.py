"""The colours of health, shared by the dashboard and the Grafana panel. They stay apart for colour-blind readers."""

from bisect import bisect_right

# Each band is its lowest score and its colour, worst first.
SCORE_BANDS = ((0, "#d9381e"), (25, "#f08a3c"), (50, "#f5d76e"), (90, "#7fd1c7"), (100, "#1fb5a8"))
NO_DATA = "#eeeeee"


def band_of(score: float) -> int:
    """Give the position of a score's band in `SCORE_BANDS`."""
    return bisect_right(SCORE_BANDS, score, key=lambda band: band[0]) - 1
