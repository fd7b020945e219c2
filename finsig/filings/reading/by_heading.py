"""Find an item between its heading and the next item's."""

from collections.abc import Iterator

from finsig.filings.forms import Slot
from finsig.filings.items import STATEMENTS
from finsig.filings.reading import ends, other_parts
from finsig.filings.reading.by_title import Span
from finsig.filings.reading.document import Document
from finsig.filings.reading.headings import Heading
from finsig.filings.reading.titles import titles
from finsig.text.shapes import prose_size

_MOST_SPANS = 20


def under_headings(slot: Slot, document: Document) -> list[Span]:
    """Return the spans under the item's headings, the one with the most prose first.

    In a tie, a span with any words comes first, and then the later span, because an index is mostly at the front.
    """
    text, spans = document.text, list(_spans(slot, document))
    if len(spans) > 1:
        spans.sort(key=lambda span: (prose_size(text, *span), any(map(str.isalpha, text[slice(*span)])), span))
    return spans[::-1][:_MOST_SPANS]


def _spans(slot: Slot, document: Document) -> Iterator[Span]:
    text = document.text
    opened: Heading | None = None
    for heading in document.headings:
        if heading.subject == slot.item.number:
            opened = opened or heading  # A repeated heading is a running header.
        elif opened and not _belongs_to(opened, heading, text):
            is_next = heading.subject in slot.followed_by or heading.number in slot.followed_by
            yield opened.end, heading.start if is_next else _end(slot, text, opened.end, heading.start)
            opened = None
    if opened:
        yield opened.end, _end(slot, text, opened.end, len(text))


def _end(slot: Slot, text: str, start: int, end: int) -> int:
    """The next item's heading may have been missed, or the statements or the signatures may stand before it."""
    if slot.followed_by:
        return ends.certain_end(text, start, end)
    end = next((line.start() for line in titles(other_parts.SIGNATURES, text, span=(start, end + 1))), end)
    if slot.item is STATEMENTS:
        return end
    return next((line.start() for line in titles(other_parts.NOTES, text, span=(start, end + 1))), end)


def _belongs_to(opened: Heading, heading: Heading, text: str) -> bool:
    """Item 7A is part of Item 7 where one heading names both, or the two stand one on top of the other."""
    if heading.subject is None and heading.number == opened.number:
        return True
    stacked = heading.start - opened.end < 10 and not text[opened.end : heading.start].strip(" \n.")
    return heading.number == f"{opened.number}A" and (opened.combined or stacked)


def foreign_heading(slot: Slot, document: Document) -> str | None:
    """The first heading of another item in a text that should be all one item's. Item 7A may be part of the MD&A."""
    own = {number + letter for number in slot.numbers[:1] for letter in ("", "A")}
    for heading in document.headings:
        if heading.subject != slot.item.number and heading.number not in own:
            return document.text[heading.start : heading.start + 80].strip().partition("\n")[0]
    return None
