"""Find an item between its heading and the next item's."""

from collections.abc import Iterator

from finsig.filings.forms import Slot
from finsig.filings.items import ITEMS, STATEMENTS
from finsig.filings.reading import ends, other_parts
from finsig.filings.reading.document import Document
from finsig.filings.reading.headings import Heading
from finsig.filings.reading.other_parts import Span
from finsig.filings.reading.titles import titles
from finsig.text.shapes import prose_size

_MOST_SPANS, _LONGEST_UNNUMBERED = 20, 12_000
_UNNUMBERED = (
    r"(?:information\s+about\s+our\s+)?executive\s+officers(?:\s+of\s+the\s+\w+)? | (?:part\s+ii\W+)other\s+information"
)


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
            end = heading.start if is_next else _without_back_matter(slot, text, opened.end, heading.start)
            yield opened.end, end if opened.combined else _without_unnumbered(slot, document, opened.end, end)
            opened = None
    if opened:
        yield (
            opened.end,
            _without_unnumbered(slot, document, opened.end, _without_back_matter(slot, text, opened.end, len(text))),
        )


def _without_back_matter(slot: Slot, text: str, start: int, end: int) -> int:
    """The next item's heading may have been missed, or the statements or the signatures may stand before it."""
    if slot.followed_by:
        return ends.certain_end(slot.item, text, start, end)
    back_matter = other_parts.SIGNATURES if slot.item is STATEMENTS else f"{other_parts.SIGNATURES}|{other_parts.NOTES}"
    return next((line.start() for line in titles(back_matter, text, span=(start, end + 1))), end)


def _without_unnumbered(slot: Slot, document: Document, start: int, end: int) -> int:
    """A section that comes next may have a title and no number."""
    text, numbered = document.text, {heading.subject for heading in document.headings}
    missing = [ITEMS[number].title for number in slot.followed_by if number not in numbered and ITEMS[number].is_brief]
    for line in titles("|".join([*missing, _UNNUMBERED]), text, span=(start, end + 1)) if slot.followed_by else ():
        is_near = end - line.start() < _LONGEST_UNNUMBERED and len(line["title"].split()) > 1
        if is_near and not ends.goes_on(slot.item, text, line.end(), end):
            return line.start()
    return end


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
