"""How much a signal should matter to an analyst."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from finsig.compare import dates
from finsig.compare.amounts import replaced_amounts
from finsig.compare.dates import Periods
from finsig.text.lexicon import DOWN, FUNCTION_WORDS, NEGATIONS, UP
from finsig.text.words import is_number, tokens
from finsig.vocabulary import Kind

_BASE: dict[Kind, float] = {"figures": 0.1, "reworded": 0.15, "new": 0.3, "removed": 0.2}
_TOPICS = {
    r"going concern|substantial doubt": 0.95,
    r"material weakness|\brestate(?:ment|d)\b(?! credit| revolv| cert| loan)": 0.85,
    r"chapter 11|bankruptcy|insolven|delist": 0.75,
    r"in default|event of default|waiver|forbear|breach|violat|noncompliance": 0.7,
    r"subpoena|investigation|indict|fraud|cyberattack|ransomware|product recall": 0.7,
    r"downgrade|suspend|layoff|workforce reduction|resign|largest customer": 0.6,
    r"impairment|write down|write off|wrote (?:down|off)": 0.55,
    r"covenant|restructuring|lawsuit|litigation|divest|discontinu|terminat": 0.4,
}
_BOILERPLATE = re.compile(
    r"""\b(?: asu | fasb | sfas | eitf | accounting\ standards? | forward\ looking | following\ tables?
      | tables?\ (?:below|above) | (?:see|refer\ to)\ (?:note|item|part) | read\ in\ conjunction )\b""",
    re.X,
)
_HYPOTHETICAL = re.compile(r"\b(?:if|may|could|would|might|whether|such as|risks?|no assurance)\b")


@dataclass(frozen=True)
class Year:
    """All that one report's section says, as tokens with a space between them."""

    text: str
    vocabulary: frozenset[str]

    @classmethod
    def of(cls, segments: Sequence[str]) -> "Year":
        words = tokens(" ".join(segments))
        return cls(" ".join(words), frozenset(words))


class Ranker:
    def __init__(self, now: Year, before: Year, periods: Periods) -> None:
        self._now, self._before, self._periods = now, before, periods
        self._in_one_year_only = {
            topic for topic in _TOPICS if bool(re.search(topic, now.text)) != bool(re.search(topic, before.text))
        }

    def importance(self, change: Kind, text: str | None, prior_text: str | None) -> float:
        """From 0 to 1. Each piece of evidence closes part of the gap to 1, and routine shrinks the result."""
        words = tokens(text or prior_text or "")
        counterpart = tokens(prior_text or "") if change in ("figures", "reworded") else []
        other_year = self._now if change == "removed" else self._before
        evidence = [
            _BASE[change],
            *self._topics(words, counterpart),
            0.3 * _novelty(words, other_year),
            *(_edits(counterpart, words) if counterpart else ()),
        ]
        return round((1 - math.prod(1 - weight for weight in evidence)) * self._freshness(change, words), 4)

    def _topics(self, words: Sequence[str], counterpart: Sequence[str]) -> Iterator[float]:
        sentence, earlier = " ".join(words), " ".join(counterpart)
        certainty = 0.6 if _HYPOTHETICAL.search(sentence) else 1
        for topic, weight in _TOPICS.items():
            here, there = re.search(topic, sentence), re.search(topic, earlier)
            if here and not there:
                yield weight * certainty * (1 if topic in self._in_one_year_only else 0.5)
            elif here:
                yield 0.2 * weight

    def _freshness(self, change: Kind, words: Sequence[str]) -> float:
        """Boilerplate is no news, nor is an earlier year's account, whether it stays on or drops out."""
        if _BOILERPLATE.search(" ".join(words)):
            return 0.3
        years = [mention.year for mention in dates.mentions(words)]
        if change == "removed":
            return 0.45 if years or any(map(is_number, words)) else 0.8
        end = self._periods.end
        fiscal_year = end and end.year - (end.month <= 2)
        return 0.4 if years and fiscal_year and max(years) < fiscal_year else 1


def _novelty(words: Sequence[str], other_year: Year) -> float:
    unseen = {word for word in words if len(word) > 3 and not is_number(word)} - other_year.vocabulary
    return min(len(unseen), 6) / 6 * min(1, len(words) / 15)


def _edits(before: Sequence[str], now: Sequence[str]) -> Iterator[float]:
    """The evidence in how a sentence differs from its counterpart."""
    old, new = ([word for word in side if not is_number(word)] for side in (before, now))
    edits = Indel.editops(old, new)
    dropped = {old[edit.src_pos] for edit in edits if edit.tag == "delete"}
    added = {new[edit.dest_pos] for edit in edits if edit.tag == "insert"}
    # The less else has changed, the surer it is that both sentences are about the same thing.
    focus = (1 - len(edits) / max(1, len(old) + len(new))) ** 3
    if sum(word in NEGATIONS for word in old) != sum(word in NEGATIONS for word in new):
        yield 0.85 * focus
    if (added & UP and dropped & DOWN) or (added & DOWN and dropped & UP):
        yield (0.55 if added & DOWN else 0.4) * focus
    yield 0.03 * min(len((added | dropped) - FUNCTION_WORDS), 5)

    earlier = {old.value for old, _ in replaced_amounts(before, now)}
    swings = [
        abs(math.log10(abs(new.value / old.value))) * (0.3 if new.is_movement or not new.scaled else 1)
        for old, new in replaced_amounts(before, now)
        if old.value and new.value and new.value not in earlier
    ]
    yield 0.9 * min(max(swings, default=0) / 1.5, 1) * focus
