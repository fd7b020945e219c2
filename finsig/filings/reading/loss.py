"""Measure the prose that stands between a section's ends and is missing from its text.

`reflow` drops tables and page furniture by their shape. If it takes a paragraph for one of them, that paragraph comes
back next year as false news. This measure looks only at the outcome, so it shows a mistake of any rule.
"""

import re
from collections import Counter

from finsig.text.shapes import adjacent_figures, states_something

_PIECE = re.compile(r"\n|\t| {4,}|(?<=[a-z]\.) ")
"""What parts the lines, cells and sentences of a section."""
_RUNNING_WORDS = re.compile(r"(?<!\S)[a-z]{2}[a-z,]*+(?: [a-z][a-z,]*+(?!\S))++")
_NEARBY, _FEWEST_REPEATS = 5000, 3


def lost_prose(section: str, text: str) -> list[str]:
    """The lines, cells and sentences of a section that are prose, and whose words are not in its text."""
    lost, position = [], 0
    for piece in _PIECE.split(section):
        if len(piece) > 30 and (words := max(_RUNNING_WORDS.findall(piece), key=len, default="")):
            if (at := text.find(words, max(0, position - _NEARBY), position + _NEARBY)) < 0 and _is_prose(piece, words):
                at = text.find(words)
                lost += [" ".join(piece.split())] if at < 0 else []
            position = at if at >= 0 else position
    repeats = Counter(lost)  # A sentence under each statement or on each page is page furniture.
    return [piece for piece in lost if repeats[piece] < _FEWEST_REPEATS]


def _is_prose(piece: str, words: str) -> bool:
    """Whether it is a sentence or a wrapped line of one, and not the label of a row."""
    is_wrapped_line = piece.lstrip()[:1].islower() and words.count(" ") >= 8
    return (is_wrapped_line or states_something(piece)) and adjacent_figures(piece) < 2
