"""Find the sentence of last year that an edited sentence took the place of.

A report repeats one formula for each segment, product and year, so the most similar wording is often about something
else. The rare words, the heading, the place in the report and a quotation of last year's number decide, with
weights that `scripts/fit_counterparts.py` fits.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from finsig.filings.compare.assurances import assurances
from finsig.filings.compare.likeness import Likeness
from finsig.filings.compare.outline import Outline
from finsig.filings.compare.wording import Segments, read

WEIGHTS = Path(__file__).with_name("counterparts.json")
_COUNTERPART, _LIVES_ON = 0.33, 0.22
"""The probabilities above which a sentence is the counterpart, and above which it does not count as removed."""
_NEARLY_THE_SAME = 0.8
_ROUGH = {"subject": 1, "wording": 1, "heading": 0.35, "share of numbers quoted": 0.6, "same line": 0.3}
_ROUGH |= {"result of another year": -0.5, "names another year": -0.8}
"""A first score, by which each pair is set beside its rivals."""


@dataclass(frozen=True)
class Candidates:
    targets: np.ndarray
    priors: np.ndarray
    features: dict[str, np.ndarray]

    @classmethod
    def of(
        cls, now: Segments, before: Segments, targets: Sequence[int], unmatched: Sequence[int], is_interim: bool = False
    ) -> "Candidates | None":
        """`targets` are this year's sentences that did not stand last year, and `unmatched` the reverse."""
        likeness = Likeness(Outline(now), Outline(before), is_interim)
        if not (pairs := likeness.candidates(targets, unmatched)):
            return None
        rows, (own, priors) = [likeness.features(*pair) for pair in pairs], np.array(pairs).T
        features = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
        rough = np.sum([weight * features[name] for name, weight in _ROUGH.items()], axis=0)
        for name, side in (("this year's", own), ("last year's", priors)):
            best = np.full(side.max() + 1, -np.inf)
            np.maximum.at(best, side, rough)
            features |= {f"is {name} best": rough == best[side], f"gap to {name} best": best[side] - rough}
        return cls(
            own, priors, features | {"stands this year too": ~np.isin(priors, unmatched), "bias": np.ones(len(own))}
        )

    def probabilities(self, weights: dict[str, float]) -> np.ndarray:
        features = self.features
        logits = np.sum([weight * features[name] for name, weight in weights.items()], axis=0)
        # A very short sentence gives the model little to go by, but one word changed in it is still an edit.
        is_edit = (
            (features["wording"] >= _NEARLY_THE_SAME)
            * features["is this year's best"]
            * features["is last year's best"]
        )
        is_edit = is_edit * (1 - features["other names"]) * (1 - features["result under another heading"])
        return (1 - features["two events"]) * np.maximum(1 / (1 + np.exp(-logits)), is_edit / 2)


def match(
    now: Segments, before: Segments, targets: Sequence[int], unmatched: Sequence[int], is_interim: bool
) -> tuple[dict[int, int], set[int]]:
    """The counterpart of each target that has one, and last year's sentences that live on, even if split or merged."""
    if (candidates := Candidates.of(now, before, targets, unmatched, is_interim)) is None:
        return {}, set()
    likelihoods = candidates.probabilities(_weights())
    likeliest_last = [at for at in np.argsort(likelihoods, kind="stable") if likelihoods[at] > _COUNTERPART]
    counterparts = {int(candidates.targets[at]): int(candidates.priors[at]) for at in likeliest_last}
    is_carried = (likelihoods > _LIVES_ON) & (candidates.features["names another year"] == 0)
    carried = zip(candidates.targets[is_carried].tolist(), candidates.priors[is_carried].tolist(), strict=True)
    # A sentence does not live on in one that leaves out its assurance.
    living = {
        prior for own, prior in carried if assurances(read(before[prior]["text"])) <= assurances(read(now[own]["text"]))
    }
    return counterparts, living


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_bytes())
