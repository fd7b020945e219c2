"""Split labelled pairs by company, so that a model is never evaluated on a company that it was fitted on."""

import json
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from finsig.filings.highlight.features import key
from finsig.filings.highlight.labels import LabelledPair
from finsig.text.hashing import fingerprint

Scores = list[list[float]]


def fitted_on(pairs: Sequence[LabelledPair]) -> list[str]:
    """Return the hashes by which a model's training pairs can be recognised later.

    Each pair has a hash of its company and a hash of its target's words, which matches even if the pair's id changes.
    """
    return sorted({digest for pair in pairs for digest in _hashes(pair)})


def unseen(pairs: Sequence[LabelledPair], *fits: Collection[str]) -> list[LabelledPair]:
    """Return the pairs that no model was fitted on. Each of `fits` is one model's `fitted_on`."""
    seen = {digest for fit in fits for digest in fit}
    return [pair for pair in pairs if seen.isdisjoint(_hashes(pair))]


def _hashes(pair: LabelledPair) -> tuple[str, str]:
    return fingerprint(pair.company)[:12], fingerprint([key(word) for word in pair.pair.target])[:12]


def cross_validate(
    pairs: Sequence[LabelledPair],
    folds: int,
    fit_and_score: Callable[[Sequence[LabelledPair], Sequence[LabelledPair]], Scores],
) -> Scores:
    """Score each pair with a model that was fitted on the companies of the other folds."""
    from sklearn.model_selection import GroupKFold

    scores: dict[int, list[float]] = {}
    for train, test in GroupKFold(folds).split(pairs, groups=[pair.company for pair in pairs]):
        scores.update(
            zip(test, fit_and_score([pairs[index] for index in train], [pairs[index] for index in test]), strict=True)
        )
    return [scores[index] for index in range(len(pairs))]


def write_predictions(path: Path, pairs: Sequence[LabelledPair], scores: Scores) -> None:
    rows = ({"id": pair.id, "scores": word_scores} for pair, word_scores in zip(pairs, scores, strict=True))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
