"""Page furniture: page numbers, links to the contents, and running headers and footers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from finsig.text.markup import PAGE_BREAK
from finsig.text.shapes import starts_lower

_PAGE_MARK = re.compile(
    rf"""{PAGE_BREAK}
      | (?:page\s*)? (?:[-–—]\s*)? (?:(?:[a-z]|ii)\s?-\s?|[fk])? \d{{1,3}} (?:\s*[-–—])? (?:\s+of\s+\d+)?
      | (?:\d+\s+)? (?:(?:back|return)\s+to\s+)? (?:(?:financial\s+)?table\s+of\s+contents?|index|contents|top)
        (?:\s+to\s+financial\s+statements)? (?:\s+index\s+to\s+financial\s+statements)? (?:\s+\d+)?""",
    re.I | re.X,
)
_RUNNING = re.compile(
    r"""\bcontinued\s*\)$ | [-–—,]\s*continued$
      | ^part\s+[iv]+$ | ^items?\s+\d+[a-c]?(?:,\s*\d+[a-c]?)*$
      | ^\d{1,3}\b.{0,60}(?:form\s+10-k|annual\s+report)(?:\s+\d{4})?$
      | (?:form\s+10-k|annual\s+report)[\s|/•·-]*(?:page\s*)?\d{1,3}$""",
    re.I | re.X,
)
_DIGITS = re.compile(r"\d+")
_EDGE_NUMBER = re.compile(r"^\d{1,3}(?=\s)|(?<=\s)\d{1,3}$")
_LONGEST = 160
_REPEATS = 3


def furniture(lines: Sequence[str]) -> set[int]:
    """Which of these stripped, non-empty lines belong to the page, not to the text."""
    short = [index for index, line in enumerate(lines) if len(line) <= _LONGEST]
    found = {i for i in short if _PAGE_MARK.fullmatch(lines[i]) or _RUNNING.search(lines[i])}
    repeats = defaultdict(list)
    for index in short:
        if index not in found and not starts_lower(lines[index]):
            repeats[" ".join(_DIGITS.sub("", lines[index].lower()).split())].append(index)
    groups = [group for text, group in repeats.items() if len(group) >= _REPEATS and len(text) > 3]
    found.update(index for group in groups for index in _page_counters(group, lines))
    # A header may have several lines. Each round peels off the one next to what is already known.
    for _ in range(4):
        found.update([index for group in groups if _at_page_edges(group, found) for index in group])
    return found


def _page_counters(group: Sequence[int], lines: Sequence[str]) -> list[int]:
    """Those repeats of a line that start or end with a number, if it rises as page numbers do."""
    edges = {index: _EDGE_NUMBER.search(lines[index]) for index in group}
    pages = {index: int(edge[0]) for index, edge in edges.items() if edge}
    turns = sum(after - before in (1, 2) for before, after in pairwise(pages.values()))
    return list(pages) if turns >= max(_REPEATS - 1, 0.6 * len(pages)) else []


def _at_page_edges(group: Sequence[int], found: set[int]) -> bool:
    at_edge = sum(index - 1 in found or index + 1 in found for index in group)
    return at_edge >= max(_REPEATS, 0.7 * len(group))
