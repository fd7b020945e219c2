"""Where in a filing an item's text is, or why it is not there."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from finsig.filings.forms import Slot
from finsig.filings.items import LEGAL_PROCEEDINGS, MDNA, RISK_FACTORS, STATEMENTS
from finsig.filings.reading import ends, notes
from finsig.filings.reading.by_heading import under_headings
from finsig.filings.reading.by_title import MOST_TITLES, under_title
from finsig.filings.reading.document import MAIN, Document
from finsig.filings.reading.finding import LEFT_OUT, Finding, read_section
from finsig.filings.reading.other_parts import Span
from finsig.filings.reading.pages import cited_pages
from finsig.filings.reading.stubs import may_point, quoted_captions
from finsig.filings.reading.titles import ANYTHING, titles
from finsig.filings.vocabulary import Method
from finsig.text.shapes import has_prose

_LEGAL_FORM = re.compile(r"\b(?:the|inc|corp|corporation|co|company|llc|lp|ltd)\b|/\w+/?")
_RIVAL_SHARE = 0.2
_SHORTEST_SECTION = 3000
"""A long item's text with fewer characters than this is a summary or a pointer, unless it stands under its heading."""
_HAS_A_TITLE_OF_ITS_OWN = ("7", "1A", "1B", "1C", "2", "3", "7A", "9A")
_VAGUER_TITLES = (
    r"(?:review|analysis|discussion)\s+of\s+(?:financial\s+|consolidated\s+)?(?:operations|results|condition)"
)
_BUSINESS, _LAST_ITEMS = "1", ("15", "16")


@dataclass(frozen=True)
class _Candidate:
    finding: Finding
    opening: str
    """The lines around the candidate's heading. In a filing with several registrants, they name the registrant."""

    @property
    def length(self) -> int:
        return len(self.finding.text or "")


