"""StreetEvents: text with ruled lines, that text inside XML, and the text of StreetEvents' PDFs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from xml.etree import ElementTree

from finsig.calls.reading import facts
from finsig.calls.reading.facts import Facts
from finsig.calls.reading.transcript import QA_HEADING, Roster, Transcript, Turn, is_operator, is_unknown, lines_of
from finsig.calls.vocabulary import Role
from finsig.errors import Unreadable
from finsig.text import shapes
from finsig.text.periods import Period, find_period

_BRIEF = "it is a StreetEvents brief: an editor's summary, not a transcript"
_RULE = re.compile(r"={20,}|-{20,}")
_LISTS: dict[Role, re.Pattern[str]] = {
    "management": re.compile(r"corporate participants", re.I),
    "analyst": re.compile(r"conference call partici\w+", re.I),
}
_SPEECH = re.compile(r"presentation|transcript", re.I)
_LEGAL = re.compile(r"definitions|disclaimer", re.I)
_NUMBERED = re.compile(r"(.*?) ?\[\d+\]")
_RULED_TURN = re.compile(r"-{20}\n[^\n]{1,300}\[\d+\] *\n-{20}")
_TITLE = re.compile(
    r"(?:(\S+) - )?(?:Q[1-4]|Full Year|Half Year|Interim)(?: & Full Year)? \d{4} "
    r"(.+?)(?: (?:Earnings|Results|Sales)\b.*)?"
)
_PAGE_FURNITURE = re.compile(
    r"\d{1,3}$|(?:REFINITIV|THOMSON REUTERS|LSEG) STREETEVENTS \||© ?\d{4},? (?:Refinitiv|Thomson|LSEG)"
    r"|.{0,120}(?:consent of|trademarks? of|by framing or similar means).{0,20}(?:Refinitiv|Thomson|LSEG)"
    r"|[A-Z]+ \d\d, \d{4} / \d\d?:\d\d[AP]M"
)
_WIDEST_WRAP = 220


def read_xml(document: str) -> Transcript | None:
    if not re.search(r"<Event[\s>]", document[:2000]):
        return None
    try:
        event = ElementTree.fromstring(document.lstrip())
    except ElementTree.ParseError as error:
        raise Unreadable(f"the XML is damaged or cut off: {error}") from None
    if any(story.get("storyType", "").lower() == "brief" for story in event.iter("EventStory")):
        raise Unreadable(_BRIEF)
    stated = Facts(
        facts.as_ticker(event.findtext(".//companyTicker", "")),
        event.findtext(".//companyName"),
        _period(event.findtext(".//eventTitle", "")),
        facts.find_date(event.findtext(".//startDate", "")),
    )
    body = _parse(event.findtext(".//Body", ""))
    return replace(body, facts=stated | body.facts)


def read(text: str) -> Transcript | None:
    head = lines_of(text[:3000])
    if not re.search(r"street ?events", " ".join(head[:4]), re.I) and not _RULED_TURN.search(text):
        return None
    if re.search(r"\bbrief\b", " ".join(head[:3]).replace("B R I E F", "brief"), re.I):
        raise Unreadable(_BRIEF)
    return _parse(text)


def _period(title: str) -> Period | None:
    """Companies that report by the half year have no quarter in their titles."""
    return find_period(re.sub(r"^(?:Half Year|Interim)", "Q2", re.sub(r"^Full Year", "Q4", title)))


def _parse(text: str) -> Transcript:
    raw = text.split("\n")
    lines = [" ".join(lines_of(line)) for line in raw]
    start = next(
        (index for index, line in enumerate(lines) if _SPEECH.fullmatch(line) or QA_HEADING.fullmatch(line)), None
    )
    head = list(filter(None, lines[:start]))
    if start is None:
        return Transcript("streetevents", _facts(head), [])
    end = next((index for index in range(start, len(lines)) if _LEGAL.fullmatch(lines[index])), len(lines))
    ruled = any(map(_RULE.fullmatch, lines))
    spoken = [
        (line, raw_line[:1].isspace())
        for line, raw_line in zip(lines[start:end], raw[start:end], strict=True)
        if ruled or not _PAGE_FURNITURE.match(line)
    ]
    return Transcript("streetevents", _facts(head), _turns(spoken, list(_participants(head)), ruled))


def _facts(head: Sequence[str]) -> Facts:
    title = next(filter(None, map(_TITLE.fullmatch, head[:8])), None)
    titled = (
        Facts(title[1] and facts.as_ticker(title[1].partition(".")[0]), title[2], _period(title[0]))
        if title
        else Facts()
    )
    # The XML's dateline opens with the day on which it was published.
    days = (facts.find_date(line.rpartition(" presentation ")[2]) for line in head[:8] if "GMT" in line)
    return titled | Facts(held_on=next(days, None))


def _participants(head: Sequence[str]) -> Iterator[tuple[str, Role]]:
    role = None
    for line in head:
        role = next((list_role for list_role, heading in _LISTS.items() if heading.fullmatch(line)), role)
        if role and (line.startswith("*") or " - " in line):
            yield line, role


def _turns(lines: Sequence[tuple[str, bool]], participants: Sequence[tuple[str, Role]], ruled: bool) -> list[Turn]:
    roster = Roster((line.strip("* "), role) for line, role in participants if line.startswith("*"))
    width = max((len(line) for line, _ in lines), default=0)
    turns, in_qa, previous = [Turn(None)], False, ""
    for line, indented in lines:
        if QA_HEADING.fullmatch(line):
            in_qa = True
        elif turn := _ruled_speaker(line, previous, roster) if ruled else _printed_speaker(line, participants):
            turn.in_qa = in_qa
            turns.append(turn)
        elif line and not _RULE.fullmatch(line) and not _SPEECH.fullmatch(line):
            paragraphs = turns[-1].paragraphs
            if paragraphs and _is_wrapped(previous, line, indented, width):
                paragraphs[-1] += f" {line}"
            else:
                paragraphs.append(line)
        previous = line
    return turns


def _is_wrapped(previous: str, line: str, indented: bool, width: int) -> bool:
    """Whether the line before broke only because it was full."""
    if width > _WIDEST_WRAP or not previous:
        return False
    return not shapes.ends_sentence(previous) or (not indented and len(previous) + len(line.split()[0]) > 0.85 * width)


def _ruled_speaker(line: str, previous: str, roster: Roster) -> Turn | None:
    """Start a turn if the line has the form `Name, Firm - Title [7]` and stands under a ruled line."""
    numbered = _RULE.fullmatch(previous) and _NUMBERED.fullmatch(line)
    if not numbered:
        return None
    name, _, title = numbered[1].partition(",")
    return Turn(name.strip() or None, title.strip(" -") or None, roster.role(name))


def _printed_speaker(line: str, participants: Sequence[tuple[str, Role]]) -> Turn | None:
    """Start a turn if the line has the form `Name - Firm - Title`.

    The lists of participants have no dash between the name and the firm.
    """
    if is_operator(line) or is_unknown(line):
        return Turn(line)
    name, dash, title = line.partition(" - ")
    roles = (role for entry, role in participants if dash and entry.startswith(f"{name} {title[:10]}"))
    return next((Turn(name, title, role) for role in roles), None)
