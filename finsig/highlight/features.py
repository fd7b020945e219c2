"""Cheap features of each word of a target, given its reference."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from finsig.compare.dates import MONTHS
from finsig.text import lexicon
from finsig.text.words import NUMBER_WORDS, SCALES, tokens

Matrix = NDArray[np.float32]

_CLASSES = (
    lexicon.ARTICLES,
    lexicon.PREPOSITIONS,
    lexicon.CONJUNCTIONS,
    lexicon.AUXILIARIES,
    lexicon.MODALS,
    lexicon.NEGATIONS,
    lexicon.UP | lexicon.DOWN,
    lexicon.FILLER,
    lexicon.PERIOD_WORDS,
    MONTHS.keys() - {"may"},
    SCALES.keys() | {"percent", "basis", "points", "cents"},
    NUMBER_WORDS,
)
_YEAR = re.compile(r"-?(?:19|20)\d\d")
_SUFFIX = re.compile(r"(?:ations?|ing|ed|es|e|s|ly)$")
_NEIGHBOURS = (-2, -1, 1, 2)


@lru_cache(maxsize=200_000)
def key(word: str) -> str:
    """A word without its case, punctuation and possessive."""
    parts = tokens(word)
    return "".join(parts[:-1] if len(parts) > 1 and parts[-1] == "s" else parts)


@lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    return _SUFFIX.sub("", word) if len(word) > 4 else word


@lru_cache(maxsize=200_000)
def _shape(word: str) -> tuple[float, ...]:
    """What a word is, wherever it stands. The first three are: a year, an amount, a content word."""
    bare = key(word)
    year = _YEAR.fullmatch(bare) is not None and "$" not in word
    amount = not year and bare[-1:].isdigit() and not bare[0].isalpha()
    classes = [bare in members for members in _CLASSES]
    letters = word.strip("\"“”'(),.;:")
    return (
        year,
        amount,
        bool(bare) and not (year or amount or any(classes)),
        *classes,
        not bare,
        "$" in word or "%" in word,
        letters[:1].isupper(),
        letters.isupper() and len(letters) > 1,
        word.endswith((",", ";", ":")),
        word.startswith("(") or word.rstrip(".,").endswith(")"),
        bare.endswith("ed"),
        bare.endswith("ing"),
        bare.endswith("ly"),
        min(len(bare), 12) / 12,
    )


def features(reference: Sequence[str], target: Sequence[str], rarity: Mapping[str, float]) -> Matrix:
    """A row for each word of the target. `rarity` runs from 0 to 1, which unlisted words have."""
    old, new = [key(word) for word in reference], [key(word) for word in target]
    shape = np.array([_shape(word) for word in target], dtype=np.float32)
    year, amount, content = shape[:, :3].T
    is_month = np.array([word in MONTHS for word in new])
    # The day of a date is no amount.
    day = amount * _shifted(is_month, -1)
    amount -= day
    dated = np.maximum(year, np.maximum(day, is_month))

    changed, run, replaces = _diff(old, new)
    absent = _absent(old, new)
    absent_stem = _absent([_stem(word) for word in old], [_stem(word) for word in new])
    bigrams = set(zip(["", *old], [*old, ""], strict=True))
    new_bigram = np.array([pair not in bigrams for pair in zip(["", *new], [*new, ""], strict=True)])
    rare = np.array([rarity.get(word, 1.0) for word in new]) * (1 - amount - dated).clip(0)
    news = absent_stem * (1 - dated)
    directed = np.array([word in lexicon.UP or word in lexicon.DOWN for word in new])

    local = np.column_stack([changed, absent, news * content, news * amount, dated, amount, content, news * rare])
    place = np.arange(len(new)) / len(new)
    own = [
        shape,
        local,
        absent_stem,
        new_bigram[:-1],
        new_bigram[1:],
        rare,
        day,
        np.log1p(run) / 3,
        replaces,
        _reversed(old, new) * changed,
        directed * changed,
        _repeats(new),
        place,
        place == 0,
        np.arange(len(new)) == len(new) - 1,
        np.cumsum(news) / max(1, news.sum()),
        _mean_around(news, 2),
        _mean_around(news, 5),
        _mean_around(changed * (1 - dated), 3),
    ]
    pair = [
        changed.mean(),
        news.mean(),
        np.log1p((news * content).sum()) / 3,
        np.log1p((news * amount).sum()) / 2,
        np.log1p(len(new)) / 4,
        np.log1p(len(old)) / 4,
    ]
    around = [_shifted(local, offset) for offset in _NEIGHBOURS]
    return np.column_stack([*own, *around, np.tile(pair, (len(new), 1))]).astype(np.float32)


def _diff(old: Sequence[str], new: Sequence[str]) -> NDArray[np.float64]:
    """For each new word: whether it is inserted, how many are with it, and whether they replace others."""
    changed, run, replaces = result = np.zeros((3, len(new)))
    edits = list(Indel.opcodes(old, new))
    for index, edit in enumerate(edits):
        if edit.tag == "insert":
            span = slice(edit.dest_start, edit.dest_end)
            changed[span], run[span] = 1, edit.dest_end - edit.dest_start
            replaces[span] = any(near.tag == "delete" for near in edits[max(0, index - 1) : index + 2])
    return result


def _absent(old: Sequence[str], new: Sequence[str]) -> NDArray[np.float64]:
    known = set(old)
    return np.array([word not in known for word in new], dtype=float)


def _reversed(old: Sequence[str], new: Sequence[str]) -> NDArray[np.float64]:
    """Whether each word names a direction whose opposite the reference names."""
    was_up, was_down = not lexicon.UP.isdisjoint(old), not lexicon.DOWN.isdisjoint(old)
    return np.array([(was_down and word in lexicon.UP) or (was_up and word in lexicon.DOWN) for word in new], float)


def _repeats(words: Sequence[str]) -> list[bool]:
    seen: Counter[str] = Counter()
    repeats = []
    for word in words:
        repeats.append(seen[word] > 0)
        seen[word] += 1
    return repeats


def _shifted(values: np.ndarray, offset: int) -> np.ndarray:
    """Each row's neighbour at `offset`, and zeros past the ends."""
    result = np.zeros_like(values)
    if offset < 0:
        result[-offset:] = values[:offset]
    else:
        result[:-offset] = values[offset:]
    return result


def _mean_around(values: np.ndarray, reach: int) -> np.ndarray:
    return np.convolve(values, np.full(2 * reach + 1, 1 / (2 * reach + 1)))[reach:-reach]
