"""Cheap features of each word of a target, given its reference."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from finsig.filings.highlight.word_batch import WordBatch
from finsig.text import lexicon
from finsig.text.periods import MONTHS
from finsig.text.words import NUMBER_WORDS, SCALES, tokens

Features = dict[str, np.ndarray]
"""Maps the name of a feature to its value for every word in a `WordBatch`."""
Pair = tuple[Sequence[str], Sequence[str]]
"""A reference, and a target that is not empty."""

_BATCH_PAIRS = 256
_CLASSES = {
    "article": lexicon.ARTICLES,
    "preposition": lexicon.PREPOSITIONS,
    "conjunction": lexicon.CONJUNCTIONS,
    "auxiliary": lexicon.AUXILIARIES,
    "modal": lexicon.MODALS,
    "negation": lexicon.NEGATIONS,
    "direction": lexicon.UP | lexicon.DOWN,
    "filler": lexicon.FILLER,
    "period": lexicon.PERIOD_WORDS,
    "month": MONTHS.keys() - {"may"},
    "unit": SCALES.keys() | {"percent", "basis", "points", "cents"},
    "number_word": NUMBER_WORDS,
}
_YEAR = re.compile(r"-?(?:19|20)\d\d")
_SUFFIX = re.compile(r"(?:ations?|ing|ed|es|e|s|ly)$")
_NEIGHBOURS = (-2, -1, 1, 2)
_NEIGHBOUR_FEATURES = ("changed", "absent", "new_content", "new_amount", "dated", "amount", "content", "new_rare")


@lru_cache(maxsize=200_000)
def key(word: str) -> str:
    """Return the form in which words are compared: in lower case, without punctuation or a possessive."""
    parts = tokens(word)
    return "".join(parts[:-1] if len(parts) > 1 and parts[-1] == "s" else parts)


@lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    return _SUFFIX.sub("", word) if len(word) > 4 else word


def _describe(word: str) -> dict[str, float]:
    """Return the features of a word that do not depend on its context."""
    bare = key(word)
    year = _YEAR.fullmatch(bare) is not None
    number = not year and bare[-1:].isdigit() and not bare[0].isalpha()
    classes = {name: bare in members for name, members in _CLASSES.items()}
    letters = word.strip("\"“”'(),.;:")
    return {
        "year": year,
        "number": number,
        "content": bool(bare) and not (year or number or any(classes.values())),
        **classes,
        "blank": not bare,
        "signed": "$" in word or "%" in word,
        "capital": letters[:1].isupper(),
        "acronym": letters.isupper() and len(letters) > 1,
        "pause": word.endswith((",", ";", ":")),
        "bracketed": word.startswith("(") or word.rstrip(".,").endswith(")"),
        "participle": bare.endswith("ed"),
        "gerund": bare.endswith("ing"),
        "adverb": bare.endswith("ly"),
        "length": min(len(bare), 12) / 12,
    }


_DESCRIBED = tuple(_describe(""))


@lru_cache(maxsize=200_000)
def _description(word: str) -> np.ndarray:
    return np.array(list(_describe(word).values()), dtype=np.float32)


def map_features(
    pairs: Sequence[Pair], idf: Mapping[str, float], compute: Callable[[Features, WordBatch], np.ndarray]
) -> list[np.ndarray]:
    """Call `compute` on the features of each batch of pairs, and return its result split into one array per pair.

    The values in `idf` run from 0 to 1. A word that is not in `idf` counts as 1, the rarest.
    """
    results = []
    for first in range(0, len(pairs), _BATCH_PAIRS):
        group = pairs[first : first + _BATCH_PAIRS]
        batch = WordBatch([len(target) for _, target in group])
        results += batch.split(compute(_features(group, batch, idf), batch))
    return results


def _features(pairs: Sequence[Pair], batch: WordBatch, idf: Mapping[str, float]) -> Features:
    words = [word for _, target in pairs for word in target]
    features = dict(zip(_DESCRIBED, np.array([_description(word) for word in words]).T, strict=True))
    compared = np.hstack([_compared(*pair) for pair in pairs])
    changed, run, replaces, absent, absent_stem, after_previous, before_next, is_reversed, repeated = compared
    day = features["number"] * batch.shifted(features["month"], -1)
    amount, dated = features.pop("number") - day, np.maximum(features["year"], np.maximum(day, features["month"]))
    rare = np.array([idf.get(key(word), 1.0) for word in words]) * (1 - amount - dated).clip(0)
    news = absent_stem * (1 - dated)
    return features | {
        "day": day,
        "amount": amount,
        "dated": dated,
        "rare": rare,
        "changed": changed,
        "run": np.log1p(run) / 3,
        "replaces": replaces,
        "absent": absent,
        "absent_stem": absent_stem,
        "new_after_previous": after_previous,
        "new_before_next": before_next,
        "new_content": news * features["content"],
        "new_amount": news * amount,
        "new_rare": news * rare,
        "new_direction": changed * features["direction"],
        "reversed": changed * is_reversed,
        "repeated": repeated,
        "place": batch.position / batch.size,
        "first": batch.position == 0,
        "last": batch.position == batch.size - 1,
        "news_so_far": batch.so_far(news) / np.maximum(1, batch.total(news)),
        "news_near": batch.mean_around(news, 2),
        "news_far": batch.mean_around(news, 5),
        "changes_near": batch.mean_around(changed * (1 - dated), 3),
        "changed_share": batch.total(changed) / batch.size,
        "news_share": batch.total(news) / batch.size,
        "new_contents": np.log1p(batch.total(news * features["content"])) / 3,
        "new_amounts": np.log1p(batch.total(news * amount)) / 2,
        "words": np.log1p(batch.size) / 4,
        "reference_words": np.log1p(batch.spread([len(reference) for reference, _ in pairs])) / 4,
    }


def _compared(reference: Sequence[str], target: Sequence[str]) -> NDArray[np.float64]:
    """Return the features that compare the target's words with the reference and with each other, one feature a row."""
    old, new = list(map(key, reference)), list(map(key, target))
    bigrams = set(pairwise(["", *old, ""]))
    new_bigram = [pair not in bigrams for pair in pairwise(["", *new, ""])]
    absent = _absent(old, new), _absent(map(_stem, old), map(_stem, new))
    rows = [*_diff(old, new), *absent, new_bigram[:-1], new_bigram[1:], _reversed(old, new), _repeats(new)]
    return np.array(rows, dtype=float)


