"""Keep what a model is judged on apart from what it is fitted on, by company."""

import json
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from finsig.filings.highlight.features import key
from finsig.filings.highlight.labels import LabelledPair
from finsig.text.hashing import fingerprint

Scores = list[list[float]]


def fitted_on(pairs: Sequence[LabelledPair]) -> list[str]:
    """Hashes by which a model knows its pairs again: of their companies, and of their words under any id."""
    return sorted({mark for pair in pairs for mark in _marks(pair)})


def unseen(pairs: Sequence[LabelledPair], *fits: Collection[str]) -> list[LabelledPair]:
    seen = {mark for fit in fits for mark in fit}
    return [pair for pair in pairs if seen.isdisjoint(_marks(pair))]


def _marks(pair: LabelledPair) -> tuple[str, str]:
    return fingerprint(pair.company)[:12], fingerprint([key(word) for word in pair.pair.target])[:12]


def cross_validate(
    pairs: Sequence[LabelledPair],
    folds: int,
    fit_and_score: Callable[[Sequence[LabelledPair], Sequence[LabelledPair]], Scores],
) -> Scores:
    """Each pair's scores from a model that was fitted on the other folds' companies."""
    from sklearn.model_selection import GroupKFold

    scores: dict[int, list[float]] = {}
    for train, test in GroupKFold(folds).split(pairs, groups=[pair.company for pair in pairs]):
        scores.update(zip(test, fit_and_score([pairs[at] for at in train], [pairs[at] for at in test]), strict=True))
    return [scores[at] for at in range(len(pairs))]


def write_predictions(path: Path, pairs: Sequence[LabelledPair], scores: Scores) -> None:
    rows = ({"id": pair.id, "scores": own} for pair, own in zip(pairs, scores, strict=True))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
