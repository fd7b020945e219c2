"""Find an item by its bare title, as in an annual report to shareholders, which has no item headings."""

import re
from bisect import bisect, bisect_left
from collections.abc import Iterator, Sequence

from finsig.filings.headings import Heading, follows_unfinished_line, item_headings
from finsig.filings.items import ITEMS, MDNA, Item
from finsig.filings.reflow import reflow
from finsig.text.shapes import prose_size

_STATEMENT = r"""(?:consolidated\s+)?(?:balance\s+sheets?|income\s+statements?
    | statements?\s+of\s+(?:consolidated\s+)?(?:earnings|income|operations|financial\s+(?:condition|position)))"""
_BACK_MATTER = r"""(?:index|notes)\s+to\s+(?:the\s+)?(?:consolidated\s+)?financial\s+statements
    | (?:consolidated\s+)?financial\s+statements\s+and\s+supplement\w+\s+\w+
    | reports?\s+of\s+(?:management|(?:[\w&,. ]{3,30}\s)?independent)[\w ]{0,60}
    | independent\s+(?:auditor|accountant)\W?s?\W?\s+report
    | management\W?\s?s?\s+(?:annual\s+)?(?:report|(?:statement\s+of\s+)?responsibilit\w+)
      (?:\s+(?:on|for)\s[\w ]{0,50})?
    | signatures"""
_SELECTED_DATA = r"(?:\w+.year\s+(?:summary\s+of\s+)?)?selected\s+(?:consolidated\s+)?financial\s+data"
_OTHER_ITEMS = r"""properties | cybersecurity | legal\s+proceedings | unresolved\s+staff\s+comments
    | quantitative\s+and\s+qualitative\s+disclosures?\s+about\s+(?:market\s+)?risks?
    | controls\s+and\s+procedures | (?:[\w ]{1,20}\s)?other\s+key\s+information"""
# A title stands alone on its line, or with the next column far off.
_ALONE = r"\.?(?:(?:\t|[ ]{3})[^\n]{0,100}|[ ]*)"
_UNDER_STATEMENT = re.compile(r"accompanying\s+notes|integral\s+part|see\s+notes\s+to", re.I)
_INDEX_ENTRY_OR_CITATION = re.compile(r"[\s.]+(?:[A-Z]-)?\d{1,3}(?:\s*[–-]\s*\d+)?\s*$|[,.]?[\"”]|,? [a-z]{2,} [a-z]")
_SHORTEST = 3000
"""Under a bare title, fewer characters than this are a summary or a pointer."""
_PAGE = 8000
_INDEX_PROSE = 20


def under_title(item: Item, text: str, is_main: bool) -> Iterator[str]:
    """The prose under each title of the item that reads like the item."""
    titles = list(_titles(item.title, text, rest=r"[^\n]{0,100}"))
    if not titles:
        return
    ends = _ends(item, text, [title.start() for title in titles], is_main)
    end = 0
    for title in titles:
        if title.start() >= end and _opens_prose(text, title):
            end = ends[bisect(ends, title.start())]
            section = reflow(text[title.end() : end])
            if len(section) >= _SHORTEST and item.reads_like(section):
                yield section


def numbers_its_items(text: str, headings: Sequence[Heading]) -> bool:
    """Whether these item headings have text between them, and are not just an index."""
    return bool(headings) and prose_size(text, headings[0].start, headings[-1].start) > _INDEX_PROSE


def _ends(item: Item, text: str, starts: Sequence[int], is_main: bool) -> list[int]:
    """Every place at which the item ends, if it is open there. `starts` are its titles."""
    headings = list(item_headings(text))
    ends = [heading.start for heading in headings if heading.subject != item.number]
    ends += [*_back_matter(text), len(text)]

    # In an exhibit or an appendix, "Legal Proceedings" is a sub-heading. In a 10-K that numbers no
    # item, it is the next item.
    unnumbered = is_main and not numbers_its_items(
        text, [one for one in headings if one.start < starts[len(starts) // 2]]
    )
    rivals = [other.title for other in ITEMS.values() if other != item and (unnumbered or other == MDNA)]
    rivals += [_SELECTED_DATA, _OTHER_ITEMS] if unnumbered else [_SELECTED_DATA]
    for title in _titles("|".join(rivals), text):
        # Such a title only interrupts the item if the item's running header is back within a page.
        if bisect_left(starts, title.start()) == bisect(starts, title.start() + _PAGE):
            ends.append(title.start())
    return sorted(ends)


def back_matter(text: str, after: int) -> int:
    """Where the financial statements, their reports or the signatures begin. The text's length if nowhere."""
    return min((at for at in _back_matter(text) if at > after), default=len(text))


def _back_matter(text: str) -> Iterator[int]:
    yield from (title.start() for title in _titles(_BACK_MATTER, text))
    for title in _titles(_STATEMENT, text):
        # An MD&A may discuss a statement under the same title. The statement itself is a table.
        at = title.end()
        if not prose_size(text, at, at + 400) and _UNDER_STATEMENT.search(text, at, at + _PAGE):
            yield title.start()


def _titles(pattern: str, text: str, rest: str = _ALONE) -> Iterator[re.Match[str]]:
    for line in re.finditer(
        rf"\n[ \t]*+(?:\d\d?[a-c]?\.[ \t]+)?(?P<title>{pattern})(?P<rest>{rest})(?=\n)", text, re.I | re.X
    ):
        in_sentence = line["title"].islower() and text[line.start() - 1] != "\n"
        cited = _INDEX_ENTRY_OR_CITATION.match(line["rest"]) or follows_unfinished_line(text, line.start())
        if not in_sentence and not cited:
            yield line


def _opens_prose(text: str, title: re.Match[str]) -> bool:
    """Whether this is no entry of an index, whose page number may stand on a line of its own."""
    after = title.end()
    return not re.match(r"\s*\d{1,3}\s*\n", text[after : after + 20]) and prose_size(text, after, after + _PAGE) > 0
