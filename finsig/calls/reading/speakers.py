"""From turns to paragraphs, each with its speaker's role and its part of the call."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from finsig.calls.reading.transcript import Turn, is_operator, is_unknown, name_key
from finsig.calls.vocabulary import Part, Role
from finsig.text.sentences import sentences

_UNNAMED = re.compile(
    r"un(?:identified|known|verified|named)|speaker|\?|^(?:analyst|executive|speaker|participant)s?\b", re.I
)
_OF_COMPANY = re.compile(r"compan|corporate|executive|investor relation|\bIR\b", re.I)
_ANALYST = re.compile(r"analyst|equity research|research division", re.I)
_BROKER = re.compile(r"securities|capital markets| -- ", re.I)
_OFFICER = re.compile(
    r"chief|\b[CSE][A-Z][OP]\b|\bVP\b|president|chair|founder|treasurer|controller|counsel|secretary|officer|head of"
    r"|director|manager|investor relation|\bIR\b|executive",
    re.I,
)
_INSIDER = re.compile(r"investor relation|\bIR\b|chief (?:exec|fin|oper)|\bC[EFO]O\b", re.I)
_INVITES = re.compile(r"question|your line|line of|line is", re.I)
_PARAGRAPH_LENGTH = 600


@dataclass(frozen=True, slots=True)
class Paragraph:
    speaker: str | None
    role: Role | None
    part: Part
    text: str


def paragraphs(all_turns: Sequence[Turn]) -> list[Paragraph]:
    turns = [turn for turn in all_turns if turn.paragraphs]
    presenting = {turn.speaker for turn in turns if not turn.in_qa} if any(turn.in_qa for turn in turns) else set()
    stated = _by_speaker(turns, [_stated_role(turn, turn.speaker in presenting) for turn in turns])
    first_question = _start_of_questions(turns, stated)
    stated[:first_question] = ["management" if role == "analyst" else role for role in stated[:first_question]]
    by_position = _roles_by_position(turns, stated, first_question)
    inferred = [role or by_position[index] for index, role in enumerate(stated)]
    roles = [role or usual for role, usual in zip(stated, _by_speaker(turns, inferred), strict=True)]
    unbroken = all(len(turn.paragraphs) == 1 for turn in turns)
    return [
        Paragraph(_known_name(turn), role, "prepared" if index < first_question else "qa", text)
        for index, (turn, role) in enumerate(zip(turns, roles, strict=True))
        for text in (_broken_up(turn.paragraphs[0]) if unbroken else turn.paragraphs)
    ]


def _known_name(turn: Turn) -> str | None:
    return None if is_unknown(turn.speaker or "") else turn.speaker


def _stated_role(turn: Turn, presents: bool) -> Role | None:
    name, title = turn.speaker or "", turn.title or ""
    if is_operator(name) or is_operator(title):
        return "operator"
    if _UNNAMED.search(name):
        return (
            "analyst" if "analyst" in f"{name} {title}".lower() else "management" if _OF_COMPANY.search(name) else None
        )
    if turn.role:
        return turn.role
    if _ANALYST.search(title) and not _INSIDER.search(title):
        return "analyst"
    if _BROKER.search(title) and turn.in_qa and not presents and not _INSIDER.search(title):
        return "analyst"
    return "management" if _OFFICER.search(title) or _INSIDER.fullmatch(name) else None


def _speaker_key(turn: Turn) -> str | None:
    return None if not turn.speaker or _UNNAMED.search(turn.speaker) else name_key(turn.speaker)


def _by_speaker(turns: Sequence[Turn], roles: Sequence[Role | None]) -> list[Role | None]:
    """A named speaker has one role throughout: the one that most of their turns suggest."""
    votes: dict[str | None, Counter[Role]] = {}
    for turn, role in zip(turns, roles, strict=True):
        if role and turn.speaker and _speaker_key(turn):
            votes.setdefault(turn.speaker, Counter())[role] += 1
    return [
        votes[turn.speaker].most_common(1)[0][0] if turn.speaker in votes else role
        for turn, role in zip(turns, roles, strict=True)
    ]


def _start_of_questions(turns: Sequence[Turn], roles: Sequence[Role | None]) -> int:
    """Return the index of the first turn of the Q&A: the turn under its heading, or that calls on the first analyst."""
    first_under_heading = next((index for index, turn in enumerate(turns) if turn.in_qa), len(turns))
    heard: set[str | None] = set()
    has_presented = False
    for index, (turn, following) in enumerate(pairwise(turns[: first_under_heading + 1])):
        heard.add(_speaker_key(turn))
        last_words = turn.paragraphs[-1][-400:]
        has_presented = has_presented or roles[index] != "operator"
        calls_on = _INVITES.search(last_words) if roles[index] == "operator" else "first question" in last_words
        is_new_speaker = (
            first_under_heading == len(turns) and roles[index + 1] is None and _speaker_key(following) not in heard
        )
        if (has_presented or "first question" in last_words) and (
            roles[index + 1] == "analyst" or (calls_on and is_new_speaker)
        ):
            return index if roles[index] == "operator" else index + 1
    return first_under_heading


def _roles_by_position(
    turns: Sequence[Turn], roles: Sequence[Role | None], first_question: int
) -> dict[int, Role | None]:
    """Infer roles for the turns that state none. Whoever presents is management, and so is whoever answers."""
    by_speaker = defaultdict(list)
    for index, turn in enumerate(turns):
        by_speaker[_speaker_key(turn) or index].append(index)
    exchanges = list(accumulate(role == "operator" for role in roles))
    inferred: dict[int, Role | None] = {}
    for key, indices in by_speaker.items():
        role: Role | None = None
        if indices[0] < first_question:
            role = "management" if turns[indices[0]].speaker else None
        elif indices[0] and _calls_on(
            turns[indices[0] - 1], roles[indices[0] - 1], key[2:] if isinstance(key, str) else None
        ):
            role = "analyst"
        elif isinstance(key, str):
            # An analyst speaks in one exchange only, and ends on a question or on thanks.
            speeches = (turns[index].paragraphs for index in indices)
            answers = any(sum(map(len, speech)) > 300 and "?" not in speech[-1] for speech in speeches)
            role = "management" if answers or exchanges[indices[0]] != exchanges[indices[-1]] else None
        inferred |= dict.fromkeys(indices, role)
    return inferred


def _calls_on(turn: Turn, role: Role | None, surname: str | None) -> bool:
    last_words = turn.paragraphs[-1][-400:]
    is_named = bool(surname and re.search(rf"\b{re.escape(surname)}\b", last_words, re.I))
    if role == "operator":
        return is_named or _INVITES.search(last_words) is not None
    return is_named and re.search(r"(?:first|next|last|final) question", last_words) is not None


def _broken_up(speech: str) -> Iterator[str]:
    """Cut a long speech into paragraphs. In a source without paragraph breaks, it would otherwise be one claim."""
    start = 0
    if len(speech) > 2 * _PARAGRAPH_LENGTH:
        for _, end in sentences(speech, 0, len(speech)):
            if end - start >= _PARAGRAPH_LENGTH and len(speech) - end > _PARAGRAPH_LENGTH / 3:
                yield speech[start:end]
                start = end + 1
    yield speech[start:]
