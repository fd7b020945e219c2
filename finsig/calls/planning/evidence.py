"""What speaks for each term, as numbers. None is tied to a particular term, so any label set will do.

Managers keep to a script: a claim is much like the one that followed the same words in an earlier call.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

from finsig.calls.claims.terms import Lexicon
from finsig.calls.planning.context import CallRows, ClaimContext, indicators
from finsig.lake.schema import Row

TERM_FEATURES = (
    *("in premise", "word in premise", "last in premise"),
    *("in paragraph before", "in recent paragraphs", "in call so far", "in question", "in this turn"),
    *("in claim before", "in recent claims", "in claims so far"),
    *("in earlier calls", "in that part of them", "in speaker's claims", "at this place"),
    *("after like lead-in", "after like paragraph", "after like claim", "after both", "in likest"),
)
CLAIM_FEATURES = (
    *("has premise", "premise length", "premise terms", "has call", "in questions", "opens turn", "follows claim"),
    *("place", "earlier calls", "lead-in likeness", "paragraph likeness", "claim likeness", "likeness of both"),
)
WORD_COLUMNS = 1 << 16
_VOTERS = 5
_WORDS = HashingVectorizer(
    token_pattern=r"[^\W\d_]{2,}",
    n_features=WORD_COLUMNS,
    binary=True,
    norm=None,
    alternate_sign=False,
    dtype=np.float32,
)


@dataclass(frozen=True)
class Evidence:
    term_features: np.ndarray
    """By situation, label and `OF_TERM`."""
    claim_features: np.ndarray
    """By situation and `OF_CLAIM`."""
    premise_words: sparse.csr_matrix


def gather(contexts: Sequence[ClaimContext], labels: Sequence[str]) -> Evidence:
    labels = tuple(labels)
    term_features = np.zeros((len(contexts), len(labels), len(TERM_FEATURES)), dtype=np.float32)
    claim_features = np.zeros((len(contexts), len(CLAIM_FEATURES)), dtype=np.float32)
    premise_words = _words([one.premise for one in contexts])
    for at, context in enumerate(contexts):
        known = _in_premise(context, labels)
        if context.call:
            call = _index(context.call, labels)
            known |= call.so_far(context.paragraph_id) | call.precedents(context.paragraph_id, premise_words[at])
        for column, name in enumerate(TERM_FEATURES):
            term_features[at, :, column] = known.get(name, 0)
        claim_features[at] = [known.get(name, 0) for name in CLAIM_FEATURES]
    return Evidence(term_features, claim_features, premise_words)


Known = dict[str, np.ndarray | float]


def _words(texts: Sequence[str]) -> sparse.csr_matrix:
    return _WORDS.transform(texts) if texts else sparse.csr_matrix((0, WORD_COLUMNS), dtype=np.float32)


@lru_cache(maxsize=4)
def _lexicon(labels: tuple[str, ...]) -> Lexicon:
    return Lexicon(labels)


def _in_premise(context: ClaimContext, labels: tuple[str, ...]) -> Known:
    said = [mention.term for mention in _lexicon(labels).mentions(context.premise)]
    stated, words, last = indicators([context.premise_terms, said, said[-1:]], labels)
    return {
        "in premise": stated,
        "word in premise": words,
        "last in premise": last,
        "has premise": bool(context.premise),
        "premise length": np.log1p(len(context.premise)) / 6,
        "premise terms": np.log1p(stated.sum()),
    }


def _text_before(call: CallRows, paragraph_id: int) -> str:
    return call.paragraphs[paragraph_id - 1]["text"] if paragraph_id else ""


def _fading(rows: np.ndarray, rate: float) -> np.ndarray:
    """The mean of the rows, with the last ones counting most."""
    return (1 - rate) * (rate ** np.arange(len(rows))[::-1]) @ rows


def _share(rows: np.ndarray) -> np.ndarray:
    """A square root, since the first few mentions say the most."""
    return np.sqrt(rows.sum(axis=0) / (len(rows) + 2))


class _Call:
    """A call's terms and words, worked out once for all its claims."""

    def __init__(self, record: CallRows, labels: tuple[str, ...]) -> None:
        self.record, self._labels = record, labels
        self.places = np.array([claim["paragraph_id"] for claim in record.claims], dtype=int)
        self.stated = indicators([claim["terms"] for claim in record.claims], labels)

    @cached_property
    def _mentioned(self) -> np.ndarray:
        lexicon = _lexicon(self._labels)
        return indicators([lexicon.terms(one["text"]) for one in self.record.paragraphs], self._labels)

    @cached_property
    def cues(self) -> list[sparse.csr_matrix]:
        """For each claim, the words of its lead-in, of the paragraph before, and of the claim before."""
        claims = self.record.claims
        return [
            _words([claim["lead_in"] for claim in claims]),
            _words([_text_before(self.record, place) for place in self.places]),
            _words(["", *(claim["claim"] for claim in claims)][: len(claims)]),
        ]

    def so_far(self, place: int) -> Known:
        paragraphs, mentioned, stated = (
            self.record.paragraphs,
            self._mentioned[:place],
            self.stated[self.places < place],
        )
        turn = place
        while turn and paragraphs[turn - 1]["speaker"] == paragraphs[place]["speaker"]:
            turn -= 1
        asked = [at for at in range(max(0, turn - 4), turn) if paragraphs[at]["role"] == "analyst"]
        return {
            "in paragraph before": mentioned[-1:].sum(axis=0),
            "in recent paragraphs": _fading(mentioned, 0.75),
            "in call so far": _share(mentioned),
            "in question": mentioned[asked].max(axis=0, initial=0),
            "in this turn": _share(mentioned[turn:]),
            "in claim before": stated[-1:].sum(axis=0),
            "in recent claims": _fading(stated, 0.7),
            "in claims so far": _share(stated),
            "has call": 1,
            "in questions": paragraphs[place]["part"] == "qa",
            "opens turn": turn == place,
            "follows claim": place - 1 in self.places,
            "place": np.log1p(place) / 5,
        }

    @cached_property
    def _past(self) -> "_Past":
        return _Past([_index(one, self._labels) for one in self.record.earlier])

    def precedents(self, place: int, premise_words: sparse.csr_matrix) -> Known:
        if not any(one.claims for one in self.record.earlier):
            return {}
        made = int((self.places < place).sum())
        others = _words([_text_before(self.record, place), self.record.claims[made - 1]["claim"] if made else ""])
        return self._past.compare(self.record.paragraphs[place], place, [premise_words, others[0], others[1]])


