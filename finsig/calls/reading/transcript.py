"""What every layout is read into: who said what, and what the file says about the call."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from finsig.calls.reading.facts import Facts
from finsig.calls.vocabulary import CallLayout, Role
from finsig.text.lexicon import word_set
from finsig.text.markup import printable

QA_HEADING = re.compile(r"(?:questions?[- ]*(?:and|&)[- ]*answers?|q ?& ?a)(?: se[sc]\w+)?:?", re.I)
_OPERATOR = re.compile(r"(?:conference )?(?:operator|moderator|coordinator)", re.I)
_NAME_WORD = re.compile(r"""[("“]?(?:d['’]|al-)?[^\W\d_][\w'’.-]*[)"”]?,?""")
_PARTICLES = word_set("de del della den der di da do dos du la le van von bin ter ten el al st.")
_AFTER_NAME = word_set("jr sr ii iii iv phd md cfa cpa esq dr mr ms mrs ph")
_NO_NAME = word_set(
    """thank thanks okay ok yes yeah hi hello and the of quarter slide turning question questions first second third
    fourth next now note revenue revenues results outlook guidance year fiscal margin income total net operating call
    remarks summary earnings session difficulty capital allocation america americas europe asia pacific segment business
    update highlights financial balance flow overview review strategy international global markets services products"""
)
_NO_FIRST_NAME = word_set("good great sure no page number cash sales gap")
_UNKNOWN = re.compile(
    r"[\[(<]?(?:un(?:identified|known|verified|named)[a-z ]{0,30}|(?:(?:fe)?male )?speaker|participant|\?{1,5})"
    r"(?:[ _]#?\d+)?[\])>]?",
    re.I,
)
_BY_OFFICE = re.compile(r"(?:analysts?|executives?)(?: #?\d+)?|C[EFO]O", re.I)


@dataclass
class Turn:
    speaker: str | None
    title: str | None = None
    role: Role | None = None
    """The speaker's role, if the layout states it."""
    in_qa: bool = False
    """Whether the turn comes after the heading of the question-and-answer session."""
    paragraphs: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Transcript:
    layout: CallLayout
    facts: Facts
    turns: list[Turn]


def lines_of(text: str) -> list[str]:
    """Return the lines that are not blank, with single spaces between their words."""
    return [line for raw in text.split("\n") if (line := " ".join(printable(raw).split()))]


def is_operator(text: str | None) -> bool:
    return _OPERATOR.fullmatch((text or "").strip(" :")) is not None


def is_unknown(label: str) -> bool:
    """Whether a label stands where a name would, for a speaker whom the transcriber did not know."""
    return _UNKNOWN.fullmatch(label) is not None


def is_name(text: str) -> bool:
    """Whether the text can be a speaker's name.

    A name is two to six capitalised words, such words run together by a transcriber's slip, or a label such as
    "Unidentified Analyst".
    """
    if is_unknown(text) or _BY_OFFICE.fullmatch(text):
        return True
    words = text.split()
    if not 1 <= len(words) <= 6 or not all(map(_NAME_WORD.fullmatch, words)):
        return False
    if len(words) == 1:
        return is_operator(text) or re.fullmatch(r"(?:[A-Z][a-z]+){2,3}", text) is not None
    if text.endswith(",") or (text.endswith(".") and _letters(words[-1]) not in _AFTER_NAME):
        return False
    return words[0].lower() not in _NO_FIRST_NAME and all(
        (word != word.lower() or word in _PARTICLES) and word.lower().strip(",.") not in _NO_NAME for word in words
    )


def name_key(name: str) -> str:
    """Reduce a name to its first initial and surname, so that "Timothy D. Cook" and "Tim Cook" are equal."""
    spaced = name if " " in name else re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    words = [word for word in map(_letters, spaced.split()) if word and word not in _AFTER_NAME]
    return f"{words[0][0]} {words[-1]}" if words else ""


def _letters(word: str) -> str:
    return "".join(filter(str.isalpha, word.lower()))


class Roster:
    """A call's list of participants. Names match loosely, because turns seldom spell them as the list does."""

    def __init__(self, entries: Iterable[tuple[str, Role]] = ()) -> None:
        self._roles: dict[str, set[Role]] = {}
        for name, role in entries:
            for key in self._keys(name) if _letters(name) else ():
                self._roles.setdefault(key, set()).add(role)

    def role(self, name: str) -> Role | None:
        roles = next((self._roles[key] for key in self._keys(name) if key in self._roles), set())
        return next(iter(roles)) if len(roles) == 1 else None

    def lists(self, name: str) -> bool:
        return _letters(name) in self._roles

    @staticmethod
    def _keys(name: str) -> tuple[str, ...]:
        return _letters(name), name_key(name), f"? {name_key(name)[2:]}"
