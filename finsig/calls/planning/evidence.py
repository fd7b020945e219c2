"""Compute the features that predict whether a claim states a term.

No feature is tied to a particular term, so they work with any label set. Many of them rely on managers keeping to a
script: a claim tends to resemble the claim that followed the same words in an earlier call. The texts that precede a
claim are called its cues. They are its lead-in, the paragraph before it, and the claim before it.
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
    *("in earlier calls", "in same part of earlier calls", "in speaker's claims", "at this place"),
    *(
        "after similar lead-in",
        "after similar paragraph",
        "after similar claim",
        "after similar cues",
        "in most similar claim",
    ),
)
"""The features of each candidate term for a claim. Stored planners depend on this order."""
CLAIM_FEATURES = (
    *("has premise", "premise length", "premise terms", "has call", "in questions", "opens turn", "follows claim"),
    *(
        "place",
        "earlier calls",
        "lead-in similarity",
        "paragraph similarity",
        "claim similarity",
        "combined similarity",
    ),
)
"""The features of a claim that are the same for every term. Stored planners depend on this order."""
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
    """The axes are the context, the label and `TERM_FEATURES`."""
    claim_features: np.ndarray
    """The axes are the context and `CLAIM_FEATURES`."""
    premise_words: sparse.csr_matrix


def gather(contexts: Sequence[ClaimContext], labels: Sequence[str]) -> Evidence:
    labels = tuple(labels)
    term_features = np.zeros((len(contexts), len(labels), len(TERM_FEATURES)), dtype=np.float32)
    claim_features = np.zeros((len(contexts), len(CLAIM_FEATURES)), dtype=np.float32)
    premise_words = _words([context.premise for context in contexts])
    for index, context in enumerate(contexts):
        features = _in_premise(context, labels)
        if context.call:
            call = _index(context.call, labels)
            features |= call.so_far(context.paragraph_id) | call.precedents(context.paragraph_id, premise_words[index])
        for column, name in enumerate(TERM_FEATURES):
            term_features[index, :, column] = features.get(name, 0)
        claim_features[index] = [features.get(name, 0) for name in CLAIM_FEATURES]
    return Evidence(term_features, claim_features, premise_words)


FeatureValues = dict[str, np.ndarray | float]


def _words(texts: Sequence[str]) -> sparse.csr_matrix:
    return _WORDS.transform(texts) if texts else sparse.csr_matrix((0, WORD_COLUMNS), dtype=np.float32)


@lru_cache(maxsize=4)
def _lexicon(labels: tuple[str, ...]) -> Lexicon:
    return Lexicon(labels)


def _in_premise(context: ClaimContext, labels: tuple[str, ...]) -> FeatureValues:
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


def _decayed_mean(rows: np.ndarray, rate: float) -> np.ndarray:
    """Return an exponentially weighted mean of the rows, in which the last rows count most."""
    return (1 - rate) * (rate ** np.arange(len(rows))[::-1]) @ rows


def _root_share(rows: np.ndarray) -> np.ndarray:
    """Return the square root of each column's smoothed mean. The root makes the first few mentions count most."""
    return np.sqrt(rows.sum(axis=0) / (len(rows) + 2))


class _IndexedCall:
    """A call's terms and words, which are computed once and used for all of the call's claims."""

    def __init__(self, rows: CallRows, labels: tuple[str, ...]) -> None:
        self.rows, self._labels = rows, labels
        self.paragraph_ids = np.array([claim["paragraph_id"] for claim in rows.claims], dtype=int)
        self.stated = indicators([claim["terms"] for claim in rows.claims], labels)

    @cached_property
    def _mentioned(self) -> np.ndarray:
        lexicon = _lexicon(self._labels)
        return indicators([lexicon.terms(paragraph["text"]) for paragraph in self.rows.paragraphs], self._labels)

    @cached_property
    def cues(self) -> list[sparse.csr_matrix]:
        """Three matrices with a row for each claim: the words of its lead-in, paragraph before, and claim before."""
        claims = self.rows.claims
        return [
            _words([claim["lead_in"] for claim in claims]),
            _words([_text_before(self.rows, paragraph_id) for paragraph_id in self.paragraph_ids]),
            _words(["", *(claim["claim"] for claim in claims)][: len(claims)]),
        ]

    def so_far(self, paragraph_id: int) -> FeatureValues:
        """Return the features that come from what this call has said before the paragraph."""
        paragraphs, mentioned, stated = (
            self.rows.paragraphs,
            self._mentioned[:paragraph_id],
            self.stated[self.paragraph_ids < paragraph_id],
        )
        turn_start = paragraph_id
        while turn_start and paragraphs[turn_start - 1]["speaker"] == paragraphs[paragraph_id]["speaker"]:
            turn_start -= 1
        questions = [
            index for index in range(max(0, turn_start - 4), turn_start) if paragraphs[index]["role"] == "analyst"
        ]
        return {
            "in paragraph before": mentioned[-1:].sum(axis=0),
            "in recent paragraphs": _decayed_mean(mentioned, 0.75),
            "in call so far": _root_share(mentioned),
            "in question": mentioned[questions].max(axis=0, initial=0),
            "in this turn": _root_share(mentioned[turn_start:]),
            "in claim before": stated[-1:].sum(axis=0),
            "in recent claims": _decayed_mean(stated, 0.7),
            "in claims so far": _root_share(stated),
            "has call": 1,
            "in questions": paragraphs[paragraph_id]["part"] == "qa",
            "opens turn": turn_start == paragraph_id,
            "follows claim": paragraph_id - 1 in self.paragraph_ids,
            "place": np.log1p(paragraph_id) / 5,
        }

    @cached_property
    def _earlier_claims(self) -> "_EarlierClaims":
        return _EarlierClaims([_index(call, self._labels) for call in self.rows.earlier])

    def precedents(self, paragraph_id: int, premise_words: sparse.csr_matrix) -> FeatureValues:
        """Return the features that come from the claims of the company's earlier calls."""
        if not any(call.claims for call in self.rows.earlier):
            return {}
        claims_so_far = int((self.paragraph_ids < paragraph_id).sum())
        other_cues = _words(
            [
                _text_before(self.rows, paragraph_id),
                self.rows.claims[claims_so_far - 1]["claim"] if claims_so_far else "",
            ]
        )
        return self._earlier_claims.compare(
            self.rows.paragraphs[paragraph_id], paragraph_id, [premise_words, other_cues[0], other_cues[1]]
        )


