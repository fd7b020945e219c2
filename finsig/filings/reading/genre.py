"""Tell the paragraphs of an MD&A from those of the parts around it, by their words.

The other parts are those on the market for the shares, selected and quarterly data, controls, directors and the like.
A logistic regression weighs each word. `scripts/fit_genre.py` fits it on reports whose items have headings.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from finsig.filings.items import MDNA
from finsig.text.shapes import has_prose

WEIGHTS = Path(__file__).with_name("genre.json")
BIAS = "(bias)"
_PARAGRAPH_BREAK = re.compile(r"\n *\n| \n ")
_FOOTNOTE = re.compile(r"\s*(?:[(\[{]\w{1,2}[)\]}]|[*†]+|\d\d?\s+[A-Z])")
_WORD = re.compile(r"[a-z]{3,}")
_LEANING = 0.7
"""Most text before the statements is the MD&A, so a doubtful paragraph counts for it."""
_SUREST, _USUAL_LENGTH, _MOST_WEIGHT, _TELLING_WORD = 4, 400, 3, 0.5


def paragraphs(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The spans of the paragraphs that have prose."""
    for line in (*_PARAGRAPH_BREAK.finditer(text, start, end), None):
        stop = line.start() if line else end
        if has_prose(text, start, stop):
            yield start, stop
        start = line.end() if line else end


def paragraph_at(text: str, offset: int) -> int:
    """The offset of the line break before the paragraph."""
    breaks = [line.end() for line in _PARAGRAPH_BREAK.finditer(text, max(0, offset - 2000), offset)]
    return text.rfind("\n", 0, breaks[-1] if breaks else offset)


def words_of(paragraph: str) -> set[str]:
    return set(_WORD.findall(paragraph.lower()))


def evidence(paragraph: str) -> float:
    """How strongly a paragraph speaks for the MD&A, or against it if negative. A long paragraph counts for more."""
    if _FOOTNOTE.match(paragraph):
        return 0  # A table has the same footnotes wherever it stands.
    weights, words = _weights(), words_of(paragraph)
    odds = _LEANING + weights[BIAS] + sum(weights.get(word, 0) for word in sorted(words)) / max(1, len(words)) ** 0.5
    weight = min(_MOST_WEIGHT, len(" ".join(paragraph.split())) / _USUAL_LENGTH)
    return max(-_SUREST, min(_SUREST, odds)) * weight + _TELLING_WORD * MDNA.telling_words(paragraph)


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_bytes())