class _Past:
    """The claims of a company's earlier calls."""

    def __init__(self, calls: Sequence[_Call]) -> None:
        self._calls = len(calls)
        self._stated = np.concatenate([call.stated for call in calls])
        self._places = np.concatenate([call.places for call in calls])
        self._recency = np.concatenate(
            [np.full(len(call.places), 0.93**age) for age, call in enumerate(calls[::-1])][::-1]
        )
        claims = [claim for call in calls for claim in call.record.claims]
        self._parts, self._speakers = (np.array([str(claim[name]) for claim in claims]) for name in ("part", "speaker"))
        cues = [sparse.vstack(kind, "csr") for kind in zip(*(call.cues for call in calls), strict=True)]
        counts = np.bincount(np.concatenate([kind.indices for kind in cues]), minlength=WORD_COLUMNS)
        self._idf = np.log((3 * len(claims) + 1) / (counts + 1)).astype(np.float32)
        self._cues = [normalize(self._weighted(kind)) for kind in cues]

    def _weighted(self, words: sparse.csr_matrix) -> sparse.csr_matrix:
        return sparse.csr_matrix((self._idf[words.indices], words.indices, words.indptr), words.shape)

    def compare(self, paragraph: Row, place: int, own_cues: Sequence[sparse.csr_matrix]) -> Known:
        same_part = self._parts == paragraph["part"]
        lead_in, before, claim = (
            self._recency * self._cosines(theirs, own.indices) for theirs, own in zip(self._cues, own_cues, strict=True)
        )
        both = (1.5 * lead_in + before + 0.5 * claim) / 2
        nearness = self._recency * same_part * np.exp(-abs(self._places - place) / 4)
        return {
            "in earlier calls": _share(self._stated),
            "in that part of them": _share(self._stated[same_part]),
            "in speaker's claims": _share(self._stated[same_part & (self._speakers == str(paragraph["speaker"]))]),
            "at this place": nearness @ self._stated / (nearness.sum() + 0.5),
            "after like lead-in": self._vote(lead_in),
            "after like paragraph": self._vote(before),
            "after like claim": self._vote(claim),
            "after both": self._vote(both),
            "in likest": self._stated[both.argmax()] * both.max(),
            "earlier calls": self._calls / 8,
            "lead-in likeness": lead_in.max(),
            "paragraph likeness": before.max(),
            "claim likeness": claim.max(),
            "likeness of both": both.max(),
        }

    def _cosines(self, theirs: sparse.csr_matrix, words: np.ndarray) -> np.ndarray:
        own = np.zeros(WORD_COLUMNS, dtype=np.float32)
        own[words] = self._idf[words] / (np.linalg.norm(self._idf[words]) or 1)
        return theirs @ own

    def _vote(self, likeness: np.ndarray) -> np.ndarray:
        """The terms of the likest claims. Where none is much alike, all votes stay small."""
        voters = np.argsort(-likeness, kind="stable")[:_VOTERS]
        weights = likeness[voters] ** 3
        return weights @ self._stated[voters] / (weights.sum() + 0.01)


@lru_cache(maxsize=32)
def _index(record: CallRows, labels: tuple[str, ...]) -> _Call:
    return _Call(record, labels)
