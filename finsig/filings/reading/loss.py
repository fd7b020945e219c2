"""Measure the prose that stands between a section's ends and is missing from its text.

`reflow` drops tables and page furniture by their shape. If it takes a paragraph for one of them, that paragraph comes
back next year as false news. This measure looks only at the outcome, so it shows a mistake of any rule.
"""

import re
from collections import Counter

from finsig.text.shapes import adjacent_figures, states_something

_PIECE = re.compile(r"\t| {4,}|(?<=[a-z]\.) ")
"""What parts the cells and sentences of a line."""
_RUNNING_WORDS = re.compile(r"(?<!\S)[a-z]{2}[a-z,]*+(?: [a-z][a-z,]*+(?!\S))++")
_SHORTEST, _NEARBY, _FEWEST_REPEATS = 30, 5000, 3


def lost_prose(section: str, text: str) -> list[str]:
    """The lines, cells and sentences of a section that are prose, and whose words are not in its text."""
    lost, position = [], 0
    for line in (line for line in map(str.strip, section.split("\n")) if len(line) > _SHORTEST):
        if "\t" not in line and (at := text.find(line, position, position + len(line) + _NEARBY)) >= 0:
            position = at + len(line)
            continue
        for piece in _PIECE.split(line):
            words = max(_RUNNING_WORDS.findall(piece), key=len, default="") if len(piece) > _SHORTEST else ""
            if words and _is_prose(piece, words):
                if (at := text.find(words, position, position + _NEARBY)) >= 0 or (at := text.find(words)) >= 0:
                    position = at
                else:
                    lost.append(" ".join(piece.split()))
    repeats = Counter(lost)  # A sentence under each statement or on each page is page furniture.
    return [piece for piece in lost if repeats[piece] < _FEWEST_REPEATS]


def _is_prose(piece: str, words: str) -> bool:
    """Whether it is a sentence or a wrapped line of one, and not the label of a row."""
    is_wrapped_line = piece.lstrip()[:1].islower() and words.count(" ") >= 8
    return (is_wrapped_line or states_something(piece)) and adjacent_figures(piece) < 2
