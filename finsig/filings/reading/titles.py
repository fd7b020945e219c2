"""Find an item by its bare title, as in an annual report to shareholders, which has no item headings."""

import re
from bisect import bisect, bisect_left
from collections.abc import Iterator, Sequence

from finsig.filings.items import ITEMS, MDNA, Item
from finsig.filings.reading.headings import Heading, follows_unfinished_line, item_headings
from finsig.filings.reading.reflow import reflow
from finsig.text.shapes import prose_size

_STATEMENT = r"""(?:consolidated\s+)?(?:balance\s+sheets?|income\s+statements?
    | statements?\s+of\s+(?:consolidated\s+)?(?:earnings|income|operations|financial\s+(?:condition|position)))"""
_BACK_MATTER = r"""(?: (?:combined\s+)?(?:index|notes)\s+to\s+(?:the\s+)?(?:consolidated\s+)?(?:financial\s+)?statements
    | consolidated\s+financial\s+statements | (?:consolidated\s+)?financial\s+statements\s+and\s+supplement\w+\s+\w+
    | reports?\s+of\s+(?:management|(?:[\w&,. ]{3,30}\s)?independent|[\w& ]{3,30}\sLLP)[\w ]{0,60}
    | (?:independent\s+)?(?:auditor|accountant)\W?s?\W?\s+report
    | management\W?\s?s?\s+(?:annual\s+)?(?:report|(?:statement\s+of\s+)?responsibilit\w+)
      (?:\s+(?:on|for)\s[\w ]{0,50})?
    | signatures
    ) (?:[ ]\([^\n]{1,60}\) | [ ][–—-][ ][A-Z][\w& ]{2,30}LLP)?"""
_SELECTED_DATA = r"(?:\w+.year\s+(?:summary\s+of\s+)?)?selected\s+(?:consolidated\s+)?financial\s+data"
_OTHER_ITEMS = r"""properties | cybersecurity | legal\s+proceedings | unresolved\s+staff\s+comments
    | quantitative\s+and\s+qualitative\s+disclosures?\s+about\s+(?:market\s+)?risks?
    | controls\s+and\s+procedures | (?:[\w ]{1,20}\s)?other\s+key\s+information"""
_COMPANY = r"(?-i:[A-Z])[\w&.,' ]{2,40}?[ ](?:corp\.?|corporation|inc\.?|company|subsidiaries)[ ]"
# A title stands alone on its line, or with the next column far off.
_ALONE = r"\.?(?:(?:\t|[ ]{3})[^\n]{0,100}|[ ]*)"
_UNDER_STATEMENT = re.compile(r"accompanying\s+notes|integral\s+part|see\s+notes\s+to", re.I)
_INDEX_ENTRY_OR_CITATION = re.compile(r"[\s.]+(?:[A-Z]-)?\d{1,3}(?:\s*[–-]\s*\d+)?\s*$|[,.]?[\"”]|,? [a-z]{2,} [a-z]")
_SHORTEST_SECTION = 3000
"""Under a bare title, a text with fewer characters than this is a summary or a pointer."""
_PAGE_LENGTH = 8000
_INDEX_PROSE = 20


def under_title(item: Item, text: str, is_main: bool) -> Iterator[tuple[int, str]]:
    """Yield the offset of each title of the item and the prose under it, if that prose reads like the item."""
    titles = list(_titles(rf"(?:(?:19|20)\d\d[ ])?(?:{item.title})", text, rest=r"[^\n]{0,100}"))
    if not titles:
        return
    ends = _ends(item, text, [title.start() for title in titles], is_main)
    end = 0
    for title in titles:
        if title.start() >= end and _opens_prose(text, title):
            end = ends[bisect(ends, title.start())]
            section = reflow(text[title.end() : end])
            if len(section) >= _SHORTEST_SECTION and item.reads_like(section):
                yield title.start(), section


def numbers_its_items(text: str, headings: Sequence[Heading]) -> bool:
    """Whether these item headings have text between them, and are not just an index."""
    return bool(headings) and prose_size(text, headings[0].start, headings[-1].start) > _INDEX_PROSE


def _ends(item: Item, text: str, starts: Sequence[int], is_main: bool) -> list[int]:
    """Return every offset that would end the item if it began earlier. `starts` are the offsets of its titles."""
    headings = list(item_headings(text))
    ends = [heading.start for heading in headings if heading.subject != item.number]
    ends += [*_back_matter(text), len(text)]

    # In an exhibit or an appendix, "Legal Proceedings" is a sub-heading. In a 10-K that numbers no
    # item, it is the next item.
    unnumbered = is_main and not numbers_its_items(
        text, [heading for heading in headings if heading.start < starts[len(starts) // 2]]
    )
    other_titles = [
        other.title for other in ITEMS.values() if other.number != item.number and (unnumbered or other == MDNA)
    ]
    ends += _unless_resumed([*other_titles, _OTHER_ITEMS] if unnumbered else other_titles, text, starts)
    ends.sort()

    # The table of selected data usually follows the MD&A, but banks put it inside.
    for offset in _unless_resumed([_SELECTED_DATA], text, starts):
        following = bisect(ends, offset)
        if not item.reads_like(text[offset : min(ends[following], offset + 2 * _PAGE_LENGTH)]):
            ends.insert(following, offset)
    return ends


def _unless_resumed(patterns: Sequence[str], text: str, starts: Sequence[int]) -> list[int]:
    """Return the offsets of matching titles, except where the item's running header follows within a page."""
    offsets = [title.start() for title in _titles("|".join(patterns), text)] if patterns else []
    return [offset for offset in offsets if bisect_left(starts, offset) == bisect(starts, offset + _PAGE_LENGTH)]


def back_matter(text: str, start: int, end: int) -> int:
    """Return where in a span the financial statements, their reports or the signatures begin, or else `end`."""
    return start + min(_back_matter(text[start : end + 1]), default=end - start)


def _back_matter(text: str) -> Iterator[int]:
    yield from (title.start() for title in _titles(_BACK_MATTER, text))
    for title in _titles(_STATEMENT, text):
        # An MD&A may discuss a statement under the same title. The statement itself is a table.
        title_end = title.end()
        if not prose_size(text, title_end, title_end + 400) and _UNDER_STATEMENT.search(
            text, title_end, title_end + _PAGE_LENGTH
        ):
            yield title.start()


def _titles(pattern: str, text: str, rest: str = _ALONE) -> Iterator[re.Match[str]]:
    """Find lines that hold only the title and `rest`, and paragraphs that open with the title in capitals.

    A title that opens a paragraph must end with a full stop.
    """
    start, run_in = rf"\n[ \t]*+(?:\d\d?[a-c]?\.[ \t]+|{_COMPANY})?", r"(?:[ ]\(MD.A\))?\.[ ]"
    for line in re.finditer(rf"{start}(?P<title>{pattern})(?:(?P<rest>{rest})(?=\n)|{run_in})", text, re.I | re.X):
        if line["rest"] is None:
            stands_out = line["title"].isupper()
        else:
            in_sentence = line["title"].islower() and text[line.start() - 1] != "\n"
            stands_out = not in_sentence and not _INDEX_ENTRY_OR_CITATION.match(line["rest"])
        if stands_out and not follows_unfinished_line(text, line.start()):
            yield line


def _opens_prose(text: str, title: re.Match[str]) -> bool:
    """Whether prose follows the title. An entry in an index has none, and its page number may be on the next line."""
    after = title.end()
    numbered = re.match(r"\s*\d{1,3}\s*\n", text[after : after + 20])
    return prose_size(text, after, after + (150 if numbered else _PAGE_LENGTH)) > 0
