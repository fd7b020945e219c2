"""A transcript in which each turn opens with `Name:`, as most data sets have it."""

import re
from collections.abc import Sequence

from finsig.calls.facts import Facts
from finsig.calls.transcript import QA_HEADING, Roster, Transcript, Turn, is_name

_OPENING = re.compile(r"(?:[QA] ?[-–] ?)?([^:]{3,60}?) ?: ?(.*)")


def read(lines: Sequence[str]) -> Transcript | None:
    return Transcript("dialogue", Facts(), turns(lines, Roster())) if lines and _opening(lines[0]) else None


def turns(lines: Sequence[str], roster: Roster) -> list[Turn]:
    found, in_qa = [Turn(None)], False
    for line in lines:
        if QA_HEADING.fullmatch(line):
            in_qa = True
        elif opening := _opening(line):
            name, words = opening.groups()
            found.append(Turn(name, role=roster.role(name), in_qa=in_qa, paragraphs=[words] if words else []))
        else:
            found[-1].paragraphs.append(line)
    return found


def _opening(line: str) -> re.Match[str] | None:
    match = _OPENING.fullmatch(line)
    return match if match and is_name(match[1]) else None
