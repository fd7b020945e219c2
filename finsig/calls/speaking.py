"""The sentences of a spoken paragraph."""

import re

from finsig.text.sentences import sentences

_BROKEN_NUMBER = re.compile(
    r"(?<![\w.,])(?<!lide )(?<!age )(\$\d{1,3}(?=\. \d\d?\b)|\d{1,3}(?=\. \d{1,3}(?:%| percent| [mb]illion)))\. (\d+)"
)


def mended(text: str) -> str:
    """Close the stray space that transcribers leave in a number. "4. 5%" becomes "4.50%", so no offset moves."""
    return _BROKEN_NUMBER.sub(r"\1.\g<2>0", text)


def spoken_sentences(paragraph: str) -> list[tuple[int, int]]:
    return list(sentences(mended(paragraph), 0, len(paragraph)))
