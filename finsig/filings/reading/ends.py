"""Where an item ends if no heading of the next item says so, as in an exhibit or an appendix.

It ends for certain where a part begins that no item contains, such as the notes or the auditor's report. From there
finsig works backwards. It gives up each supplement, such as the quarterly data or the stock prices, until it reaches
text that reads like the item. Page numbers can end the item earlier still.
"""

import re
from collections.abc import Sequence
from itertools import accumulate

from finsig.filings.items import Item
from finsig.filings.reading import other_parts, pages
from finsig.filings.reading.reflow import reflow
from finsig.text import shapes

_ENOUGH_WORDS = 4
_NEXT_PAGE = 6000
_CHARACTERS_TO_A_WORD = 900
"""A text with fewer telling words than one in so many characters no longer reads like its item."""
_CAPITALS = re.compile(r"^[A-Z][A-Z ,-]+")
_FOOTNOTE = re.compile(r"[(\[{*†•]|\w[.)] ")


def certain_end(text: str, start: int, end: int) -> int:
    """Where in a span the statements, their notes, a report on them or the signatures begin, or else `end`."""
    end = min((at for at in other_parts.closing_parts(text, (start, end + 1)) if at >= start), default=end)
    return min(other_parts.statements(text, (start, end + 1)), default=end)


def without_supplements(item: Item, text: str, start: int, end: int) -> int:
    for supplement in sorted(other_parts.supplements(text, (start, end + 1)), reverse=True):
        if supplement <= start or _goes_on(item, text[supplement:end]):
            break
        end = supplement
    return end


def likely_end(item: Item, text: str, span: tuple[int, int], cited: Sequence[range], headers: Sequence[int]) -> int:
    """Where an item ends in a span. `cited` are the pages said to hold it, and `headers` its title's repeats."""
    start, end = span
    last_page = pages.last_cited_page(text, start, end, cited)
    for offset in filter(None, (last_page and last_page[1], pages.end_of_headers(text, start, end, headers))):
        following = text[offset : min(end, offset + _NEXT_PAGE)]
        if _opens_with_title(following) and not _goes_on(item, following):
            end = min(end, offset)
    # What stands before the last of the cited pages belongs to the item, whatever its title.
    return without_supplements(item, text, min(end, last_page[0] - 1) if last_page else start, end)


def fade(item: Item, text: str, start: int, end: int) -> int:
    """The first sub-heading after which the text has lost the item's vocabulary, or else `end`."""
    lines = text[start:end].split("\n")
    scores = list(accumulate(item.telling_words(line) - len(line) / _CHARACTERS_TO_A_WORD for line in lines))
    offsets = list(accumulate((len(line) + 1 for line in lines), initial=start - 1))
    for index in range(scores.index(max(scores)) + 1, len(lines)):
        if _is_title(lines[index].strip()) and not lines[index - 1].strip():
            return offsets[index]
    return end


def _goes_on(item: Item, stretch: str) -> bool:
    """Whether the item goes on in a stretch of text. The footnotes of a table do not count."""
    under_title = reflow(stretch.lstrip().partition("\n")[2])
    paragraphs = [one for one in under_title.split("\n\n") if one and not _FOOTNOTE.match(one)]
    headings = "\n".join(one if shapes.is_heading(one) else "".join(_CAPITALS.findall(one)) for one in paragraphs)
    has_topic = bool(item.topics and re.search(item.topics, headings, re.I | re.X))
    return has_topic or item.telling_words("\n".join(paragraphs)) >= _ENOUGH_WORDS


def _opens_with_title(page: str) -> bool:
    return _is_title(
        next((line for line in map(str.strip, page.split("\n")[2:]) if re.search("[a-z]{3}", line, re.I)), "")
    )


def _is_title(line: str) -> bool:
    return bool(re.search("[a-z]{3}", line, re.I)) and shapes.is_title_case(line) and shapes.is_heading(line)
