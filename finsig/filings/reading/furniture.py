"""Page furniture: page numbers, links to the contents, and running headers and footers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from finsig.filings.forms import ANY_NAME
from finsig.text.markup import PAGE_BREAK
from finsig.text.shapes import ends_sentence, is_title_case, starts_lower, states_something

_PAGE_MARK = re.compile(
    rf"""{PAGE_BREAK}
      | (?:page\s*)? (?:[-–—]\s*)? (?:(?:[a-z]|ii)\s?-\s?|[fk])? \d{{1,3}} (?:\s*[-–—])? (?:\s+of\s+\d+)?
      | (?:\d+\s+)? (?:(?:back|return)\s+to\s+)? (?:(?:financial\s+)?table\s+of\s+contents?|index|contents|top)
        (?:\s+to\s+financial\s+statements)? (?:\s+index\s+to\s+financial\s+statements)? (?:\s+\d+)?""",
    re.I | re.X,
)
_RUNNING = re.compile(
    rf"""\bcontinued\s*\)$ | [-–—,]\s*continued$ | (?-i:\ C)ontinued$
      | ^part\s+[iv]+$ | ^items?\s+\d+[a-c]?(?:,\s*\d+[a-c]?)*$
      | ^\d{{1,3}}\b.{{0,60}}(?:form\s+{ANY_NAME}|annual\s+report)(?:\s+\d{{4}})?$
      | (?:form\s+{ANY_NAME}|annual\s+report)[\s|/•·-]*(?:page\s*)?\d{{1,3}}$""",
    re.I | re.X,
)
_IN_RUNNING = ("continued", "part", "item", "10-k", "10-q", "report")
"""Every line that `_RUNNING` matches has one of these, and looking for them is quicker."""
_DIGITS = re.compile(r"\d+")
_EDGE_NUMBER = re.compile(r"^\d{1,3}(?=\s)|(?<=\s)\d{1,3}$")
_LONGEST_LINE = 160
_FEWEST_REPEATS = 3


def furniture(lines: Sequence[str]) -> set[int]:
    """Return the indices of the lines that are page furniture. The lines must be stripped and not empty."""
    short = [index for index, line in enumerate(lines) if len(line) <= _LONGEST_LINE]
    furniture_lines = {i for i in short if _PAGE_MARK.fullmatch(lines[i]) or _is_running(lines[i])}
    repeats = defaultdict(list)
    for index in short:
        if index not in furniture_lines and not starts_lower(lines[index]):
            repeats[" ".join(_DIGITS.sub("", lines[index].lower()).split())].append(index)
    groups = [
        group for text, group in repeats.items() if len(text) > 3 and _may_be_furniture([lines[i] for i in group])
    ]
    furniture_lines.update(index for group in groups for index in _page_counters(group, lines))
    # A running header may have several lines. Each round adds the repeated lines next to the furniture known so far.
    for _ in range(4):
        furniture_lines.update([index for group in groups if _at_page_edges(group, furniture_lines) for index in group])
    return furniture_lines


def _is_running(line: str) -> bool:
    return any(map(line.lower().__contains__, _IN_RUNNING)) and _RUNNING.search(line) is not None


def _may_be_furniture(repeats: Sequence[str]) -> bool:
    """A report has one sentence for each of its segments or years, and some of those may well close a page."""
    if len(repeats) < _FEWEST_REPEATS:
        return len(repeats) > 1 and is_title_case(repeats[0])
    return not states_something(repeats[0]) or (len(set(repeats)) == 1 and ends_sentence(repeats[0]))


def _page_counters(group: Sequence[int], lines: Sequence[str]) -> list[int]:
    """Return the repeats of a line that start or end with a number, if that number rises as page numbers do."""
    edges = {index: _EDGE_NUMBER.search(lines[index]) for index in group}
    pages = {index: int(edge[0]) for index, edge in edges.items() if edge}
    page_turns = sum(after - before in (1, 2) for before, after in pairwise(pages.values()))
    return list(pages) if page_turns >= max(_FEWEST_REPEATS - 1, 0.6 * len(pages)) else []


def _at_page_edges(group: Sequence[int], furniture_lines: set[int]) -> bool:
    at_edge = sum(index - 1 in furniture_lines or index + 1 in furniture_lines for index in group)
    return at_edge >= max(min(_FEWEST_REPEATS, len(group)), 0.7 * len(group))
