"""The Motley Fool: `Name -- Title` above each turn, or on recent pages `Name: words` below an editor's summary."""

import re
from collections.abc import Sequence

from finsig.calls.reading import dialogue, facts, seeking_alpha
from finsig.calls.reading.transcript import QA_HEADING, Roster, Transcript, Turn, is_name, is_operator, is_unknown
from finsig.text import shapes

_DASHES = re.compile(r" ?(?:--|—) ?")
_IS_TITLE = re.compile(r"(?:Analyst|Officer|President|Relations)$")
_FULL_TRANSCRIPT = re.compile(r"full (?:conference )?call transcript:?", re.I)
_PREPARED = re.compile(r"prepared remarks:?", re.I)
_PARTICIPANTS = re.compile(r"call participants:?", re.I)
_SUMMARY = re.compile(r"(?:takeaways|risks|summary|industry glossary):?", re.I)
_PAGE_END = re.compile(
    r"Duration: \d+ min|Call participants:?$|This article is a transcript|More \S+ analysis$|All earnings call transc"
    r"|Read Next$|Stocks Mentioned$",
    re.I,
)
_ADVERT = re.compile(
    r"Image source:|Advertisement$|(?:Should you (?:invest|buy)|\d+ stocks we like better|See the \d+ stocks)"
    r"|.*(?:Motley Fool|Stock Advisor|best stocks for investors to buy|has a stock tip|if you invested \$1,000)",
    re.I,
)


def read(lines: Sequence[str]) -> Transcript | None:
    transcript_heading = next((index for index, line in enumerate(lines) if _FULL_TRANSCRIPT.fullmatch(line)), None)
    if transcript_heading is not None:
        turns = dialogue.turns(_spoken(lines[transcript_heading + 1 :]), _executives(lines[:transcript_heading]))
        return Transcript("motley_fool", _facts(lines[:transcript_heading]), turns)
    speaker_lines = [index for index, line in enumerate(lines) if _DASHES.search(line) and _speaker(line)]
    if not speaker_lines or any(map(seeking_alpha.list_of, lines[: speaker_lines[0]])):
        return None
    remarks_heading = next((index for index, line in enumerate(lines) if _PREPARED.fullmatch(line)), 0)
    start = next((index for index in range(remarks_heading, len(lines)) if _speaker(lines[index])), speaker_lines[0])
    # Without the page's headings, a few names with dashes may as well be another layout's list of participants.
    if not remarks_heading and any(len(line) > 250 for line in lines[:start]):
        return None
    return Transcript("motley_fool", _facts(lines[:start]), _turns(_spoken(lines[start:])))


def _facts(head: Sequence[str]) -> facts.Facts:
    """Read only the lines above the editor's summary, which names other quarters and dates."""
    ends = (index for index, line in enumerate(head) if _PARTICIPANTS.fullmatch(line) or _SUMMARY.fullmatch(line))
    return facts.from_head(line for line in head[: next(ends, None)] if len(line) < 200)


def _executives(head: Sequence[str]) -> Roster:
    """Recent pages list each participant as `Title — Name`."""
    pairs = (line.rpartition(" — ") for line in head if len(line) < 200)
    return Roster(
        (name, "management") for title, _, name in pairs if title and is_name(name) and "Analyst" not in title
    )


def _spoken(lines: Sequence[str]) -> list[str]:
    end = next((index for index, line in enumerate(lines) if _PAGE_END.match(line)), None)
    return [line for line in lines[:end] if not _ADVERT.match(line)]


def _turns(lines: Sequence[str]) -> list[Turn]:
    turns: list[Turn] = []
    in_qa = False
    for line in lines:
        if QA_HEADING.fullmatch(line):
            in_qa = True
        elif turn := _speaker(line):
            turn.in_qa = in_qa
            turns.append(turn)
        else:
            turns[-1].paragraphs.append(line)
    return turns


def _speaker(line: str) -> Turn | None:
    if is_operator(line) or is_unknown(line.strip(" :-")):
        return Turn(line.strip(" :-"))
    if len(line) > 220 or len(parts := _DASHES.split(line)) < 2:
        return None
    title = " -- ".join(filter(None, parts[1:]))
    if not is_name(parts[0]) and not (parts[0].istitle() and len(parts[0]) < 40 and _IS_TITLE.search(title)):
        return None
    if len(parts) > 4 or line.endswith("?") or (shapes.ends_sentence(title) and not shapes.is_title_case(title)):
        return None
    return Turn(parts[0], title or None)
