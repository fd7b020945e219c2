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

Columns = dict[str, np.ndarray]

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
_OF_NEIGHBOURS = ("changed", "absent", "new_content", "new_amount", "dated", "amount", "content", "new_rare")


@lru_cache(maxsize=200_000)
def key(word: str) -> str:
    """A word without its case, punctuation and possessive."""
    parts = tokens(word)
    return "".join(parts[:-1] if len(parts) > 1 and parts[-1] == "s" else parts)


@lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    return _SUFFIX.sub("", word) if len(word) > 4 else word


def _describe(word: str) -> dict[str, float]:
    """What a word is, wherever it stands."""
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


def named_features(reference: Sequence[str], target: Sequence[str], rarity: Mapping[str, float]) -> Columns:
    """A value for each word of the target. `rarity` runs from 0 to 1, which unlisted words have."""
    old, new = [key(word) for word in reference], [key(word) for word in target]
    word = dict(zip(_DESCRIBED, np.array([_description(one) for one in target]).T, strict=True))
    day = word["number"] * shifted(word["month"], -1)
    amount, dated = word.pop("number") - day, np.maximum(word["year"], np.maximum(day, word["month"]))
    changed, run, replaces = _diff(old, new)
    absent_stem = _absent([_stem(one) for one in old], [_stem(one) for one in new])
    bigrams = set(zip(["", *old], [*old, ""], strict=True))
    new_bigram = np.array([pair not in bigrams for pair in zip(["", *new], [*new, ""], strict=True)])
    rare = np.array([rarity.get(one, 1.0) for one in new]) * (1 - amount - dated).clip(0)
    news = absent_stem * (1 - dated)
    place = np.arange(len(new))
    of_pair = {
        "changed_share": changed.mean(),
        "news_share": news.mean(),
        "new_contents": np.log1p(news @ word["content"]) / 3,
        "new_amounts": np.log1p(news @ amount) / 2,
        "words": np.log1p(len(new)) / 4,
        "reference_words": np.log1p(len(old)) / 4,
    }
    return word | {
        "day": day,
        "amount": amount,
        "dated": dated,
        "rare": rare,
        "changed": changed,
        "run": np.log1p(run) / 3,
        "replaces": replaces,
        "absent": _absent(old, new),
        "absent_stem": absent_stem,
        "new_after_previous": new_bigram[:-1],
        "new_before_next": new_bigram[1:],
        "new_content": news * word["content"],
        "new_amount": news * amount,
        "new_rare": news * rare,
        "new_direction": changed * word["direction"],
        "reversed": changed * _reversed(old, new),
        "repeated": np.array(_repeats(new)),
        "place": place / len(new),
        "first": place == 0,
        "last": place == len(new) - 1,
        "news_so_far": np.cumsum(news) / max(1, news.sum()),
        "news_near": mean_around(news, 2),
        "news_far": mean_around(news, 5),
        "changes_near": mean_around(changed * (1 - dated), 3),
        **{name: np.full(len(new), value) for name, value in of_pair.items()},
    }


def as_matrix(word: Columns) -> NDArray[np.float32]:
    """A row for each word: its own features, and a few of its neighbours'."""
    local = np.array([word[name] for name in _OF_NEIGHBOURS], dtype=np.float32).T
    own = np.array(list(word.values()), dtype=np.float32).T
    return np.hstack([own, *(shifted(local, offset) for offset in _NEIGHBOURS)])


def diff_status(reference: Sequence[str], target: Sequence[str]) -> NDArray[np.int64]:
    """For each word of the target: 0 if it stands where it stood, 1 if it moved, 2 if the reference lacks it."""
    old, new = [key(word) for word in reference], [key(word) for word in target]
    return (_diff(old, new)[0] + _absent(old, new)).astype(np.int64)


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


def shifted(values: np.ndarray, offset: int) -> np.ndarray:
    """Each row's neighbour at `offset`, and zeros past the ends."""
    result = np.zeros_like(values)
    if offset < 0:
        result[-offset:] = values[:offset]
    else:
        result[:-offset] = values[offset:]
    return result


def mean_around(values: np.ndarray, reach: int) -> np.ndarray:
    return np.convolve(values, np.full(2 * reach + 1, 1 / (2 * reach + 1)))[reach:-reach]
