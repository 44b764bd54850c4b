"""Line up a scraper's lines with a page's, by their letters alone.

Lines are compared by *pieces*: every run of a few letters, whatever the spaces between them. So it does not matter how
words are inflected, ordered or glued together, in which script they are, or where one line ends and the next begins.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from harness.judge.wording import name_of
from harness.text.words import letters_in, numbers_in

Pieces = frozenset[bytes]
_LEAST_LIKENESS = 0.35  # for two lines to be paired
_NEARLY_WHOLE = 0.8  # the share of a step's pieces that a line must have to contain that step
_INGREDIENT_PIECE_BYTES = 3
_STEP_PIECE_BYTES = 8  # Steps share most of their words with each other, so a piece spans about two.
_MOST_COMPARED = 80  # lines of each side that are not given word for word. Each is compared with all of the other side.


def ingredient_pieces(text: str) -> Pieces:
    """Cut up what an ingredient names. Its units are left out, since most lines share them."""
    return _pieces("".join(name_of(text)), _INGREDIENT_PIECE_BYTES)


def step_pieces(text: str) -> Pieces:
    """Cut the letters of a step into pieces."""
    return _pieces(letters_in(text), _STEP_PIECE_BYTES)


def _pieces(letters: str, size: int) -> Pieces:
    """Give every run of `size` bytes, such as "sal" and "alt" for "salt". A shorter text is one piece."""
    utf8 = letters.encode(errors="replace")  # In bytes, a character that says more is longer.
    return frozenset(utf8[at : at + size] for at in range(max(1, len(utf8) - size + 1))) if utf8 else frozenset()


def share_of(pieces: Pieces, others: Pieces) -> float:
    """Give the fraction of `pieces` that are also in `others`."""
    return len(pieces & others) / len(pieces) if pieces else 0


class Alignment(NamedTuple):
    """Which of the scraper's lines is which of the page's, and how much of each line the other side has."""

    pairs: dict[int, int]  # from the index of a given line to that of a shown one, in the order of the given lines
    given_shares: list[float]  # for each given line, the fraction of it that the page's list has
    shown_shares: list[float]  # for each shown line, the fraction of it that the scraper gave


def align(given: Sequence[str], shown: Sequence[str], pieces_of: Callable[[str], Pieces]) -> Alignment:
    """Pair each line with at most one other: equal ones first, and then the most alike.

    What a pair does not use of its lines may hold other lines, which were joined or split. Nothing is used twice, so a
    line that one side repeats is left over.
    """
    pairs: dict[int, int] = {}
    for key in (lambda text: (letters_in(text), *numbers_in(text)), letters_in):
        pairs |= _pair_equal(_unpaired(given, pairs.keys()), _unpaired(shown, pairs.values()), key)
    ours = {at: pieces_of(text) for at, text in _unpaired(given, pairs.keys()).items()}
    theirs = {at: pieces_of(text) for at, text in _unpaired(shown, pairs.values()).items()}
    alike = _pair_alike(ours, theirs, lambda our, their: numbers_in(given[our]) != numbers_in(shown[their]))
    given_shares = _shares(len(given), ours, theirs, alike)
    shown_shares = _shares(len(shown), theirs, ours, {their: our for our, their in alike.items()})
    return Alignment(dict(sorted((pairs | alike).items())), given_shares, shown_shares)


def _unpaired(lines: Sequence[str], paired: Iterable[int]) -> dict[int, str]:
    taken = set(paired)
    return {at: text for at, text in enumerate(lines) if at not in taken}


def _pair_equal(ours: Mapping[int, str], theirs: Mapping[int, str], key: Callable[[str], Hashable]) -> dict[int, int]:
    """Pair the indexes of lines that have the same key, in their order."""
    waiting: dict[Hashable, list[int]] = {}
    for at, text in theirs.items():
        waiting.setdefault(key(text), []).append(at)
    return {at: same.pop(0) for at, text in ours.items() if (same := waiting.get(key(text)))}


def likeness(one: Pieces, other: Pieces) -> float:
    """Rate two lines from 0 to 1. The shorter counts more, since a line may well have lost or gained a remark."""
    of_longer, of_shorter = sorted((share_of(one, other), share_of(other, one)))
    return (of_longer + 2 * of_shorter) / 3


def closest(line: str, others: Sequence[str], pieces_of: Callable[[str], Pieces]) -> str:
    """Give the one among `others` that has most in common with a line, or a blank if none is like it."""
    line_pieces = pieces_of(line)
    ranked = []
    for other in others:
        pieces = pieces_of(other)
        if likeness(line_pieces, pieces) >= _LEAST_LIKENESS:
            ranked.append((len(line_pieces & pieces), -len(other), other))  # In a tie, the shorter wins.
    return max(ranked)[-1] if ranked else ""


def steps_within(line: str, steps: Sequence[str]) -> list[str]:
    """Give the steps that a line holds nearly whole."""
    line_pieces = step_pieces(line)
    return [step for step in dict.fromkeys(steps) if share_of(step_pieces(step), line_pieces) >= _NEARLY_WHOLE]


def _pair_alike(
    ours: Mapping[int, Pieces], theirs: Mapping[int, Pieces], differ_in_numbers: Callable[[int, int], bool]
) -> dict[int, int]:
    """Pair the most alike lines first. In a tie, prefer lines with the same numbers, and then the nearest."""
    ranked = sorted(
        (-rating, differ_in_numbers(our, their), abs(our - their), our, their)
        for our in list(ours)[:_MOST_COMPARED]
        for their in list(theirs)[:_MOST_COMPARED]
        if (rating := likeness(ours[our], theirs[their])) >= _LEAST_LIKENESS
    )
    pairs: dict[int, int] = {}
    for *_, our, their in ranked:
        if our not in pairs and their not in pairs.values():
            pairs[our] = their
    return pairs


def _shares(
    lines: int, own_pieces: Mapping[int, Pieces], others: Mapping[int, Pieces], pairs: Mapping[int, int]
) -> list[float]:
    """Give, for each of one side's lines, the fraction of its pieces that the other side has.

    A piece counts if the line's partner has it, or if it is spare: no pair has used it up.
    `own_pieces` and `others` hold only the lines without an equal partner. The rest are there in full.
    """
    used = {other: own_pieces[at] for at, other in pairs.items()}
    spare = frozenset().union(*(pieces - used.get(at, frozenset()) for at, pieces in others.items()))
    shares = [1.0] * lines
    for at, pieces in own_pieces.items():
        partner = others[pairs[at]] if at in pairs else frozenset()
        shares[at] = share_of(pieces, pieces & spare | partner)
    return shares
