"""A transcript in which each turn opens with `Name:`, as most data sets have it."""

import re
from collections import Counter
from collections.abc import Sequence

from finsig.calls.reading import facts
from finsig.calls.reading.transcript import QA_HEADING, Roster, Transcript, Turn, is_name
from finsig.text import shapes

_TITLE = r"(?:[^:.?]|(?<=[A-Z])\.|(?<=Sr|Jr)\.|(?<=Inc)\.){2,100}?"
_OPENING = re.compile(rf"(?:[QA] ?[-–] ?)?(\(?[^:(]{{1,60}}?)(?:(?: [-–—]+ | ?\(|, (?=[A-Z]))({_TITLE})\)?)? ?: ?(.*)")
_RUN_ON = re.compile(r"(?<=[.?!\]])(?<! [A-Z]\.) (?=(?:Operator|[A-Z][\w'’.-]+(?: [A-Z][\w'’.-]*){1,3}) ?: )")
_TITLE_LINES = 2
_RECURRING = 3


def read(lines: Sequence[str]) -> Transcript | None:
    if len(lines) == 1:  # The transcript lost its line breaks in a table's cell.
        lines = _RUN_ON.split(lines[0])
    start = next((index for index, line in enumerate(lines[: _TITLE_LINES + 1]) if _opens_turn(line, set())), None)
    if start is None or any(len(line) > 150 for line in lines[:start]):
        return None
    return Transcript("dialogue", facts.from_head(lines[:start]), turns(lines[start:], Roster()))


def turns(lines: Sequence[str], roster: Roster) -> list[Turn]:
    labels = Counter(match[1] for match in map(_OPENING.fullmatch, lines) if match)
    first_names = {
        label for label, count in labels.items() if count >= _RECURRING and label.isalpha() and label.istitle()
    }
    parsed_turns, in_qa = [Turn(None)], False
    for line in lines:
        if QA_HEADING.fullmatch(line):
            in_qa = True
        elif opening := _opens_turn(line, first_names):
            name, title, words = opening.groups()
            parsed_turns.append(Turn(name, title, roster.role(name), in_qa, [words] if words else []))
        else:
            parsed_turns[-1].paragraphs.append(line)
    return parsed_turns


def _opens_turn(line: str, first_names: set[str]) -> re.Match[str] | None:
    match = _OPENING.fullmatch(line)
    if not match or not (is_name(match[1]) or match[1] in first_names):
        return None
    # After a comma, words that are no job title are speech: "Dana Roe, I have two questions:".
    has_comma = line[match.end(1) : match.end(1) + 1] == ","
    return match if not has_comma or shapes.is_title_case(match[2]) else None
