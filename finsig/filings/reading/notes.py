"""Find what an item points to in the notes to the financial statements."""

import re

from finsig.filings.items import STATEMENTS
from finsig.filings.reading import other_parts
from finsig.filings.reading.document import Document
from finsig.filings.reading.headings import follows_unfinished_line
from finsig.filings.reading.other_parts import Span
from finsig.filings.reading.titles import titles
from finsig.text.shapes import has_prose

_CITED_NOTE = re.compile(r"\b(?:[Nn]ote|NOTE|[Ff]ootnote)s?\s+(?:No\.\s*)?\(?(\d{1,2}|[A-Z])\b")
_NOTE_HEADING = re.compile(
    r"\n[ \t]*+(?:(?:Note|NOTE)\s+(\d{1,2}|[A-Z])\b|\(?(\d{1,2})[.)])[\s.:–—-]{1,30}(?P<title>[A-Z][^\n.]{3,100})"
)
_FIRST_NOTE = 2500
_ON_LAWSUITS = r"(?:legal\s+(?:proceedings|matters|contingencies|actions|and\s+regulatory\s+\w+)|litigation)"
_LEGAL = re.compile(r"legal|litigat|contingen|commitment|proceeding|lawsuit", re.I)


def all_notes(document: Document) -> Span | None:
    """The notes, from their first title that has prose under it."""
    text = document.text
    for title in titles(other_parts.NOTES, text):
        if has_prose(text, title.end(), title.end() + _FIRST_NOTE):
            others = (one.start for one in document.headings if one.subject not in (None, STATEMENTS.number))
            end = next((start for start in others if start > title.end()), len(text))
            closing = titles(other_parts.AFTER_NOTES, text, span=(title.end(), end + 1))
            return title.end(), next((line.start() for line in closing), end)
    return None


def legal_note(pointer: str, document: Document) -> Span | None:
    """What the note that the pointer cites says on lawsuits. Of several, the last is the one on lawsuits."""
    cited = set(_CITED_NOTE.findall(pointer))
    if not cited or not (notes := all_notes(document)):
        return None
    text = document.text
    headings = [line for line in _NOTE_HEADING.finditer(text, *notes) if _is_heading(text, line)]
    legal = [line for line in headings if (line[1] or line[2]) in cited and _LEGAL.search(line["title"])]
    if not legal:
        return None
    number = legal[-1][1] or legal[-1][2]
    start = next(line.end() for line in legal if (line[1] or line[2]) == number)
    following = str(int(number) + 1) if number.isdigit() else chr(ord(number) + 1)
    end = next((one.start() for one in headings if (one[1] or one[2]) == following and one.start() > start), notes[1])
    # A note on commitments and contingencies opens with leases and guarantees.
    return next((line.start() for line in titles(_ON_LAWSUITS, text, span=(start, end))), start), end


def _is_heading(text: str, line: re.Match[str]) -> bool:
    is_entry = re.search(r"\s\d{1,3}\s*$", line["title"]) or re.match(
        r"\s*\d{1,3}\s+(?:note|\d)", text[line.end() : line.end() + 20], re.I
    )
    return not is_entry and len(line["title"]) < 90 and not follows_unfinished_line(text, line.start())