def as_matrix(features: Features, batch: WordBatch) -> NDArray[np.float32]:
    """Return a row for each word, with all of the word's features and a few features of each neighbouring word."""
    for_neighbours = np.array([features[name] for name in _NEIGHBOUR_FEATURES], dtype=np.float32).T
    for_word = np.array(list(features.values()), dtype=np.float32).T
    return np.hstack([for_word, *(batch.shifted(for_neighbours, offset) for offset in _NEIGHBOURS)])


def diff_status(reference: Sequence[str], target: Sequence[str]) -> NDArray[np.int64]:
    """Return for each word of the target 0 if it is unchanged, 1 if it moved, and 2 if the reference lacks it."""
    old, new = [key(word) for word in reference], [key(word) for word in target]
    return (_diff(old, new)[0] + _absent(old, new)).astype(np.int64)


def _diff(old: Sequence[str], new: Sequence[str]) -> NDArray[np.float64]:
    """Return three rows, with a column for each word of `new`.

    The rows say whether the word was inserted, how many words that insertion has, and whether the insertion replaces
    words of `old`.
    """
    changed, run, replaces = result = np.zeros((3, len(new)))
    edits = list(Indel.opcodes(old, new))
    for index, edit in enumerate(edits):
        if edit.tag == "insert":
            span = slice(edit.dest_start, edit.dest_end)
            changed[span], run[span] = 1, edit.dest_end - edit.dest_start
            replaces[span] = any(near.tag == "delete" for near in edits[max(0, index - 1) : index + 2])
    return result


def _absent(old: Iterable[str], new: Iterable[str]) -> list[bool]:
    known = set(old)
    return [word not in known for word in new]


def _reversed(old: Sequence[str], new: Sequence[str]) -> list[bool]:
    """Say for each word of `new` whether it names a direction, up or down, whose opposite is named in `old`."""
    was_up, was_down = not lexicon.UP.isdisjoint(old), not lexicon.DOWN.isdisjoint(old)
    return [(was_down and word in lexicon.UP) or (was_up and word in lexicon.DOWN) for word in new]


def _repeats(words: Sequence[str]) -> list[bool]:
    first_index: dict[str, int] = {}
    return [first_index.setdefault(word, index) < index for index, word in enumerate(words)]
