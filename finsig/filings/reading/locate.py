"""Where in a filing an item's text is, or why it is not there."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from finsig.filings.items import Item
from finsig.filings.reading.headings import Heading, foreign_heading, item_headings
from finsig.filings.reading.reflow import reflow
from finsig.filings.reading.stubs import may_point, quoted_captions, stub_status
from finsig.filings.reading.titles import back_matter, numbers_its_items, under_title
from finsig.filings.vocabulary import Method, Status
from finsig.text.shapes import prose_size


@dataclass(frozen=True)
class Finding:
    status: Status
    reason: str | None = None
    text: str | None = None
    method: Method | None = None
    location: str | None = None
    """The document that held the text: "main", or an exhibit's type."""
    doubt: str | None = None
    """Why the text itself suggests that it starts or ends in the wrong place."""


@dataclass(frozen=True)
class _Candidate:
    finding: Finding
    opening: str
    """The lines around the candidate's heading. In a filing with several registrants, they name the registrant."""

    @property
    def length(self) -> int:
        return len(self.finding.text or "")


_LEGAL_FORM = re.compile(r"\b(?:the|inc|corp|corporation|co|company|llc|lp|ltd)\b|/\w+/?")
_RIVAL_SHARE = 0.2
_RIVAL_LENGTH = 3000


def locate(item: Item, main: str, exhibits: Iterable[tuple[str, str]] = (), company: str | None = None) -> Finding:
    """Find an item in the lines of a main document, or in the (type, lines) of the exhibits it points to."""
    main = f"\n{main}\n"
    spans = _under_headings(item, main)
    if not spans:
        in_main = Finding("not_found", f"the document has no heading for the {item.name}")
        if not item.universal and numbers_its_items(main, list(item_headings(main))):
            return in_main
    elif spans[0][1] == len(main) and prose_size(main, *spans[0]):
        return Finding("error", f"the document ends inside the {item.name}: it seems cut off")
    else:
        under_headings = [
            _Candidate(_read(item, main[start:end], "item_heading"), _around(main, start)) for start, end in spans
        ]
        in_main = _choose(item, under_headings, company)
        if in_main.status == "absent" or (in_main.text and not may_point(in_main.text)):
            return in_main

    method: Method = "title" if in_main.status == "not_found" else "pointer"
    documents = [("main", main), *((kind, f"\n{lines}\n") for kind, lines in exhibits)]
    under_titles = [
        candidate
        for candidate in _under_titles(item, documents, method)
        if candidate.length > 2 * len(in_main.text or "")
    ]
    if not under_titles and in_main.status == "elsewhere" and (captions := quoted_captions(main[slice(*spans[0])])):
        under_titles = list(_under_titles(replace(item, title=captions), documents, method))
    # Exhibit 99 often holds the report of another company: a tenant, or one that the filer has a stake in.
    outside_exhibit_99 = [
        candidate for candidate in under_titles if not (candidate.finding.location or "").startswith("EX-99")
    ]
    candidates = outside_exhibit_99 or ([] if in_main.text else under_titles)
    return _choose(item, candidates, company) if candidates else in_main


def _under_titles(item: Item, documents: Sequence[tuple[str, str]], method: Method) -> Iterator[_Candidate]:
    for kind, lines in documents:
        for start, text in under_title(item, lines, kind == "main"):
            yield _Candidate(_found(item, text, method, kind), _around(lines, start))


def trim(item: Item, supplied: str) -> Finding:
    """Read an item that another tool has cut out, and may have cut too wide."""
    lines = f"\n{supplied}\n"
    spans = _under_headings(item, lines, closed=False)
    finding = _read(item, lines[slice(*spans[0])] if spans else lines, "supplied")
    if finding.text and not spans and re.match(r"\s*item\s+\d", lines, re.I):
        return replace(finding, doubt="it starts at a running header or a reference, not at the item's heading")
    return finding


def _read(item: Item, section: str, method: Method) -> Finding:
    text = reflow(section)
    wording = text or " ".join(section.split()).lstrip(".:- ")
    if status := stub_status(item, wording):
        quote = f'"{" ".join(wording[:200].split())}{"…" if len(wording) > 200 else ""}"'
        return Finding(status, f"the item {'says' if status == 'absent' else 'points outside this file'}: {quote}")
    if not text:
        return Finding("not_found", f"there is no prose under the heading of the {item.name}")
    return _found(item, text, method, "main")


def _found(item: Item, text: str, method: Method, location: str) -> Finding:
    heading = foreign_heading(item.number, text)
    return Finding("found", None, text, method, location, heading and f'it holds the heading "{heading}"')


def _around(text: str, heading: int) -> str:
    return text[max(0, heading - 250) : heading + 250]


def _choose(item: Item, candidates: Sequence[_Candidate], company: str | None) -> Finding:
    """Choose the longest candidate.

    Companies that file together may each have a section for the item. Then a section with the filer's name near its
    heading is preferred.
    """
    longest = max(candidates, key=lambda candidate: candidate.length)
    rivals = [
        candidate for candidate in candidates if candidate.length >= max(_RIVAL_LENGTH, _RIVAL_SHARE * longest.length)
    ]
    if len({candidate.finding.text for candidate in rivals}) < 2:
        return longest.finding
    named = [
        candidate for candidate in rivals if company and _plain_name(company) in _plain_name(candidate.opening)
    ] or rivals
    finding = max(named, key=lambda candidate: candidate.length).finding
    return replace(finding, doubt=f"the filing has more than one {item.name}") if len(named) > 1 else finding


def _plain_name(text: str) -> str:
    return re.sub(r"\W", "", _LEGAL_FORM.sub("", text.lower()))


def _under_headings(item: Item, text: str, closed: bool = True) -> list[tuple[int, int]]:
    """Return the spans under the item's headings, the one with the most prose first.

    In a tie the later span comes first, because the table of contents is at the front.
    """
    return sorted(_spans(item, text, closed), key=lambda span: (prose_size(text, *span), span), reverse=True)[:20]


def _spans(item: Item, text: str, closed: bool) -> Iterator[tuple[int, int]]:
    """Yield the span from each heading of the item to the next heading of another item."""
    opened: Heading | None = None
    for heading in item_headings(text):
        if heading.subject == item.number and heading.number in item.filed_under:
            opened = opened or heading  # A repeated heading is a running header.
        elif opened and not _belongs_to(opened, heading, text):
            # If the next item's heading was missed, the financial statements may have begun before this heading.
            missed = heading.number not in item.followed_by
            yield opened.end, back_matter(text, opened.end, heading.start) if missed else heading.start
            opened = None
    if opened:
        yield opened.end, back_matter(text, opened.end, len(text)) if closed else len(text)


def _belongs_to(opened: Heading, heading: Heading, text: str) -> bool:
    """Item 7A is part of Item 7 where one heading names both, or the two stand one on top of the other."""
    stacked = heading.start - opened.end < 10 and not text[opened.end : heading.start].strip(" \n.")
    return heading.number == opened.number or (heading.number == f"{opened.number}A" and (opened.combined or stacked))
