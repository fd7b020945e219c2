"""Where an item ends if no heading of the next item says so, as in an exhibit or an appendix.

It ends for certain where a part begins that no item contains, such as the notes or the auditor's report. Before that
may stand supplements, such as the quarterly data or the stock prices. The MD&A ends at the title after which the
titles and the paragraphs, taken together, speak most strongly against it. Page numbers narrow the choice.
"""

import re
from collections.abc import Sequence
from itertools import accumulate

from finsig.filings.items import Item
from finsig.filings.reading import genre, other_parts, pages
from finsig.filings.reading.other_parts import Span
from finsig.text import shapes

_ENOUGH_WORDS, _NEXT_PAGE = 4, 4000
"""An item goes on if it has so many of its telling words in so many characters of prose."""
_CHARACTERS_TO_A_WORD = 900
"""A text with fewer telling words than one in so many characters no longer reads like its item."""
_SUPPLEMENTS_TITLE, _MARGIN = 9, 4
"""What a supplement's title counts for, and the evidence that an end needs, in the units of `genre.evidence`."""


def certain_end(item: Item, text: str, start: int, end: int) -> int:
    """Where in a span the statements, their notes, a report on them or the signatures begin, or else `end`."""
    end = min((at for at in other_parts.closing_parts(text, (start, end + 1)) if at >= start), default=end)
    # Some annual reports print each statement beside its discussion.
    statements = other_parts.statements(text, (start, end + 1))
    return next((statement for statement in statements if not goes_on(item, text, statement, end)), end)


def likely_end(item: Item, text: str, span: Span, cited: Sequence[range], headers: Sequence[int]) -> int:
    """Where the MD&A ends in a span. `cited` are the pages said to hold it, and `headers` its title's repeats."""
    start, end = span
    last_page = pages.last_cited_page(text, start, end, cited)
    for offset in filter(None, (last_page and last_page[1], pages.end_of_headers(text, start, end, headers))):
        if offset < end and _opens_with_title(text[offset : offset + 500]) and not goes_on(item, text, offset, end):
            end = offset
    # What stands before the last of the cited pages belongs to the item, whatever its title.
    return without_supplements(text, min(end, last_page[0]) if last_page else start, end)


def without_supplements(text: str, start: int, end: int) -> int:
    spans = list(genre.paragraphs(text, start, end))
    best, most, against = end, float(_MARGIN), 0.0
    for index in range(len(spans) - 1, 0, -1):
        against -= genre.evidence(text[slice(*spans[index])])
        before, paragraph = spans[index - 1][1], spans[index][0]
        first_line = text[paragraph : paragraph + 200].partition("\n")[0]
        titles = [line for line in map(str.strip, [*text[before:paragraph].split("\n"), first_line]) if _is_title(line)]
        bonus = _SUPPLEMENTS_TITLE * any(map(other_parts.SUPPLEMENT.search, titles[:4])) if titles else -_MARGIN
        if against + bonus > most:
            best, most = before, against + bonus
    return best


def goes_on(item: Item, text: str, start: int, end: int) -> bool:
    """Whether the next page of prose reads like the item."""
    prose = "".join(text[slice(*span)] for span in genre.paragraphs(text, start, min(end, start + 10 * _NEXT_PAGE)))
    return item.telling_words(" ".join(prose.split())[:_NEXT_PAGE]) >= _ENOUGH_WORDS


def fade(item: Item, text: str, start: int, end: int) -> int:
    """The first sub-heading after which the text has lost the item's vocabulary, or else `end`."""
    lines = text[start:end].split("\n")
    scores = list(accumulate(item.telling_words(line) - len(line) / _CHARACTERS_TO_A_WORD for line in lines))
    offsets = list(accumulate((len(line) + 1 for line in lines), initial=start - 1))
    for index in range(scores.index(max(scores)) + 1, len(lines)):
        if _is_title(lines[index].strip()) and not lines[index - 1].strip():
            return offsets[index]
    return end


def _opens_with_title(page: str) -> bool:
    return _is_title(
        next((line for line in map(str.strip, page.split("\n")[2:]) if re.search("[a-z]{3}", line, re.I)), "")
    )


def _is_title(line: str) -> bool:
    return (
        "\t" not in line
        and bool(re.search("[a-z]{3}", line, re.I))
        and shapes.is_title_case(line)
        and shapes.is_heading(line)
    )
