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
    """What in the text itself suggests that it is wrongly cut."""


@dataclass(frozen=True)
class _Candidate:
    finding: Finding
    opening: str
    """The lines around its heading, which name the registrant where a filing has several."""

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
        here = Finding("not_found", f"the document has no heading for the {item.name}")
        if not item.universal and numbers_its_items(main, list(item_headings(main))):
            return here
    elif spans[0][1] == len(main) and prose_size(main, *spans[0]):
        return Finding("error", f"the document ends inside the {item.name}: it seems cut off")
    else:
        headed = [
            _Candidate(_read(item, main[start:end], "item_heading"), _around(main, start)) for start, end in spans
        ]
        here = _choose(item, headed, company)
        if here.status == "absent" or (here.text and not may_point(here.text)):
            return here

    method: Method = "title" if here.status == "not_found" else "pointer"
    documents = [("main", main), *((kind, f"\n{lines}\n") for kind, lines in exhibits)]
    titled = [one for one in _under_titles(item, documents, method) if one.length > 2 * len(here.text or "")]
    if not titled and here.status == "elsewhere" and (captions := quoted_captions(main[slice(*spans[0])])):
        titled = list(_under_titles(replace(item, title=captions), documents, method))
    # Exhibit 99 often holds the report of another company: a tenant, or one that the filer has a stake in.
    own = [one for one in titled if not (one.finding.location or "").startswith("EX-99")]
    candidates = own or ([] if here.text else titled)
    return _choose(item, candidates, company) if candidates else here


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
    said = text or " ".join(section.split()).lstrip(".:- ")
    if status := stub_status(item, said):
        quote = f'"{" ".join(said[:200].split())}{"…" if len(said) > 200 else ""}"'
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
    """The longest. But companies that file together may each have their own, and then the one with the name."""
    longest = max(candidates, key=lambda candidate: candidate.length)
    rivals = [one for one in candidates if one.length >= max(_RIVAL_LENGTH, _RIVAL_SHARE * longest.length)]
    if len({one.finding.text for one in rivals}) < 2:
        return longest.finding
    named = [one for one in rivals if company and _name(company) in _name(one.opening)] or rivals
    finding = max(named, key=lambda candidate: candidate.length).finding
    return replace(finding, doubt=f"the filing has more than one {item.name}") if len(named) > 1 else finding


def _name(text: str) -> str:
    return re.sub(r"\W", "", _LEGAL_FORM.sub("", text.lower()))


def _under_headings(item: Item, text: str, closed: bool = True) -> list[tuple[int, int]]:
    """The spans under the item's headings, by falling amount of prose. Of equals the last comes first,
    since the contents stand at the front."""
    return sorted(_spans(item, text, closed), key=lambda span: (prose_size(text, *span), span), reverse=True)[:20]


def _spans(item: Item, text: str, closed: bool) -> Iterator[tuple[int, int]]:
    """From each heading of the item to the heading of another."""
    opened: Heading | None = None
    for heading in item_headings(text):
        if heading.subject == item.number and heading.number in item.filed_under:
            opened = opened or heading  # A repeat is a running header.
        elif opened and not _belongs_to(opened, heading, text):
            # If the next item's heading was missed, the financial statements may have begun before this one.
            missed = heading.number not in item.followed_by
            yield opened.end, back_matter(text, opened.end, heading.start) if missed else heading.start
            opened = None
    if opened:
        yield opened.end, back_matter(text, opened.end, len(text)) if closed else len(text)


def _belongs_to(opened: Heading, heading: Heading, text: str) -> bool:
    """Item 7A is part of Item 7 where one heading names both, or the two stand one on top of the other."""
    stacked = heading.start - opened.end < 10 and not text[opened.end : heading.start].strip(" \n.")
    return heading.number == opened.number or (heading.number == f"{opened.number}A" and (opened.combined or stacked))
