"""Words and phrases as the rows of a sparse matrix. A term's column is its hash, so no vocabulary is stored."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from zlib import crc32

import numpy as np
from scipy import sparse

WIDTH = 2**18


def with_bigrams(words: Sequence[str]) -> list[str]:
    return [*words, *map(" ".join, pairwise(["^", *words]))]


def marked(mark: str, terms: Iterable[str]) -> list[str]:
    """The terms as others of their own, such as the words of a heading beside the same words in a sentence."""
    return [f"{mark}:{term}" for term in terms]


def matrix(rows: Sequence[Iterable[str]], width: int = WIDTH) -> sparse.csr_array:
    """A row for each list of terms, with 1 in the column of each term."""
    columns = [sorted({crc32(term.encode()) % width for term in row}) for row in rows]
    starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    indices = np.fromiter((column for row in columns for column in row), np.int32, starts[-1])
    return sparse.csr_array((np.ones(len(indices), np.float32), indices, starts), shape=(len(rows), width))


def weighted(terms: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Weigh each term by its column, and scale each row to length 1."""
    values = weights[terms.indices].astype(np.float32)
    rows = np.repeat(np.arange(terms.shape[0]), np.diff(terms.indptr))
    lengths = np.sqrt(np.bincount(rows, values**2, terms.shape[0]), dtype=np.float32)
    return sparse.csr_array((values / np.maximum(lengths, 1e-6)[rows], terms.indices, terms.indptr), terms.shape)
