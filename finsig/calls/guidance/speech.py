"""What management says in a call, as one run of words in which amounts, metrics and periods are marked."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from finsig.calls.claims.detect import is_safe_harbour
from finsig.calls.guidance import metrics
from finsig.calls.guidance.constructions import Place, listed, without_changes_as_ranges
from finsig.calls.guidance.metrics import MetricName
from finsig.calls.speaking import mended, spoken_sentences
from finsig.lake.schema import Row
from finsig.text import periods
from finsig.text.periods import Period, PeriodMention
from finsig.text.ranges import Figure, figures

T = TypeVar("T")

_FIGURE = re.compile(r"[$€£] ?\d|\d(?:%| percent| [mb]illion| cents|\.\d)")
_GUIDES = re.compile(r"guid|outlook|forecast|expectations for|looking (?:ahead|forward) (?:to|at) (?:the|fiscal|\d)")
_LOOKS_AHEAD = re.compile(
    r"expect|anticipat|project|target|plan|estimat|will|['’]ll|should|assum|on track|we (?:\w+ )?see|range|budget"
    r"|going to|believe|model|full[- ]year|for the year|we(?: are|['’]re) (?:\w+ )?\w+ing|we now"
)
_LOOKS_BACK = re.compile(r"\b(?:was|were|had|grew|rose|fell|(?:in|de)creased|declined|delivered|generated|ended)\b")
_CARRIED = 2
"""A list of figures without a verb may stand so many paragraphs after the one that speaks of guidance."""
_WORD = re.compile(r"[^\W\d_]+(?:[&'][^\W\d_]+)*|[,;:()]|--")
_CONTEXT = 200
_WELCOME = re.compile(
    r"(?<=[Ww]elcome )[^.]{0,30}?\bto [^.]{0,60}?(?=(?i:first|second|third|fourth|q\d|fiscal|20\d\d|earnings))"
)
_PLAIN = str.maketrans("‘’−İ", "''-I")
"""The last of these is the one letter whose lower case is longer."""
_SLIP, _MENDS = re.compile(r"(?<=\d\.\d\d) cents|\bone(?= percent)"), {" cents": "      ", "one": "1.0"}
"""Speakers say "$6.10 cents" and "one percent". The mends are of the same length, so that no offset moves."""
_COORDINATED = re.compile(r"(?:,|,? and)(?: (?!we\b)[a-z-]+){0,3} ")
_NO_NAME = re.compile(r"i\b|gaap|non$|the$")
NAME, OWN_NAME = "<name>", "<own name>"
"""What stands among the words for a proper name, and for a word of the company's name."""
_SHAPES = {"percent": "%", "large": "$m", "small": "$", "count": "#"}
AMOUNTS = frozenset(_SHAPES.values())
_PIECE = re.compile(r"\S.{0,1499}(?= |$)|\S{1,1500}")
"""A sentence that is longer than any spoken one is read in pieces."""


@dataclass(eq=False)
class Sentence:
    paragraph: Row
    start: int
    end: int
    text: str
    plain: str
    """The text in lower case, with its numbers mended. Each character keeps its place."""
    is_context: bool
    """Whether it is only a part of a paragraph that is otherwise left out."""
    number: int
    first: int
    """The position of its first word in the speech."""
    starts: list[int] = field(default_factory=list)
    """Where each of its words begins in the text."""
    listed: dict[Figure, Place] = field(default_factory=dict)

    @property
    def last(self) -> int:
        return self.first + len(self.starts) - 1

    @property
    def is_in_qa(self) -> bool:
        return self.paragraph["part"] == "qa"

    @property
    def is_question(self) -> bool:
        return self.paragraph["role"] == "analyst"


class Said(NamedTuple, Generic[T]):
    """A figure, a metric's name or a period, with the positions of its first and last words in the speech."""

    what: T
    sentence: Sentence
    first: int
    last: int


