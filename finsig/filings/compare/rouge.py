"""ROUGE-2 between all segments of two reports, and the references that survive the cutoff.

Ju et al., section 2.1.
"""

import string
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

Scores = NDArray[np.float64]

# A token is a run of letters and digits, as in `rouge-score` by default, with its stemmer off.
_TO_SPACES = bytes(code if chr(code) in string.ascii_lowercase + string.digits else ord(" ") for code in range(256))
_CELLS = 1_000_000
"""The number of scores held at once. It bounds memory however long the reports are."""


def rouge2(targets: Sequence[str], references: Sequence[str]) -> Iterator[Scores]:
    """Yield the F-measures in batches of rows, with a row for each target and a column for each reference.

    The k-th repeat of a bigram gets a separate column, so the product of two 0/1 matrices is the
    clipped overlap.
    """
    matrix = _bigram_matrix([*targets, *references])
    halves = np.maximum(np.diff(matrix.indptr), 1) / 2
    by_bigram = matrix[len(targets) :].T.tocsr()
    step = max(1, _CELLS // max(1, len(references)))
    for first in range(0, len(targets), step):
        rows = slice(first, min(first + step, len(targets)))
        sizes = halves[rows, None] + halves[len(targets) :]
        yield np.divide((matrix[rows] @ by_bigram).toarray(), sizes, out=sizes)


def _bigram_matrix(texts: Sequence[str]) -> sparse.csr_array:
    spaced = [text.lower().encode(errors="replace").translate(_TO_SPACES).strip() for text in texts]
    tokens = pc.ascii_split_whitespace(pa.array(spaced, pa.string()))
    words, text_ids = _numbered(tokens.flatten()), tokens.value_parent_indices().to_numpy()
    same_text = text_ids[1:] == text_ids[:-1]
    bigrams = _numbered((words[:-1] << 32 | words[1:])[same_text])
    # Sorting by text and then by bigram puts the repeats of a bigram next to each other.
    occurrences = np.sort(text_ids[1:][same_text] << 32 | bigrams)
    positions = np.arange(len(occurrences))
    repeats = positions - np.maximum.accumulate(np.where(np.diff(occurrences, prepend=-1), positions, 0))
    columns = _numbered(occurrences << 32 | repeats)
    ends = np.searchsorted(occurrences, np.arange(len(texts) + 1) << 32)
    ones = np.ones(len(occurrences), dtype=np.int32)
    return sparse.csr_array((ones, columns, ends), shape=(len(texts), columns.max(initial=0) + 1))


def _numbered(values: pa.Array | np.ndarray) -> NDArray[np.int64]:
    """Number the distinct values from 0, and replace each value with its number."""
    return pc.dictionary_encode(values).indices.to_numpy().astype(np.int64)


def above_largest_gap(scores: Scores) -> NDArray[np.bool_]:
    """In each row, mark the references that rank above the largest gap between neighbouring scores.

    If several gaps are equally large, the first counts. A score of zero is never marked.
    """
    if scores.shape[1] < 2:
        return scores > 0
    negated = np.negative(scores)
    negated.sort()
    gaps = np.diff(negated)
    # Float error must not choose between gaps that are equal.
    first = (gaps >= gaps.max(axis=1, keepdims=True) - 1e-12).argmax(axis=1, keepdims=True)
    return scores >= np.maximum(-np.take_along_axis(negated, first, axis=1), np.finfo(float).tiny)