@dataclass(frozen=True)
class Locator:
    main: Document
    exhibits: Sequence[Document] = ()
    company: str | None = None

    def locate(self, slot: Slot) -> Finding:
        """Find an item in the main document, or in the exhibit or the note that it points to."""
        text = self.main.text
        if not (spans := under_headings(slot, self.main)):
            return self._without_heading(slot)
        if spans[0][1] == len(text) and has_prose(text, *spans[0]) and slot.item.number not in _LAST_ITEMS:
            return Finding("error", f"the document ends inside the {slot.item.name}: it seems cut off")
        in_main = self._choose(slot, [self._read(slot, self.main, [span], "item_heading") for span in spans])
        if in_main.status == "absent" or (in_main.text and not may_point(slot.item, in_main.text)):
            return in_main
        return self._follow(slot, in_main, text[slice(*spans[0])]) or in_main

    def _without_heading(self, slot: Slot) -> Finding:
        item = slot.item
        missing = Finding("not_found", f"the document has no heading for the {item.name}")
        if item is RISK_FACTORS and (inside := self._risks_inside_business(slot)):
            return inside
        # A report that has its MD&A under a heading has its other items so too. A 10-Q may number Part II alone.
        is_numbered = self._has_numbered_mdna or (
            self.main.numbers_its_items() and (slot.may_be_left_out or not item.is_brief)
        )
        if slot.is_universal or item is STATEMENTS or not is_numbered:
            return self._follow(slot, missing, "") or missing
        return Finding("absent", LEFT_OUT) if slot.may_be_left_out else missing

    @cached_property
    def _has_numbered_mdna(self) -> bool:
        spans = under_headings(self.main.form.slot_of[MDNA.number], self.main)
        return bool(spans) and has_prose(self.main.text, *spans[0])

    def _risks_inside_business(self, slot: Slot) -> Finding | None:
        """Before 2005 the risk factors had no item of their own, and some filers kept them in Item 1 afterwards."""
        text, title = self.main.text, r"(?:\w+\s+)?risk\s+factors"
        business = self.main.form.slot_of.get(_BUSINESS)
        for start, end in under_headings(business, self.main)[:1] if business else ():
            for line in islice(titles(title, text, ANYTHING, (start, end)), MOST_TITLES):
                span = line.end(), ends.fade(slot.item, text, line.end(), end)
                if _is_whole(slot, candidate := self._read(slot, self.main, [span], "title")):
                    return candidate.finding
        return None

    def _follow(self, slot: Slot, in_main: Finding, pointer: str) -> Finding | None:
        """Look for the text of an item that has none under a heading, or only a pointer and an introduction."""
        item = slot.item
        method: Method = "title" if in_main.status == "not_found" else "pointer"
        found = list(self._in_notes(slot, pointer, in_main.text or "", method))
        is_index = not self.main.numbers_its_items()
        if not found and item.number in _HAS_A_TITLE_OF_ITS_OWN and (not item.is_brief or is_index or not pointer):
            found = [
                one for one in self._under_titles(slot, pointer, method) if one.length > 2 * len(in_main.text or "")
            ]
        if not (found or item.is_brief) and in_main.status == "elsewhere" and (captions := quoted_captions(pointer)):
            found = list(self._under_titles(slot, pointer, method, captions))
        if not found and item is MDNA and in_main.status == "elsewhere":
            found = list(self._under_titles(slot, pointer, method, _VAGUER_TITLES))
        # Exhibit 99 often holds the report of another company: a tenant, or one that the filer has a stake in.
        outside_exhibit_99 = [one for one in found if not (one.finding.location or "").startswith("EX-99")]
        candidates = outside_exhibit_99 or ([] if in_main.text else found)
        return self._choose(slot, candidates) if candidates else None

    def _in_notes(self, slot: Slot, pointer: str, own: str, method: Method) -> Iterator[_Candidate]:
        """`own` is what the item itself says, beside its pointer."""
        for document in (self.main, *self.exhibits) if slot.item in (STATEMENTS, LEGAL_PROCEEDINGS) else ():
            span = notes.all_notes(document) if slot.item is STATEMENTS else notes.legal_note(pointer, document)
            if span and (candidate := self._read(slot, document, [span], method, own)).length:
                yield candidate

    def _under_titles(self, slot: Slot, pointer: str, method: Method, title: str = "") -> Iterator[_Candidate]:
        cited = [] if slot.item.is_brief else cited_pages(slot.item, pointer, self.main.text)
        for document in (self.main,) if slot.item.is_brief else (self.main, *self.exhibits):
            for titled in under_title(slot.item, document, cited, title):
                if _is_whole(slot, candidate := self._read(slot, document, titled.spans, method)):
                    yield candidate

    @staticmethod
    def _read(slot: Slot, document: Document, spans: Sequence[Span], method: Method, own: str = "") -> _Candidate:
        text, start = document.text, spans[0][0]
        section = "\n\n".join(text[slice(*span)] for span in spans)
        opening = text[max(0, start - 350) : start + 250]
        finding = read_section(slot, document.form, section, method, document.kind)
        return _Candidate(
            replace(finding, text=f"{own}\n\n{finding.text}") if own and finding.text else finding, opening
        )

    def _choose(self, slot: Slot, candidates: Sequence[_Candidate]) -> Finding:
        """Choose the longest candidate.

        Companies that file together may each have a section for the item. Then a section with the filer's name near
        its heading is preferred.
        """
        longest = max(candidates, key=lambda candidate: candidate.length)
        rivals = [one for one in candidates if one.length >= max(_SHORTEST_SECTION, _RIVAL_SHARE * longest.length)]
        if len({candidate.finding.text for candidate in rivals}) < 2:
            return longest.finding
        name = _plain_name(self.company or "")
        named = [candidate for candidate in rivals if name and name in _plain_name(candidate.opening)] or rivals
        finding = max(named, key=lambda candidate: candidate.length).finding
        return replace(finding, doubt=f"the filing has more than one {slot.item.name}") if len(named) > 1 else finding


def _is_whole(slot: Slot, candidate: _Candidate) -> bool:
    """Whether a text that was found by a title alone is the item."""
    item, finding = slot.item, candidate.finding
    if item is MDNA and (finding.method, finding.location) == ("title", MAIN):  # A small filer's may be half a page.
        return candidate.length >= _SHORTEST_SECTION / 5 and item.telling_words(finding.text or "") > 1
    return candidate.length >= (1 if item.is_brief else _SHORTEST_SECTION) and item.reads_like(finding.text or "")


def _plain_name(text: str) -> str:
    return re.sub(r"\W", "", _LEGAL_FORM.sub("", text.lower()))
