"""What reading gives for one item: its text, or the reason why it has none."""

import re
from dataclasses import dataclass
from functools import cache

from finsig.filings.forms import Form, Slot
from finsig.filings.reading.by_heading import foreign_heading
from finsig.filings.reading.document import MAIN, Document
from finsig.filings.reading.loss import lost_prose
from finsig.filings.reading.reflow import reflow
from finsig.filings.reading.stubs import stub_status
from finsig.filings.vocabulary import Method, Status
from finsig.text.markup import PAGE_BREAK

LEFT_OUT = "the report leaves the item out"
_SAYS = "the item says"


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
    lost_prose: int | None = None
    """The number of characters of prose that stand between the section's ends and are not in `text`."""

    @property
    def is_stated_stub(self) -> bool:
        """Whether the filer says under the item's heading that it is omitted."""
        return self.status == "absent" and (self.reason or "").startswith(_SAYS)


@cache
def _running_header(title: str) -> re.Pattern[str]:
    """A line that repeats the item's number or title, with the topic of its page: "Item 7. MD&A – Liquidity"."""
    number, topic = r"items?[ ]\d{1,2}[a-c]?[ .:|–—-]+", r"[ ]*[|–—-][ ]*(?-i:[A-Z])[^\n.]{0,70}"
    return re.compile(rf"\n[ \t]*+(?:{number}(?:{title})(?:{topic}|[.]?)|(?:{title}){topic})[ ]*(?=\n)", re.I | re.X)


def read_section(slot: Slot, form: Form, section: str, method: Method, location: str = MAIN) -> Finding:
    """Read the lines between a section's ends."""
    item = slot.item
    section = _running_header(item.title).sub(f"\n{PAGE_BREAK}", section)
    text = reflow(section)
    wording = text or _opening(section, item.is_brief)
    if status := stub_status(item, wording):
        quote = f'"{" ".join(wording[:200].split())}{"…" if len(wording) > 200 else ""}"'
        return Finding(status, f"{_SAYS if status == 'absent' else 'the item points to another place'}: {quote}")
    if not text and slot.may_be_left_out and method != "title" and not wording:
        return Finding("absent", LEFT_OUT)
    if not text:
        return Finding("not_found", f"there is no prose under the heading of the {item.name}")
    heading = foreign_heading(slot, Document(location, form, lambda: text))
    doubt = heading and f'it holds the heading "{heading}"'
    return Finding("found", None, text, method, location, doubt, sum(map(len, lost_prose(section, text))))


def _opening(section: str, is_brief: bool) -> str:
    """What a section without prose says. A brief item's first line is enough, and page furniture may follow it."""
    lines = [line for line in section.replace(PAGE_BREAK, "").split("\n") if any(map(str.isalnum, line))]
    return " ".join(" ".join(lines[: 1 if is_brief else None]).split()).lstrip(".:- ")
