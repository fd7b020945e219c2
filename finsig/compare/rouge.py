"""ROUGE-2 between all segments of two reports, and the references that survive the cutoff.

Ju et al., section 2.1.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Scores = NDArray[np.float64]

# The tokens of `rouge-score` without its stemmer, which is its default.
_TOKEN = re.compile(r"[a-z0-9]+")
_CELLS = 4_000_000
"""Scores held at once, which bounds memory whatever the reports' length."""


def rouge2_rows(targets: Sequence[str], references: Sequence[str]) -> Iterator[Scores]:
    """For each target, its ROUGE-2 F-measure against every reference.

    The k-th repeat of a bigram gets a column of its own, so the product of two 0/1 matrices is the
    clipped overlap.
    """
    matrix = _bigram_matrix([*targets, *references])
    sizes = np.diff(matrix.indptr)
    by_bigram = matrix[len(targets) :].T.tocsr()
    step = max(1, _CELLS // max(1, len(references)))
    for first in range(0, len(targets), step):
        rows = slice(first, min(first + step, len(targets)))
        overlap = (matrix[rows] @ by_bigram).toarray()
        yield from 2 * overlap / np.maximum(sizes[rows, None] + sizes[len(targets) :], 1)


def _bigram_matrix(texts: Sequence[str]) -> sparse.csr_array:
    columns: dict[tuple[tuple[str, str], int], int] = {}
    indices, ends = [], [0]
    for text in texts:
        for bigram, count in Counter(pairwise(_TOKEN.findall(text.lower()))).items():
            for repeat in range(count):
                indices.append(columns.setdefault((bigram, repeat), len(columns)))
        ends.append(len(indices))
    ones = np.ones(len(indices), dtype=np.int32)
    return sparse.csr_array((ones, indices, ends), shape=(len(texts), max(1, len(columns))))


def above_largest_gap(scores: Scores) -> NDArray[np.intp]:
    """The references that rank above the first largest gap between neighbouring scores. Never a zero."""
    ranked = np.sort(scores)[::-1]
    if len(ranked) == 0 or ranked[0] == 0:
        return np.empty(0, dtype=np.intp)
    # Rounding keeps float error from choosing between gaps that are equal.
    gaps = np.round(ranked[:-1] - ranked[1:], 12)
    lowest = ranked[gaps.argmax()] if len(gaps) else ranked[0]
    return np.flatnonzero(scores >= lowest)
