"""A main document or an exhibit. What is found in it is found once, and serves every item."""

import re
from collections.abc import Callable
from functools import cached_property

from finsig.filings.forms import Form
from finsig.filings.reading.headings import Heading, item_headings
from finsig.text.shapes import has_prose

MAIN = "main"
_INDEX_PROSE = 20
_PAGE_NUMBER = re.compile(r"[A-Za-z).](?:\t|[ .]{4})[ .]*\d{1,3} *$", re.M)


class Document:
    def __init__(self, kind: str, form: Form, read: Callable[[], str]) -> None:
        self.kind, self.form, self._read = kind, form, read
        """`MAIN`, or an exhibit's type."""

    @cached_property
    def text(self) -> str:
        """Its lines, with a line break before the first and after the last."""
        return f"\n{self._read()}\n"

    @cached_property
    def headings(self) -> list[Heading]:
        """Its item headings, without those in the table of contents."""
        return self._without_entries(self._after_contents(item_headings(self.text, self.form)))

    def _after_contents(self, headings: list[Heading]) -> list[Heading]:
        """A table of contents has no prose between its entries, and the items start over after it."""
        subjects = [heading.subject for heading in headings]
        restart = next((at for at, subject in enumerate(subjects) if subject and subject in subjects[:at]), 0)
        while restart and 0 < headings[restart - 1].digits <= headings[restart].digits:
            restart -= 1
        is_contents = restart > 1 and not has_prose(self.text, headings[0].start, headings[restart - 1].start, restart)
        return headings[restart:] if is_contents else headings

    def _without_entries(self, headings: list[Heading]) -> list[Heading]:
        """A heading with a page number is an entry in some index, if the item has a heading further on."""
        entries = {heading for heading in headings if _PAGE_NUMBER.search(self._line_of(heading))}
        last = {heading.subject: heading.start for heading in headings if heading.subject and heading not in entries}
        return [
            heading
            for heading in headings
            if not (heading in entries and heading.start < last.get(heading.subject or "", 0))
        ]

    def _line_of(self, heading: Heading) -> str:
        return self.text[heading.start : self.text.find("\n", heading.end, heading.end + 150) + 1 or heading.end]

    def numbers_its_items(self, end: int | None = None) -> bool:
        """Whether its item headings before `end` have text between them, and are not just an index."""
        starts = [heading.start for heading in self.headings if end is None or heading.start < end]
        return bool(starts) and has_prose(self.text, starts[0], starts[-1], _INDEX_PROSE)
