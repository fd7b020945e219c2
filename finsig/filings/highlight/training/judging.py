"""Score highlighters on labelled pairs, and say whether one beats the current one."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from finsig.config.places import Place
from finsig.errors import FinsigError
from finsig.filings.highlight import metrics
from finsig.filings.highlight.builtin import PARAMETERS
from finsig.filings.highlight.highlighter import WordPair, highlight
from finsig.filings.highlight.labels import LabelledPair
from finsig.filings.highlight.loading import load_highlighter
from finsig.filings.highlight.pair_files import read_objects
from finsig.filings.highlight.training.splits import Scores, unseen
from finsig.lake.copies import on_disk
from finsig.lake.lake import Lake
from finsig.lake.registry import Registry
from finsig.neural.judging import wins

REFERENCES = ("original", "empty", "same", "random")
FEWEST_PAIRS = 20


@dataclass(frozen=True)
class Candidate:
    """Something to evaluate: a highlighter, or a file with the scores that some other system gave."""

    path: Path

    @classmethod
    def named(cls, name: str | Place | None, lake: Lake) -> "Candidate":
        return cls(on_disk(Registry(lake, "highlighter").find(name) or PARAMETERS))

    @property
    def is_file_of_scores(self) -> bool:
        return self.path.suffix.lower() == ".jsonl"

    @property
    def name(self) -> str:
        return self.path.name if self.is_file_of_scores else load_highlighter(self.path).name

    @property
    def fitted_on(self) -> Sequence[str]:
        return () if self.is_file_of_scores else load_highlighter(self.path).fitted_on

    def scores(self, pairs: Sequence[LabelledPair], reference: str = "original") -> Scores:
        if not self.is_file_of_scores:
            return highlight(
                load_highlighter(self.path), with_reference([labelled.pair for labelled in pairs], reference)
            )
        if reference != "original":
            raise FinsigError(f"{self.path} holds fixed scores, so its reference cannot be changed")
        by_id = {str(fields.get("id")): fields.get("scores") for _, fields in read_objects(self.path)}
        return [self._validated(by_id.get(pair.id), pair) for pair in pairs]

    def _validated(self, scores: object, pair: LabelledPair) -> list[float]:
        fits = isinstance(scores, list) and len(scores) == len(pair.pair.target)
        if not (isinstance(scores, list) and fits and all(isinstance(score, int | float) for score in scores)):
            raise FinsigError(f"{self.path} has no score for each word of the pair {pair.id}")
        return scores


def with_reference(pairs: Sequence[WordPair], reference: str) -> list[WordPair]:
    """Replace each pair's reference, as in the ablations in table 4 of Ju et al.

    The new reference is nothing ("empty"), the target itself ("same"), or the reference of another pair ("random").
    """
    if reference not in REFERENCES:
        raise FinsigError(f"there is no reference {reference!r}: choose from {', '.join(REFERENCES)}")
    rng = random.Random(0)
    changed = []
    for index, pair in enumerate(pairs):
        other = pairs[(index + rng.randrange(1, max(2, len(pairs)))) % len(pairs)]
        words = {"original": pair.reference, "empty": [], "same": pair.target, "random": other.reference}[reference]
        changed.append(WordPair(words, pair.target))
    return changed


@dataclass(frozen=True)
class Evaluation:
    results: dict[str, metrics.HighlightResult]
    lead: dict[str, metrics.HighlightResult] | None
    """The model's lead over the rival, compared pair by pair. It is None if there is no rival."""
    calibration: tuple[float, float]
    left_out: int
    """The number of pairs that were not scored because the model or the rival was fitted on them."""


def evaluate(
    pairs: Sequence[LabelledPair], model: Candidate, rival: Candidate | None = None, reference: str = "original"
) -> Evaluation:
    """Evaluate on the pairs that neither model was fitted on, since a score on training pairs would say nothing."""
    unseen_pairs = unseen(pairs, model.fitted_on, rival.fitted_on if rival else ())
    if not any(pair.keywords for pair in unseen_pairs):
        raise FinsigError("every labelled pair is of a company that a model was fitted on")
    scores = model.scores(unseen_pairs, reference)
    lead = metrics.evaluate(unseen_pairs, scores, less=rival.scores(unseen_pairs, reference)) if rival else None
    return Evaluation(
        metrics.evaluate(unseen_pairs, scores),
        lead,
        metrics.calibration(unseen_pairs, scores),
        len(pairs) - len(unseen_pairs),
    )


def challenge(
    version: str, pairs: Sequence[LabelledPair], lake: Lake, needs_clear_lead: bool
) -> tuple[bool, Evaluation]:
    """Whether the version beats the current one. A lead is clear if its 95% interval lies above zero."""
    evaluation = evaluate(pairs, Candidate.named(version, lake), Candidate.named("current", lake))
    assert evaluation.lead is not None
    lead = evaluation.lead["all"]
    if lead.pairs < FEWEST_PAIRS:
        raise FinsigError(f"only {lead.pairs} labelled pairs are new to both models, and {FEWEST_PAIRS} are needed")
    is_clear = lead.r_precision.low > 0 or lead.pcc.low > 0
    return wins([lead.r_precision.mean, lead.pcc.mean]) and (is_clear or not needs_clear_lead), evaluation