class Speech:
    """It holds the paragraphs that speak of guidance, and those whose figures are not plainly results.

    Where a paragraph before one of them is left out, a part of it is kept as context.
    """

    def __init__(self, paragraphs: Sequence[Row], reported: Period, month: int | None) -> None:
        """`reported` is the quarter that the call reports on, and `month` is the month in which it is held."""
        self.reported, self.month = reported, month
        self.words: list[str] = []
        self.sentences: list[Sentence] = []
        self.figures: list[Said[Figure]] = []
        self.names: list[Said[MetricName]] = []
        self.periods: list[Said[PeriodMention]] = []
        self._own_names = _own_names(paragraphs)
        skipped, since_guiding = None, _CARRIED
        for paragraph in paragraphs:
            text, is_management = paragraph["text"].lower(), paragraph["role"] not in ("analyst", "operator")
            since_guiding = _CARRIED if not is_management else 0 if _GUIDES.search(text) else since_guiding + 1
            is_ahead = since_guiding <= _CARRIED or _LOOKS_AHEAD.search(text) or not _LOOKS_BACK.search(text)
            if is_management and (since_guiding == 0 or (is_ahead and _FIGURE.search(text))):
                if skipped:
                    self._add(skipped, *_telling_part(skipped), is_context=True)
                for start, end in spoken_sentences(paragraph["text"]):
                    for piece in _PIECE.finditer(paragraph["text"], start, end):
                        self._add(paragraph, *piece.span())
                skipped = None
            elif not (is_management and skipped and skipped["role"] == "analyst" and len(text) < _CONTEXT):
                skipped = paragraph

    def _add(self, paragraph: Row, start: int, end: int, is_context: bool = False) -> None:
        text = paragraph["text"][start:end]
        plain = _SLIP.sub(lambda slip: _MENDS[slip[0]], mended(text).translate(_PLAIN).lower())
        if is_safe_harbour(plain):
            return
        sentence = Sentence(paragraph, start, end, text, plain, is_context, len(self.sentences), len(self.words))
        spoken_periods = list(periods.mentions(plain))
        spoken_names = list(metrics.names(plain))
        readings = [one for one in figures(plain) if not _overlaps(one, spoken_periods)]
        readings = without_changes_as_ranges(plain, readings)
        sentence.listed = listed(plain, readings)
        spoken_figures = [one for one in readings if one in sentence.listed or not _overlaps(one, sentence.listed)]
        marks = [
            *((one.start, one.end, f"<{one.kind}>") for one in spoken_periods),
            *((one.start, one.end, f"<{one.kind}>") for one in spoken_names),
            *((one.start, one.end, mark_of(one)) for one in readings if one.form == "point"),
            *((*word.span(), self._word(word, text)) for word in _WORD.finditer(plain)),
        ]
        done = 0
        for mark_start, mark_end, word in sorted(marks, key=lambda mark: mark[0]):
            if mark_start >= done:
                sentence.starts.append(mark_start)
                self.words.append(word)
                done = mark_end
        self.sentences.append(sentence)
        self.periods += _placed(spoken_periods, sentence)
        self.names += _placed(spoken_names, sentence)
        if not is_context:
            self.figures += sorted(_placed(spoken_figures, sentence), key=lambda said: said.first)

    def _word(self, word: re.Match[str], text: str) -> str:
        is_capitalised = text[word.start()].isupper() and not _NO_NAME.match(word[0])
        if is_capitalised and word[0].removesuffix("'s") in self._own_names:
            return OWN_NAME
        return NAME if is_capitalised and word.start() else word[0]

    def before(self, said: Said, count: int) -> list[str]:
        """The words of the sentence that come before something, the nearest first."""
        return self.words[max(said.sentence.first, said.first - count) : said.first][::-1]

    def after(self, said: Said, count: int) -> list[str]:
        return self.words[said.last + 1 : min(said.sentence.last, said.last + count) + 1]

    def words_of(self, sentence: Sentence) -> list[str]:
        return self.words[sentence.first : sentence.last + 1]


def between(things: Sequence[Said[T]], first: int, last: int) -> Sequence[Said[T]]:
    """Those of the things, which are in order, that begin from one position up to another."""
    return things[bisect_left(things, first, key=_first) : bisect_right(things, last, key=_first)]


def within(things: Sequence[Said[T]], sentence: Sentence) -> Sequence[Said[T]]:
    return between(things, sentence.first, sentence.last)


def counterpart(figure: Said[Figure], things: Sequence[Said[T]]) -> Said[T] | None:
    """In "A and B of X and Y, respectively", the one of the things A and B that goes with a figure."""
    if (place := figure.sentence.listed.get(figure.what)) is None:
        return None
    sentence = figure.sentence
    before = [thing for thing in within(things, sentence) if thing.what.end <= place.start]  # type: ignore[attr-defined]
    for end in range(len(before), place.length - 1, -1):
        run = before[end - place.length : end]
        gaps = [sentence.plain[one.what.end : other.what.start] for one, other in pairwise(run)]  # type: ignore[attr-defined]
        if all(map(_COORDINATED.fullmatch, gaps)) and "and" in gaps[-1].split():
            return run[place.position]
    return None


def quoted(said: Said) -> str:
    return said.sentence.plain[said.what.start : said.what.end]


def mark_of(figure: Figure) -> str:
    return _SHAPES[metrics.shape(figure)] if figure.unit else "#"


def _first(said: Said) -> int:
    return said.first


def _own_names(paragraphs: Sequence[Row]) -> set[str]:
    """The proper names with which the listeners are welcomed. They are the company's, and so stand for all of it."""
    welcomes = (found[0] for one in paragraphs[:4] for found in _WELCOME.finditer(one["text"][:1000]))
    return {word.lower() for welcome in welcomes for word in re.findall(r"\b[A-Z][\w&]*", welcome)}


def _telling_part(paragraph: Row) -> tuple[int, int]:
    """A question comes to its point at its end. Any other paragraph names its topic at its start."""
    length = len(paragraph["text"])
    return (max(0, length - _CONTEXT), length) if paragraph["role"] == "analyst" else (0, min(length, _CONTEXT // 2))


def _overlaps(figure: Figure, others: Iterable[PeriodMention | Figure]) -> bool:
    return any(other.start < figure.end and figure.start < other.end for other in others)


def _placed(things: Iterable[Figure | MetricName | PeriodMention], sentence: Sentence) -> list[Said]:
    def position(offset: int) -> int:
        return sentence.first + max(0, bisect_right(sentence.starts, offset) - 1)

    return [Said(thing, sentence, position(thing.start), position(thing.end - 1)) for thing in things]
