"""Part the tables from the prose in a line that has lost its line breaks."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from finsig.text import shapes

_SENTENCE_END = re.compile(r"(?:(?<=[a-z%)\d][.:])|(?<=[a-z]\.[\"”])) +(?=\S)")
_AFTER_TABLE = re.compile(r"[\d)%—–] +(?=(?:\(\w\) ?)?[A-Z•])")
_SHORTEST = 120
_FIGURES_IN_A_TABLE = 2


def parts(line: str) -> Iterable[str]:
    """The line's paragraphs and tables. A table starts after a sentence, and ends with its last figure."""
    is_whole = len(line) < _SHORTEST or "\t" in line or shapes.adjacent_figures(line) < _FIGURES_IN_A_TABLE
    return [line] if is_whole else _split(line)


def _split(line: str) -> Iterator[str]:
    prose: list[str] = []
    for piece in _SENTENCE_END.split(line):
        if shapes.adjacent_figures(piece) < _FIGURES_IN_A_TABLE or _is_sentence_with_figures(piece):
            prose.append(piece)
            continue
        yield from [" ".join(prose)] if prose else []
        table, rest = _split_after_table(piece)
        yield f"{table}\t"
        prose = [rest] if rest else []
    yield from [" ".join(prose)] if prose else []


def _is_sentence_with_figures(piece: str) -> bool:
    """Figures may stand side by side in a sentence too: "2 3/4% notes", "(1) 2023 sales"."""
    return shapes.ends_sentence(piece) and shapes.adjacent_figures(piece) < 3 and shapes.states_something(piece)


def _split_after_table(piece: str) -> tuple[str, str]:
    """The rest is the longest end of the piece that follows a figure, has no figures side by side, and is prose."""
    ends = [match.end() for match in _AFTER_TABLE.finditer(piece)] + [len(piece)]
    rest = piece[ends[bisect_left(ends, True, key=lambda end: not shapes.adjacent_figures(piece[end:]))] :]
    is_prose = shapes.states_something(rest) or shapes.is_prose(rest)
    return (piece[: -len(rest)].rstrip(), rest) if is_prose else (piece, "")
