"""The header and documents inside a filing's file, for each way in which filings are published."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from finsig.filings.reading.sraf import from_stripped_html
from finsig.filings.vocabulary import Layout
from finsig.text.markup import to_lines

_HEADER = re.compile(r"<(?:SEC|IMS)-HEADER>|^ACCESSION NUMBER:", re.I | re.M)
_HEADER_END = re.compile(r"</(?:SEC|IMS)-HEADER>(?:\s*</Header>)?|(?=<DOCUMENT>)", re.I)
_DOCUMENT = re.compile(r"<DOCUMENT>\s*<TYPE>[ \t]*([^\s<]*)")
_SRAF_EXHIBIT = re.compile(r"<(EX-[^<>\s]{1,20})>")
_SRAF_STAT = re.compile(r"<(NetFileSize|HTML_Chars)>(\d{1,12})<")
# The annual report to shareholders is exhibit 13, though some companies file it as exhibit 99.
_ANNUAL_REPORT = re.compile(r"EX-(?:13|99)(?!\d)", re.I)
_ENCODED = re.compile(r"\s*(?:<PDF>|begin \d{3} )")
_PROBE_LENGTH = 5000


@dataclass(frozen=True)
class Container:
    layout: Layout
    header: str
    main_type: str | None
    main: str
    exhibits: list[tuple[str, str]]
    """The type and content of each exhibit that may hold an item."""
    cut_off: bool
    read: Callable[[str], str] = to_lines
    """The function that turns the main document or an exhibit into lines."""


def unpack(text: str) -> Container:
    start = _HEADER.search(text, 0, _PROBE_LENGTH)
    end = _HEADER_END.search(text, start.end()) if start else None
    header = text[start.start() : end.start() if end else len(text)] if start else ""
    body_start = end.end() if end else len(header)
    if "<FileStats>" in text[:_PROBE_LENGTH] or (
        header and not _DOCUMENT.search(text, body_start, body_start + _PROBE_LENGTH)
    ):
        return _sraf(text, header, body_start)
    if _DOCUMENT.search(text, body_start, body_start + _PROBE_LENGTH):
        (main_type, main), *others = _documents(text, body_start)
        exhibits = [(kind, content) for kind, content in others if _ANNUAL_REPORT.match(kind)]
        cut_off = text.rfind("</TEXT>") < text.rfind("<TEXT>")
        return Container("submission" if header else "document", header, main_type, main, exhibits, cut_off)
    cut_off = "<html" in text[:_PROBE_LENGTH].lower() and "</html>" not in text[-_PROBE_LENGTH:].lower()
    return Container("document", "", None, text, [], cut_off)


def _sraf(text: str, header: str, body_start: int) -> Container:
    main, *parts = _SRAF_EXHIBIT.split(text[body_start:])
    exhibits = [
        (kind, content.partition(f"</{kind}>")[0])
        for kind, content in zip(parts[::2], parts[1::2], strict=True)
        if _ANNUAL_REPORT.match(kind)
    ]
    stats = {name: int(value) for name, value in _SRAF_STAT.findall(text, 0, _PROBE_LENGTH)}
    size = stats.get("NetFileSize", 0)
    read = from_stripped_html if stats.get("HTML_Chars", 0) > size / 10 else to_lines
    return Container("sraf", header, None, main, exhibits, len(text) < 0.9 * size, read)


def _documents(text: str, start: int) -> Iterator[tuple[str, str]]:
    """Yield the first document and every exhibit that may hold an item. Other attachments are never copied."""
    openings = list(_DOCUMENT.finditer(text, start))
    limits = [opening.start() for opening in openings[1:]] + [len(text)]
    for opening, limit in zip(openings, limits, strict=True):
        if opening is openings[0] or _ANNUAL_REPORT.match(opening[1]):
            tag = text.find("<TEXT>", opening.end(), limit)
            begin = tag + len("<TEXT>") if tag >= 0 else opening.end()
            end = text.rfind("</TEXT>", begin, limit)
            yield (opening[1].upper(), "" if _ENCODED.match(text, begin) else text[begin : end if end >= 0 else limit])
