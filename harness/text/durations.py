"""Lengths of time in text and in markup: "1 hr 5 mins", "1h30", "10–15 Minuten", "PT45M"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.text.amounts import NUMBER, TO, number_of
from harness.text.vocabulary import pattern
from harness.text.words import DIGIT

_SECONDS, _HOURS, _DAYS = (pattern(f"durations.{unit}") for unit in ("seconds", "hours", "days"))
_MINUTES = f"{pattern('durations.minutes')}|['’′]"
_MINUTES_IN = {"days": 24 * 60, "hours": 60, "minutes": 1, "seconds": 1 / 60}
# The end of a unit's word. "Time" is an hour in Danish, but not in "Serves 4 Time: 10 min".
_END = r"(?:(?<=[\u3040-\ud7af])|(?![^\W\d_]))(?!(?<=time) ?:)"
# A number or a range with one unit. Recipe plugins say the unit twice, once for screen readers: "5 minutes mins".
_PART = re.compile(
    rf"({NUMBER})(?:{TO}({NUMBER}))? ?(?:(?P<minutes>{_MINUTES})|(?P<hours>{_HOURS})|(?P<days>{_DAYS})"
    rf"|(?P<seconds>{_SECONDS})){_END}(?:\(s\))?(?:\.?+ (?:{_MINUTES}|{_HOURS}|{_DAYS}){_END})?\.?",
    re.I,
)
# A quick filter for the lines in which `durations_in` may find something. The unit may be on the next line.
NUMBER_AND_UNIT = re.compile(rf"{DIGIT}[ \n]?(?i:{_MINUTES}|{_HOURS}|{_DAYS})(?![a-zà-ÿ])")
# "1:30 h".
_CLOCK = re.compile(rf"(?<![\d:])(\d{{1,2}}):([0-5]\d) ?{_HOURS}\b\.?", re.I)
# The "30" of "1h30".
_BARE_MINUTES = re.compile(r" ?([0-5]\d)(?![\w/.,:%°]| ?[^\W\d_])")
_AND = re.compile(rf"[ ,]*(?:(?:{pattern('numbers.and')}|&) )?", re.I)
_TO = re.compile(TO, re.I)
_ISO = re.compile(r"P(?:0+Y)?(?:0+M)?(?:([\d.]{1,9})D)?T?(?:([\d.]{1,9})H)?(?:([\d.]{1,9})M)?(?:([\d.]{1,12})S)?", re.I)

_BARE_RANGE = re.compile(r"P[\w.]+-P[\w.]+|\d+-\d+", re.I)  # "PT30M-PT45M", "30-45"


class Duration(NamedTuple):
    """A time or a range of times, in minutes, and where it stands in its text."""

    least: float
    most: float
    start: int
    end: int


def durations_in(text: str) -> list[Duration]:
    """Find the durations in a line. Hours and the minutes after them are one, and so are the ends of a range."""
    found: list[Duration] = []
    for duration in _single_times(text):
        if found and duration.least > found[-1].most and _TO.fullmatch(text, found[-1].end, duration.start):
            found[-1] = found[-1]._replace(most=duration.most, end=duration.end)
        else:
            found.append(duration)
    return found


def _single_times(text: str) -> Iterator[Duration]:
    """Yield the durations of a text, adding up the parts whose units get smaller: "1 hr and 5 mins" is one."""
    if ":" in text:  # The padding keeps each later position in the text as it was.
        text = _CLOCK.sub(lambda clock: f"{clock[1]}h{clock[2]}m".ljust(len(clock[0])), text)
    current = None
    last_minutes_per_unit = 0.0
    for part in _PART.finditer(text):
        minutes_per_unit = _MINUTES_IN[part.lastgroup or ""]
        least, most = sorted((number_of(part[1]) * minutes_per_unit, number_of(part[2] or part[1]) * minutes_per_unit))
        end = part.end()
        if part.lastgroup == "hours" and (minutes := _BARE_MINUTES.match(text, end)):
            least += int(minutes[1])
            most += int(minutes[1])
            end = minutes.end()
        if current and minutes_per_unit < last_minutes_per_unit and _AND.fullmatch(text, current.end, part.start()):
            current = Duration(current.least + least, current.most + most, current.start, end)
        else:
            if current:
                yield current
            current = Duration(least, most, part.start(), end)
        last_minutes_per_unit = minutes_per_unit
    if current:
        yield current


def marked_duration(text: str) -> Duration | None:
    """Read the value of a property such as `totalTime`: ISO 8601, a number of minutes, words, or a range of those."""
    text = text[:100]
    ends = [_single_duration(end) for end in text.split("-")] if _BARE_RANGE.fullmatch(text) else []
    if minutes := [end.most for end in ends if end]:
        return Duration(min(minutes), max(minutes), 0, len(text))
    return _single_duration(text)


def _single_duration(text: str) -> Duration | None:
    """Read one duration of the markup. Give None if it is zero or cannot be read."""
    if iso := _ISO.fullmatch(text):
        amounts = (float(part) if part and part.replace(".", "", 1).isdecimal() else 0 for part in iso.groups())
        minutes = sum(
            amount * minutes_per_unit for amount, minutes_per_unit in zip(amounts, _MINUTES_IN.values(), strict=True)
        )
        found = [Duration(minutes, minutes, 0, len(text))]
    else:
        found = durations_in(f"{text} min" if text.isdecimal() else text)
    return found[0] if found and found[0].most else None
