"""Where in a filing an item's text is, or why it is not there."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from finsig.filings.headings import Heading, foreign_heading, item_headings
from finsig.filings.items import Item
from finsig.filings.reflow import reflow
from finsig.filings.titles import back_matter, numbers_its_items, under_title
from finsig.text.shapes import prose_size
from finsig.vocabulary import Method, Status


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


_POINTER = re.compile(
    r"""incorporat\w+\s+(?:\w+\s+){0,5}by\s+(?:this\s+)?reference | reference\s+is\s+(?:hereby\s+)?made
      | \bpages\s+(?:[a-z]+-)?\d | exhibit\s+(?:no\.\s*)?(?:13|99) | annual\s+report\s+to\s+\w*(?:holder|owner)""",
    re.I | re.X,
)
_WEAK_POINTER = re.compile(
    r"""\b(?:set\s+forth|included|contained|appears?|found|presented|submitted|filed)\s+(?:\w+\s+)?(?:in|under|on|at|as)\b
      | \bpage\s+(?:[a-z]+-)?\d | ^\W*(?:please\s+)?(?:see|refer\s+to)\b""",
    re.I | re.X,
)
_READ_WITH = re.compile(r"read\s+(?:in\s+conjunction|together|along)\s+with[^.]*", re.I)
_OMITTED = re.compile(
    r"""\b(?:omitted|exempt|inapplicable)\b | \bnot\s+(?:be\s+)?(?:applicable|required)\b | \bnothing\s+to\s+report
      | ^\W*(?:none|n/?a|reserved)\W*$ | \bno\s+(?:response|information|disclosure)\b""",
    re.I | re.X,
)
# Lengths in characters. A pointer may come with pages of safe-harbour wording.
_BRIEF = 700
_LONGEST_BARE_POINTER = 4000
_LONGEST_POINTER = 15_000


def locate(item: Item, main: str, exhibits: Iterable[tuple[str, str]] = ()) -> Finding:
    """Find an item in the lines of a main document, or in the (type, lines) of the exhibits it points to."""
    main = f"\n{main}\n"
    span = _under_heading(item, main)
    if span is None:
        here = Finding("not_found", f"the document has no heading for the {item.name}")
        stub = ""
        if not item.universal and numbers_its_items(main, list(item_headings(main))):
            return here
    elif span[1] == len(main) and prose_size(main, *span):
        return Finding("error", f"the document ends inside the {item.name}: it seems cut off")
    else:
        here = _read(item, main[span[0] : span[1]], "item_heading")
        stub = here.text or ""
        if here.status == "absent":
            return here
        if stub and (len(stub) > _LONGEST_POINTER or not _points(stub[:2000], _POINTER)):
            return here

    documents = [("main", main), *((kind, f"\n{lines}\n") for kind, lines in exhibits)]
    titled = [(text, kind) for kind, lines in documents for text in under_title(item, lines, kind == "main")]
    text, kind = max(titled, key=lambda candidate: len(candidate[0]), default=("", ""))
    if len(text) <= 2 * len(stub):
        return here
    return _found(item, text, "pointer" if stub or here.status == "elsewhere" else "title", kind)


def trim(item: Item, supplied: str) -> Finding:
    """Read an item that another tool has cut out, and may have cut too wide."""
    lines = f"\n{supplied}\n"
    span = _under_heading(item, lines, closed=False)
    finding = _read(item, lines[slice(*span)] if span else lines, "supplied")
    if finding.text and span is None and re.match(r"\s*item\s+\d", lines, re.I):
        return replace(finding, doubt="it starts at a running header or a reference, not at the item's heading")
    return finding


def _read(item: Item, section: str, method: Method) -> Finding:
    """Tell a section with content from one that only says that it is elsewhere, or omitted."""
    text = reflow(section)
    said = text or " ".join(section.split()).lstrip(".:- ")
    if len(said) <= _LONGEST_BARE_POINTER and not item.reads_like(said):
        brief = len(said) <= _BRIEF
        quote = f'"{" ".join(said[:200].split())}{"…" if len(said) > 200 else ""}"'
        if _points(said, _POINTER) or (brief and _points(said, _WEAK_POINTER) and not _OMITTED.search(said)):
            return Finding("elsewhere", f"the item points outside this file: {quote}")
        if brief and _OMITTED.search(said):
            return Finding("absent", f"the item says: {quote}")
    if not text:
        return Finding("not_found", f"there is no prose under the heading of the {item.name}")
    return _found(item, text, method, "main")


def _found(item: Item, text: str, method: Method, location: str) -> Finding:
    heading = foreign_heading(item.number, text)
    return Finding("found", None, text, method, location, heading and f'it holds the heading "{heading}"')


def _points(text: str, pointer: re.Pattern[str]) -> bool:
    return pointer.search(_READ_WITH.sub("", text)) is not None


def _under_heading(item: Item, text: str, closed: bool = True) -> tuple[int, int] | None:
    """The span under the heading with the most prose. Of equals the last, since the contents come first."""
    spans = list(_spans(item, text, closed))
    return max(reversed(spans), key=lambda span: prose_size(text, *span), default=None)


def _spans(item: Item, text: str, closed: bool) -> Iterator[tuple[int, int]]:
    """From each heading of the item to the heading of another."""
    opened: Heading | None = None
    for heading in item_headings(text):
        if heading.subject == item.number and heading.number in item.filed_under:
            opened = opened or heading  # A repeat is a running header.
        elif opened and not _belongs_to(opened, heading, text):
            yield opened.end, heading.start
            opened = None
    if opened:
        yield opened.end, back_matter(text, opened.end) if closed else len(text)


def _belongs_to(opened: Heading, heading: Heading, text: str) -> bool:
    """Item 7A is part of Item 7 where one heading names both, or the two stand one on top of the other."""
    stacked = heading.start - opened.end < 10 and not text[opened.end : heading.start].strip(" \n.")
    return heading.number == opened.number or (heading.number == f"{opened.number}A" and (opened.combined or stacked))
