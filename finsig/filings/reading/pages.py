"""The last page of an item, going by the pages that a pointer or an index names, or by a running header."""

import re
from bisect import bisect
from collections.abc import Container, Sequence
from itertools import pairwise
from statistics import median

from finsig.filings.forms import ANY_NAME
from finsig.filings.items import Item

_NUMBER = r"(?:[A-Z]-)?(\d{1,3})"
_RANGE = rf"{_NUMBER}\s*(?:[-–—]|to|through|thru)\s*(?:page\s+)?{_NUMBER}\b"
_RANGES = rf"{_RANGE}(?:[\s,]+(?:and\s+)?(?:pages\s+)?{_RANGE})*"
_PAGE_LINE = re.compile(
    rf"""\n[ \t]*+(?: (?:[^\n\t]{{0,50}}(?:page|report|{ANY_NAME})[ \t|]+)? [-–— ]*(?:[A-Z]-)?(\d{{1,3}})[-–— ]*
      | (\d{{1,3}})[ \t|]+[^\n\t]{{0,50}}(?:report|{ANY_NAME}) )[ ]*(?=\n)""",
    re.I | re.X,
)
_SHORTEST_PAGE, _LONGEST_PAGE = 300, 12_000
_FEWEST_HEADERS = 4

Page = tuple[int, int]
"""The offset of a page's number, and the number."""


def cited_pages(item: Item, pointer: str, main: str) -> list[range]:
    """The ranges of pages that the item's pointer names, or else its entry in an index."""
    cited = re.search(rf"\bpages?\s+{_RANGES}", pointer, re.I) or re.search(
        rf"(?:{item.title})[\s.|]{{1,200}}(?:pages\s+)?{_RANGES}", main, re.I | re.X
    )
    return [range(int(first), int(last) + 1) for first, last in re.findall(_RANGE, cited[0], re.I)] if cited else []


def pages_from(text: str, start: int, end: int, first: Container[int] = range(1000)) -> list[Page]:
    """The longest series of page numbers that starts near `start` with one of `first`. A table has numbers too."""
    lines = [(line.start(), int(line[1] or line[2])) for line in _PAGE_LINE.finditer(text, start, end)]
    series: dict[int, list[Page]] = {}
    for offset, number in lines:
        before = [
            pages
            for missed in (1, 2)
            if (pages := series.get(number - missed))
            and _SHORTEST_PAGE < offset - pages[-1][0] < missed * _LONGEST_PAGE
        ]
        longer = [*max(before, key=len, default=[]), (offset, number)]
        if (before or (number in first and offset - start < 2 * _LONGEST_PAGE)) and len(longer) > len(
            series.get(number, ())
        ):
            series[number] = longer
    return max(series.values(), key=len, default=[])


def last_cited_page(text: str, start: int, end: int, cited: Sequence[range]) -> tuple[int, int] | None:
    """The span of the last page that is cited, if an item that starts at `start` does start on the first."""
    if not (pages := cited and pages_from(text, start, end, (cited[0].start, cited[0].start + 1))):
        return None
    # If the first number after the start is the second page's, the numbers stand at the top of the pages.
    last = max(span.stop for span in cited) - 1 + pages[0][1] - cited[0].start
    starts = {number + 1: offset for offset, number in pages}
    return (starts[last], starts.get(last + 1, end)) if last in starts else None


def end_of_headers(text: str, start: int, end: int, headers: Sequence[int]) -> int | None:
    """The end of the last page that the item's title heads, if it heads every page or every other."""
    pages = pages_from(text, start, end) if len(headers) >= _FEWEST_HEADERS else []
    turns = [bisect(pages, (header + _SHORTEST_PAGE, 0)) for header in headers]
    steps = [after - before for before, after in pairwise(turns) if after > before]
    if len(steps) < _FEWEST_HEADERS - 1 or median(steps) > 2:
        return None
    last = turns[-1] + round(median(steps)) - 1
    return pages[last][0] if last < len(pages) else None
