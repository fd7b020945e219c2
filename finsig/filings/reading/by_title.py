"""Find an item by its bare title: in an exhibit, in an appendix, or in a report that numbers no items."""

import re
from bisect import bisect, bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from finsig.filings.items import MDNA, RISK_FACTORS, Item
from finsig.filings.reading import ends, other_parts
from finsig.filings.reading.document import MAIN, Document
from finsig.filings.reading.other_parts import Span
from finsig.filings.reading.titles import ALONE, ANYTHING, titles
from finsig.text.shapes import has_prose

# These titles are seldom a sub-heading of another item.
_TELLING_TITLES = ("1A", "1B", "1C", "2", "3", "7A", "9", "9A", "II-3")
_OTHER_SECTIONS = r"(?:[\w ]{1,20}\s)?other\s+key\s+information | unregistered\s+sales\s+of\s+equity[\w ,]{0,80}"
_COMPANY_NAME = re.compile(r"\b\w+(?=,? (?:company|corp|inc|llc|l\.?p)\b)", re.I)
_PAGE_LENGTH = 8000
_STATEMENTS_PROSE = 12
MOST_TITLES = 30
"""No more of an item's titles in one document are followed to their ends."""


@dataclass(frozen=True)
class Titled:
    title: int
    spans: list[Span]


def under_title(item: Item, document: Document, cited: Sequence[range] = (), title: str = "") -> Iterator[Titled]:
    """Yield each title of the item, with the spans of the text under it. `cited` are the pages said to hold it."""
    text = document.text
    found = list(titles(rf"(?:(?:19|20)\d\d[ ])?(?:{title or item.title})", text, ALONE if item.is_brief else ANYTHING))
    if not found:
        return
    limits = _limits(item, document, found)
    current: Titled | None = None
    followed = 0
    for line in found:
        if followed == MOST_TITLES:
            break
        if (current and line.start() < current.spans[-1][1]) or not _opens_prose(text, line):
            continue
        followed += 1
        limit = limits[bisect(limits, line.start())]
        spans = [(line.end(), _end(item, text, (line.end(), limit), cited, found))]
        if len(cited) > 1 and spans[0][1] == limit:
            spans += _after_risk_factors(item, text, limit, limits)
        if current and _resumes(text, current, line.start()):
            current.spans.extend(spans)
        else:
            yield from [current] if current else []
            current = Titled(line.start(), spans)
    yield from [current] if current else []


def _end(item: Item, text: str, span: Span, cited: Sequence[range], found: Sequence[re.Match[str]]) -> int:
    start, end = span[0], ends.certain_end(item, text, *span)
    if item.is_brief:
        return end
    if item is RISK_FACTORS:
        return ends.fade(item, text, start, end)
    headers = [line.start() for line in found if start <= line.end() <= end]
    return ends.likely_end(item, text, (start, end), cited, headers)


def _limits(item: Item, document: Document, found: Sequence[re.Match[str]]) -> list[int]:
    """The offsets at which another item begins, by its heading or its title, and the end of the document."""
    text, form = document.text, document.form
    offsets = [heading.start for heading in document.headings if heading.subject != item.number]
    # In an exhibit or an appendix, "Legal Proceedings" is a sub-heading. Where items have no numbers, it is an item.
    unnumbered = document.kind == MAIN and not document.numbers_its_items(found[len(found) // 2].start())
    numbers = {MDNA.number, *(_TELLING_TITLES if unnumbered or item.is_brief else ())} - {item.number}
    patterns = [slot.item.title for slot in form.slots if slot.item.number in numbers] + [_OTHER_SECTIONS] * unnumbered
    # Such a title is a sub-heading after all if the item's own title heads the next page.
    headers = [line.start() for line in found if not re.search(r"[a-z]{3} [a-z]", line["rest"] or "", re.I)]
    offsets += [
        line.start()
        for line in (titles("|".join(patterns), text) if patterns else ())
        if not item.title_pattern.match(line["title"])
        and bisect_left(headers, line.start()) == bisect(headers, line.start() + _PAGE_LENGTH)
    ]
    return sorted([*offsets, len(text)])


def _after_risk_factors(item: Item, text: str, limit: int, limits: Sequence[int]) -> list[Span]:
    """The rest of an item that has a second range of pages, where the risk factors interrupt it."""
    if not (title := next(titles(RISK_FACTORS.title, text, span=(limit, limit + 200)), None)):
        return []
    end = ends.certain_end(item, text, title.end(), limits[bisect(limits, title.end())])
    start = ends.fade(RISK_FACTORS, text, title.end(), end)
    return [(start, ends.without_supplements(text, start, end))] if start < end else []


def _resumes(text: str, earlier: Titled, title: int) -> bool:
    """Whether only statements or supplements stand between an item and its next title, which is the same company's."""
    end = earlier.spans[-1][1]
    names, earlier_names = (
        set(_COMPANY_NAME.findall(text[max(0, at - 250) : at + 250].lower())) for at in (title, earlier.title)
    )
    is_closed = next(other_parts.closing_parts(text, (end, title)), None) is not None
    return not is_closed and not has_prose(text, end, title, _STATEMENTS_PROSE) and names <= earlier_names | {"the"}


def _opens_prose(text: str, title: re.Match[str]) -> bool:
    """Whether prose follows the title. An entry in an index has none, and its page number may be on the next line."""
    after = title.end()
    numbered = re.match(r"\s*\d{1,3}(?:\s*[-–]\s*\d+)?\s*\n", text[after : after + 20])
    return has_prose(text, after, after + (150 if numbered else _PAGE_LENGTH))
