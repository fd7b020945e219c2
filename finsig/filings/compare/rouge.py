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

# The tokens of `rouge-score` without its stemmer, which is its default: runs of these characters.
_TO_SPACES = bytes(code if chr(code) in string.ascii_lowercase + string.digits else ord(" ") for code in range(256))
_CELLS = 1_000_000
"""Scores held at once, which bounds memory whatever the reports' length."""


def rouge2(targets: Sequence[str], references: Sequence[str]) -> Iterator[Scores]:
    """The F-measures, with a row for each target and a column for each reference, some rows at a time.

    The k-th repeat of a bigram gets a column of its own, so the product of two 0/1 matrices is the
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
    words, owners = _numbered(tokens.flatten()), tokens.value_parent_indices().to_numpy()
    inside = owners[1:] == owners[:-1]
    bigrams = _numbered((words[:-1] << 32 | words[1:])[inside])
    # Sorted by text and then by bigram, the repeats stand together.
    found = np.sort(owners[1:][inside] << 32 | bigrams)
    places = np.arange(len(found))
    repeats = places - np.maximum.accumulate(np.where(np.diff(found, prepend=-1), places, 0))
    columns = _numbered(found << 32 | repeats)
    ends = np.searchsorted(found, np.arange(len(texts) + 1) << 32)
    ones = np.ones(len(found), dtype=np.int32)
    return sparse.csr_array((ones, columns, ends), shape=(len(texts), columns.max(initial=0) + 1))


def _numbered(values: pa.Array | np.ndarray) -> NDArray[np.int64]:
    """The same number for equal values, counting from 0."""
    return pc.dictionary_encode(values).indices.to_numpy().astype(np.int64)


def above_largest_gap(scores: Scores) -> NDArray[np.bool_]:
    """In each row, the references that rank above the first largest gap between neighbouring scores. Never a zero."""
    if scores.shape[1] < 2:
        return scores > 0
    negated = np.negative(scores)
    negated.sort()
    gaps = np.diff(negated)
    # Float error must not choose between gaps that are equal.
    first = (gaps >= gaps.max(axis=1, keepdims=True) - 1e-12).argmax(axis=1, keepdims=True)
    return scores >= np.maximum(-np.take_along_axis(negated, first, axis=1), np.finfo(float).tiny)
