"""The pairs of sentences from two years that may be one sentence carried on, and what speaks for and against each."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence, Set
from functools import cache

import numpy as np
from rapidfuzz.distance import LCSseq
from scipy import sparse

from finsig.filings.compare.outline import MOVES, Outline, are_of_other_spans, years_apart

_CANDIDATES, _CHUNK, _LEAST_COSINE = 5, 500, 0.2
_OTHER_WEIGHT = 2.0
"""The weight of a number or of a heading's word, beside a subject word's rarity."""


class Likeness:
    def __init__(self, now: Outline, before: Outline, is_interim: bool) -> None:
        self._now, self._before, self._is_interim = now, before, is_interim
        counts = Counter(word for year in (now, before) for words in year.subjects for word in words)
        total = len(now.readings) + len(before.readings)
        self._weights = {word: math.log((total + 20) / (count + 1)) for word, count in counts.items()}
        self._totals: dict[int, float] = {}
        self._subjects_cosine = cache(lambda target, prior: self._cosine(now.subjects[target], before.subjects[prior]))

    def candidates(self, targets: Sequence[int], unmatched: Sequence[int]) -> list[tuple[int, int]]:
        """Pair each target with its nearest sentences of last year, and each of last year's `unmatched` likewise."""
        now = [_keys(self._now, index) for index in targets]
        before = [_keys(self._before, index) for index in range(len(self._before.readings))]
        forward = {(targets[row], prior) for row, prior in self._nearest(now, before)}
        backward = self._nearest([before[prior] for prior in unmatched], now)
        pairs = sorted(forward | {(targets[column], unmatched[row]) for row, column in backward})
        # A quarterly report tells each result twice in one formula: for the quarter, and for the year to date.
        return [
            (target, prior)
            for target, prior in pairs
            if not (self._is_interim and are_of_other_spans(self._now, target, self._before, prior))
        ]

    def features(self, target: int, prior: int) -> dict[str, float]:
        now, before = self._now, self._before
        this, last = now.readings[target], before.readings[prior]
        own, old = now.subjects[target], before.subjects[prior]
        shared, (shorter, longer) = (
            LCSseq.similarity(this.outline, last.outline),
            sorted([len(this.outline), len(last.outline)]),
        )
        common, apart = self._weight(own & old), years_apart(now, target, before, prior)
        is_result = bool(this.figures and last.figures) or not MOVES.isdisjoint(this.outline)
        quoted = len(now.figures[target] & before.figures[prior])
        line, prior_line = now.line_items[target], before.line_items[prior]
        same_line = self._cosine(line, prior_line) if line and prior_line else 0
        heading, prior_heading = now.headings[target], before.headings[prior]
        both_stay = heading != prior_heading and heading in before.all_headings and prior_heading in now.all_headings
        names, prior_names = now.names[target], before.names[prior]
        return {
            "subject": self._subjects_cosine(target, prior),
            "share of the new subject": common / max(self._total(own), 1e-6),
            "share of the old subject": common / max(self._total(old), 1e-6),
            "weight in common": math.log1p(common),
            "wording": 2 * shared / max(1, shorter + longer),
            "wording of the shorter": shared / max(1, shorter),
            "opening": LCSseq.normalized_similarity(this.outline[:8], last.outline[:8]),
            "heading": self._cosine(heading, prior_heading),
            "result under another heading": is_result and both_stay,
            "same line": same_line,
            "other line": bool(line and prior_line) * (1 - same_line),
            "quotes a number": quoted > 0,
            "share of numbers quoted": quoted / max(1, len(now.figures[target])),
            "result": is_result,
            "result of the same year": is_result and apart == 0,
            "result of the next year": is_result and apart == 1,
            "result of another year": is_result and apart not in (None, 0, 1),
            "names another year": is_result and bool(this.dates and last.dates) and apart not in (None, 0, 1),
            "other names": bool(names - old) and bool(prior_names - own),
            "no name in common": bool(names and prior_names) and names.isdisjoint(old) and prior_names.isdisjoint(own),
            "two events": self.are_two_events(target, prior),
            "sentence before": self._neighbours(target - 1, prior - 1),
            "sentence after": self._neighbours(target + 1, prior + 1),
            "distance": abs(target / len(now.readings) - prior / len(before.readings)),
        }

    def are_two_events(self, target: int, prior: int) -> bool:
        """Whether each sentence tells what happened in a month, and those are neither one event nor a yearly one."""
        this, last = self._now.event_dates[target], self._before.event_dates[prior]
        if (
            not (this and last)
            or this.value[:2] == last.value[:2]
            or self._now.figures[target] & self._before.figures[prior]
        ):
            return False
        is_yearly = this.year == last.year + 1 and abs((this.month or 0) - (last.month or 0)) <= 1
        other_words = self._now.subjects[target] ^ self._before.subjects[prior]
        return not (is_yearly and len(other_words) <= 1 + len(self._now.subjects[target]) // 5)

    def _neighbours(self, target: int, prior: int) -> float:
        if not (0 <= target < len(self._now.subjects) and 0 <= prior < len(self._before.subjects)):
            return 0.5
        return self._subjects_cosine(target, prior)

    def _nearest(self, queries: Sequence[set[str]], others: Sequence[set[str]]) -> Iterator[tuple[int, int]]:
        """Pair each query with the few other sets of words that have the highest cosines with it."""
        if not (queries and others):
            return
        columns = {word: column for column, word in enumerate(sorted(set[str]().union(*queries, *others)))}
        left, right = self._unit_rows(queries, columns), self._unit_rows(others, columns).T.tocsr()
        most = min(_CANDIDATES, len(others))
        for first in range(0, len(queries), _CHUNK):
            cosines = (left[first : first + _CHUNK] @ right).toarray()
            # Among equals, the likeliest is at the same relative place in its report.
            places = np.arange(first, first + len(cosines))[:, None] / len(queries)
            cosines -= 1e-4 * np.abs(places - np.arange(len(others)) / len(others))
            for row, best in enumerate(np.argpartition(-cosines, most - 1, axis=1)[:, :most].tolist()):
                yield from ((first + row, other) for other in best if cosines[row, other] > _LEAST_COSINE)

    def _unit_rows(self, sets: Sequence[set[str]], columns: dict[str, int]) -> sparse.csr_array:
        words = [word for one in sets for word in sorted(one)]
        rows = np.repeat(np.arange(len(sets)), list(map(len, sets)))
        values = np.array([self._weights.get(word, _OTHER_WEIGHT) for word in words])
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
        return sparse.csr_array((values, (rows, [columns[word] for word in words])), shape=(len(sets), len(columns)))

    def _weight(self, words: Collection[str]) -> float:
        return math.fsum([self._weights.get(word, _OTHER_WEIGHT) for word in words]) if words else 0.0

    def _total(self, words: Set[str]) -> float:
        """The weight of a set that one of the outlines holds."""
        if id(words) not in self._totals:
            self._totals[id(words)] = self._weight(words)
        return self._totals[id(words)]

    def _cosine(self, words: Set[str], others: Set[str]) -> float:
        if not (words and others):
            return float(words == others)
        return self._weight(words & others) / math.sqrt(self._total(words) * self._total(others))


def _keys(year: Outline, index: int) -> set[str]:
    """What a sentence is looked up by. Its whole wording is one key, so a sentence without a subject is found too."""
    context = {f"^{word}" for word in year.headings[index]} | {f"={year.readings[index].letters}"}
    return year.subjects[index] | year.figures[index] | context
