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
_SHORTEST = 3000
"""Under a bare title, fewer characters than this are a summary or a pointer."""
_PAGE = 8000
_INDEX_PROSE = 20


def under_title(item: Item, text: str, is_main: bool) -> Iterator[tuple[int, str]]:
    """Each title of the item with the prose under it, if that reads like the item."""
    titles = list(_titles(rf"(?:(?:19|20)\d\d[ ])?(?:{item.title})", text, rest=r"[^\n]{0,100}"))
    if not titles:
        return
    ends = _ends(item, text, [title.start() for title in titles], is_main)
    end = 0
    for title in titles:
        if title.start() >= end and _opens_prose(text, title):
            end = ends[bisect(ends, title.start())]
            section = reflow(text[title.end() : end])
            if len(section) >= _SHORTEST and item.reads_like(section):
                yield title.start(), section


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
    rivals = [other.title for other in ITEMS.values() if other.number != item.number and (unnumbered or other == MDNA)]
    ends += _unless_resumed([*rivals, _OTHER_ITEMS] if unnumbered else rivals, text, starts)
    ends.sort()

    # The table of selected data usually follows the MD&A, but banks put it inside.
    for at in _unless_resumed([_SELECTED_DATA], text, starts):
        following = bisect(ends, at)
        if not item.reads_like(text[at : min(ends[following], at + 2 * _PAGE)]):
            ends.insert(following, at)
    return ends


def _unless_resumed(patterns: Sequence[str], text: str, starts: Sequence[int]) -> list[int]:
    """Where these titles stand, but for those after which the item's running header is back within a page."""
    places = [title.start() for title in _titles("|".join(patterns), text)] if patterns else []
    return [at for at in places if bisect_left(starts, at) == bisect(starts, at + _PAGE)]


def back_matter(text: str, start: int, end: int) -> int:
    """Where in a span the financial statements, their reports or the signatures begin. Its end if nowhere."""
    return start + min(_back_matter(text[start : end + 1]), default=end - start)


def _back_matter(text: str) -> Iterator[int]:
    yield from (title.start() for title in _titles(_BACK_MATTER, text))
    for title in _titles(_STATEMENT, text):
        # An MD&A may discuss a statement under the same title. The statement itself is a table.
        at = title.end()
        if not prose_size(text, at, at + 400) and _UNDER_STATEMENT.search(text, at, at + _PAGE):
            yield title.start()


def _titles(pattern: str, text: str, rest: str = _ALONE) -> Iterator[re.Match[str]]:
    """Lines that hold just the title and `rest`, and paragraphs that open with it in capitals and a full stop."""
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
    """Whether this is no entry of an index, whose page number may stand on a line of its own."""
    after = title.end()
    numbered = re.match(r"\s*\d{1,3}\s*\n", text[after : after + 20])
    return prose_size(text, after, after + (150 if numbered else _PAGE)) > 0
