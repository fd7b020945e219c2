"""Measure the tone of a section's changes, and how alike two sections are as wholes.

The measures of similarity are those of Cohen, Malloy and Nguyen's "Lazy Prices".
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Indel, Levenshtein

from finsig.filings.compare.change import Change
from finsig.filings.compare.tone import Tone
from finsig.text.words import tokens

Words = Sequence[str]


def words_of(text: str) -> list[str]:
    """Return the words without the numbers, because numbers change every year and SRAF loses some."""
    return [token for token in tokens(text) if token[0].isalpha()]


def similarities(now: Words, before: Words) -> dict[str, float]:
    counts, prior_counts = Counter(now), Counter(before)
    product = sum(count * prior_counts[word] for word, count in counts.items())
    norms = math.sqrt(sum(n * n for n in counts.values()) * sum(n * n for n in prior_counts.values()))
    return {
        "sim_cosine": min(1, product / norms) if norms else 0,
        "sim_jaccard": len(counts.keys() & prior_counts.keys()) / len(counts.keys() | prior_counts.keys()),
        "sim_edit": Levenshtein.normalized_similarity(before, now),
        "sim_simple": Indel.normalized_similarity(before, now),
    }


@dataclass(frozen=True)
class SectionPair:
    """This year's section and last year's, each as the words of its segments, and what happened to the segments."""

    now: Sequence[Words]
    before: Sequence[Words]
    changes: Sequence[Change]

    def measures(self, tone: Tone | None) -> dict[str, float | None]:
        now, before = _joined(self.now), _joined(self.before)
        new, reworded, removed = (self._words_in(kind) for kind in ("new", "reworded", "removed"))
        inserted, deleted = self._edited_words()
        return {
            **similarities(now, before),
            "n_words": len(now),
            "prior_n_words": len(before),
            "length_change": len(now) / len(before) - 1 if before else None,
            "new_word_share": _share(new, now),
            "reworded_word_share": _share(reworded, now),
            "removed_word_share": _share(removed, before),
            "added_tone": tone.of(new + inserted) if tone else None,
            "removed_tone": tone.of(removed + deleted) if tone else None,
        }

    def _words_in(self, kind: str) -> list[str]:
        changes = [change for change in self.changes if change.change == kind]
        if kind == "removed":
            return _joined(
                self.before[change.prior_segment_id] for change in changes if change.prior_segment_id is not None
            )
        return _joined(self.now[change.segment_id] for change in changes if change.segment_id is not None)

    def _edited_words(self) -> tuple[list[str], list[str]]:
        """Return the words that the reworded segments gained, and the words that they lost."""
        inserted: list[str] = []
        deleted: list[str] = []
        for change in self.changes:
            if change.change == "reworded" and change.segment_id is not None and change.prior_segment_id is not None:
                new, old = Counter(self.now[change.segment_id]), Counter(self.before[change.prior_segment_id])
                inserted += (new - old).elements()
                deleted += (old - new).elements()
        return inserted, deleted


def _share(part: Words, whole: Words) -> float:
    return len(part) / len(whole) if whole else 0


def _joined(segments: Iterable[Words]) -> list[str]:
    return [word for segment in segments for word in segment]
