"""Seeking Alpha: a title, lists of participants, and then one paragraph per line under each speaker's bare name."""

import re
from collections.abc import Sequence

from finsig.calls.reading import facts
from finsig.calls.reading.transcript import QA_HEADING, Roster, Transcript, Turn, is_name, is_operator
from finsig.calls.vocabulary import Role
from finsig.text import shapes

_LISTS: dict[Role, re.Pattern[str]] = {
    "management": re.compile(r"(?:executives?|(?:company|corporate) ?(?:participants?|representatives?)):?", re.I),
    "analyst": re.compile(r"(?:analysts?|(?:conference ?call|analysts?) ?participants?):?", re.I),
}
_HEAD_LINES = 8
_DASH = re.compile(r" [-–—]+ ?|[-–—]+ |[–—]")
_ASKS_OR_ANSWERS = re.compile(r"([QA]) ?[-–—:] ?")
_UNSPOKEN = re.compile(r"presentation|end ?of q ?& ?a|\d{1,2}", re.I)
_DRAFT = re.compile(r"Disclaimer: .{0,60}transcript version")
_PAGE_END = re.compile(r"V\. Bearish$|Copyright policy:|\d+ Authors? in the Last|Like this article$", re.I)


def read(lines: Sequence[str]) -> Transcript | None:
    first_list = next(
        (index for index, line in enumerate(lines[:_HEAD_LINES]) if list_of(line) or is_operator(line)), 0
    )
    head = lines[:first_list]
    if not any(re.search(r"\b(?:call|conference|results)\b", line, re.I) for line in head):
        return None
    edited = [line for line in lines[first_list:] if not _DRAFT.match(line)]
    start, entries = _participants(edited)
    if not entries and not facts.from_head(head).ticker:
        return None
    # "Call Start: 16:30 January 1, 0000" is no date.
    stated = facts.from_head(line for line in head if not re.match(r"(?:call )?(?:start|end)\b[ \w]{0,5}:", line, re.I))
    if any(map(_DRAFT.match, lines)):
        stated |= facts.Facts(note="it is the unedited draft")
    return Transcript("seeking_alpha", stated, _turns(edited[start:], Roster(entries)))


def list_of(line: str) -> Role | None:
    return next((role for role, heading in _LISTS.items() if heading.fullmatch(line)), None)


def _participants(lines: Sequence[str]) -> tuple[int, list[tuple[str, Role]]]:
    """Return the line at which the speech begins, the name above its first sentence, and the participants listed."""
    entries: list[tuple[str, Role]] = []
    role: Role = "management"
    for index in range(len(lines)):
        if list_role := list_of(lines[index]):
            role = list_role
        elif (
            is_operator(lines[index]) or _is_speech(lines[index]) or any(map(_is_speech, lines[index + 1 : index + 2]))
        ):
            return index, entries
        else:
            entries.append((_DASH.split(lines[index], 1)[0].split(",")[0], role))
    return len(lines), entries


def _is_speech(line: str) -> bool:
    if is_name(_DASH.split(line, 1)[0].strip()) and len(line) < 250:
        return False
    return len(line) > 250 or (shapes.ends_sentence(line) and not shapes.is_title_case(line))


def _turns(lines: Sequence[str], roster: Roster) -> list[Turn]:
    turns, in_qa = [Turn(None)], False
    for line in lines:
        if _PAGE_END.match(line):
            break
        if QA_HEADING.fullmatch(line):
            in_qa = True
            turns.append(Turn(turns[-1].speaker, turns[-1].title, turns[-1].role, in_qa))
        elif turn := _speaker(line, roster):
            turn.in_qa = in_qa
            turns.append(turn)
        elif not _UNSPOKEN.fullmatch(line):
            turns[-1].paragraphs.append(line)
    return turns


def _speaker(line: str, roster: Roster) -> Turn | None:
    """Start a turn if the line has the form `Name`, `Name - Title` or `Q - Name`."""
    if len(line) > 200:
        return None
    marked = _ASKS_OR_ANSWERS.match(line)
    name, title = [*(part.strip(" :") for part in _DASH.split(line[marked.end() if marked else 0 :], 1)), None][:2]
    if not name:
        return None
    role = roster.role(name)
    # A name on the roster counts even if `is_name` rejects it. A name that ends with a full stop is speech.
    if not is_name(name) and (not roster.lists(name) or (title is None and shapes.ends_sentence(name))):
        return None
    if title and not shapes.is_title_case(title) and (role is None or shapes.ends_sentence(title)):
        return None
    if marked and role is None:
        role = "analyst" if marked[1] == "Q" else "management"
    return Turn(name, title or None, role)
