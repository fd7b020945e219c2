"""What the differences between a sentence and its counterpart say: a negation, a reversal, a softer promise."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz.distance import Indel

from finsig.filings.compare import dates
from finsig.text.lexicon import DOWN, FILLER, FUNCTION_WORDS, NEGATIONS, PERIOD_WORDS, UP, word_set
from finsig.text.periods import MONTHS
from finsig.text.words import SCALES, is_number

_NEGATIONS = (NEGATIONS - {"longer"}) | word_set("don doesn didn isn aren wasn weren hasn haven fail failed fails")
_NO_DENIAL = re.compile(r"\bno \d|\b(?:than|or) not\b|\bnot (?:only|limited)\b|\bwithout limitation\b")
"""Phrases such as "Opinion No. 25" and "more likely than not" deny nothing."""
_RISING = UP | word_set(
    "more greater raise raised expand income earnings profitable upgraded accelerate tailwind high better rises grows"
)
_FALLING = DOWN | word_set(
    """less fewer lowered cut shrink shrank contract contraction unprofitable downgraded slow headwind low worse falls
    deteriorate worsen weaken weakened reduces reducing"""
)
_FIRM = word_set("will expect expects believe believes intend intends anticipate confident plan plans remote unlikely")
_SOFT = word_set("may might could hope hopes uncertain unsure doubt possible probable likely")
_LONGEST_SMALL_EDIT = 3
"""An edit can show a negation or a reversal only if it is at most this many words, between words that stayed."""
_UNINFORMATIVE = FUNCTION_WORDS | FILLER | PERIOD_WORDS | SCALES.keys() | MONTHS.keys()


@dataclass(frozen=True)
class Edit:
    before: Sequence[str]
    now: Sequence[str]

    @cached_property
    def _blocks(self) -> list[tuple[list[str], list[str]]]:
        """The words dropped and the words added at each edit. Numbers are left out, since `amounts` compares them."""
        old, new = (
            [word for word in side if not is_number(word) and word not in SCALES] for side in (self.before, self.now)
        )
        blocks, old_end, new_end = [], 0, 0
        for match in Indel.opcodes(old, new).as_matching_blocks():
            if match.a > old_end or match.b > new_end:
                blocks.append((old[old_end : match.a], new[new_end : match.b]))
            old_end, new_end = match.a + match.size, match.b + match.size
        return blocks

    @cached_property
    def dropped(self) -> set[str]:
        return {word for old, _ in self._blocks for word in old} - set(self.now)

    @cached_property
    def added(self) -> set[str]:
        return {word for _, new in self._blocks for word in new} - set(self.before)

    @cached_property
    def focus(self) -> float:
        """A score that is near 1 if little else has changed, so that both sentences are surely about the same thing."""
        others = len((self.added | self.dropped) - _UNINFORMATIVE - _RISING - _FALLING - _NEGATIONS - _FIRM - _SOFT)
        return 0.8 ** max(0, others - 1) * 0.95 ** max(0, len(self._blocks) - 1)

    @cached_property
    def keeps_dates(self) -> bool:
        return [date.value for date in dates.mentions(self.before)] == [date.value for date in dates.mentions(self.now)]

    @cached_property
    def keeps_numbers(self) -> bool:
        return list(filter(is_number, self.before)) == list(filter(is_number, self.now))

    @cached_property
    def changed_numbers(self) -> int:
        return (Counter(filter(is_number, self.now)) - Counter(filter(is_number, self.before))).total()

    def _small_edits(self) -> Iterator[tuple[set[str], set[str]]]:
        return ((set(old), set(new)) for old, new in self._blocks if max(len(old), len(new)) <= _LONGEST_SMALL_EDIT)

    def negation(self) -> tuple[str, bool] | None:
        """Return whether a negation was `added` or `dropped`, and whether the negated words themselves stayed."""
        balance = _count_negations(self.now) - _count_negations(self.before)
        for old, new in self._small_edits():
            for verdict, negated, affirmed, sign in (("added", new, old, 1), ("dropped", old, new, -1)):
                plain = (word for word in affirmed - _RISING if len(word) > 3)
                if any(prefix + word in negated for word in plain for prefix in ("un", "in", "im", "dis", "non")):
                    return verdict, True
                if sign * balance > 0 and negated & _NEGATIONS:
                    return verdict, {word[:4] for word in affirmed - _UNINFORMATIVE} <= {word[:4] for word in negated}
        return None

    def reverses(self) -> bool:
        """Whether a word for one direction replaced a word for the other."""
        edits = self._small_edits()
        return any((old & _RISING and new & _FALLING) or (old & _FALLING and new & _RISING) for old, new in edits)

    def softens(self) -> bool:
        return any(old & _FIRM and new & _SOFT for old, new in self._small_edits())


def _count_negations(words: Sequence[str]) -> int:
    return sum(word in _NEGATIONS for word in _NO_DENIAL.sub("", " ".join(words)).split())