class _EarlierClaims:
    """The claims of a company's earlier calls."""

    def __init__(self, calls: Sequence[_IndexedCall]) -> None:
        self._call_count = len(calls)
        self._stated = np.concatenate([call.stated for call in calls])
        self._paragraph_ids = np.concatenate([call.paragraph_ids for call in calls])
        self._recency = np.concatenate(
            [np.full(len(call.paragraph_ids), 0.93**age) for age, call in enumerate(calls[::-1])][::-1]
        )
        claims = [claim for call in calls for claim in call.rows.claims]
        self._parts, self._speakers = (np.array([str(claim[name]) for claim in claims]) for name in ("part", "speaker"))
        cues = [sparse.vstack(kind, "csr") for kind in zip(*(call.cues for call in calls), strict=True)]
        counts = np.bincount(np.concatenate([kind.indices for kind in cues]), minlength=WORD_COLUMNS)
        self._idf = np.log((3 * len(claims) + 1) / (counts + 1)).astype(np.float32)
        self._cues = [normalize(self._weighted(kind)) for kind in cues]

    def _weighted(self, words: sparse.csr_matrix) -> sparse.csr_matrix:
        return sparse.csr_matrix((self._idf[words.indices], words.indices, words.indptr), words.shape)

    def compare(self, paragraph: Row, paragraph_id: int, cues: Sequence[sparse.csr_matrix]) -> FeatureValues:
        """Compare the cues of the claim in `paragraph` with the cues of every earlier claim."""
        same_part = self._parts == paragraph["part"]
        lead_in, before, claim = (
            self._recency * self._cosines(earlier_cue, cue.indices)
            for earlier_cue, cue in zip(self._cues, cues, strict=True)
        )
        combined = (1.5 * lead_in + before + 0.5 * claim) / 2
        nearness = self._recency * same_part * np.exp(-abs(self._paragraph_ids - paragraph_id) / 4)
        return {
            "in earlier calls": _root_share(self._stated),
            "in same part of earlier calls": _root_share(self._stated[same_part]),
            "in speaker's claims": _root_share(self._stated[same_part & (self._speakers == str(paragraph["speaker"]))]),
            "at this place": nearness @ self._stated / (nearness.sum() + 0.5),
            "after similar lead-in": self._vote(lead_in),
            "after similar paragraph": self._vote(before),
            "after similar claim": self._vote(claim),
            "after similar cues": self._vote(combined),
            "in most similar claim": self._stated[combined.argmax()] * combined.max(),
            "earlier calls": self._call_count / 8,
            "lead-in similarity": lead_in.max(),
            "paragraph similarity": before.max(),
            "claim similarity": claim.max(),
            "combined similarity": combined.max(),
        }

    def _cosines(self, earlier_cue: sparse.csr_matrix, words: np.ndarray) -> np.ndarray:
        vector = np.zeros(WORD_COLUMNS, dtype=np.float32)
        vector[words] = self._idf[words] / (np.linalg.norm(self._idf[words]) or 1)
        return earlier_cue @ vector

    def _vote(self, similarity: np.ndarray) -> np.ndarray:
        """Let the most similar earlier claims vote for their terms.

        If no claim is very similar, all votes stay small.
        """
        voters = np.argsort(-similarity, kind="stable")[:_VOTERS]
        weights = similarity[voters] ** 3
        return weights @ self._stated[voters] / (weights.sum() + 0.01)


@lru_cache(maxsize=32)
def _index(rows: CallRows, labels: tuple[str, ...]) -> _IndexedCall:
    return _IndexedCall(rows, labels)
