"""Score planners and writers on the claims that were held out from them, and compare them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from finsig.calls.claims.terms import Lexicon
from finsig.calls.planning import baselines, metrics
from finsig.calls.planning.context import ClaimContext, Planner, choose, indicators
from finsig.calls.planning.loading import StoredWriter, load_planner, load_writer
from finsig.calls.planning.metrics import GroupScores
from finsig.calls.planning.training import examples as claim_examples
from finsig.calls.planning.training.examples import ClaimDataset, ClaimExample
from finsig.config.places import Place
from finsig.config.training import Sampling
from finsig.errors import FinsigError
from finsig.lake.lake import Lake
from finsig.lake.registry import Registry
from finsig.neural.judging import wins

_DRAFTS_SCORED = 300
_CLEAR_LEAD = 0.01
SETTINGS = {True: "before the claim", False: "whole premise"}
"""Names a method's input, by whether the input includes the call. "whole premise" is the paper's setting."""


@dataclass(frozen=True)
class ClaimResult:
    method: str
    given: str
    splits: dict[str, GroupScores]

    @property
    def overall(self) -> metrics.Scores:
        return self.splits["all"].scores


@dataclass(frozen=True)
class ClaimJudge:
    """Scores models on a lake's held-out claims, or on a `sample` of so many of them."""

    lake: Lake
    sampling: Sampling
    years: range | None = None
    sample: int | None = None

    def evaluate_planner(self, place: Place | None, split: str | None = None) -> list[ClaimResult]:
        """Score a planner and the baselines, both before the claim and on the whole premise."""
        planner = load_planner(place)
        if split and planner.split not in (None, split):
            raise FinsigError(f"{planner.name} was trained with --split {planner.split}, so it has seen that test set")
        examples = self._held_out_from([planner], self.sample)
        return [
            result
            for with_call in SETTINGS
            for result in (score_planner(planner, examples, with_call), *score_baselines(examples, with_call))
        ]

    def evaluate_writers(self, places: Sequence[Place], whole_premise: bool) -> list[ClaimResult]:
        writers = list(map(load_writer, places))
        return score_writers(writers, self._held_out_from(writers, self.sample or _DRAFTS_SCORED), whole_premise)

    def challenge(
        self, kind: str, version: str, whole_premise: bool, needs_clear_lead: bool
    ) -> tuple[bool, list[ClaimResult]]:
        """Say whether the version beats the current one, and give the scores. The first writer needs none."""
        registry, results = Registry(self.lake, kind), []
        challenger, holder = registry.find(version), registry.find(None)
        if kind == "planner" and challenger != holder:
            planners = [load_planner(challenger), load_planner(holder)]
            examples = self._held_out_from(planners, self.sample)
            results = [score_planner(planner, examples, with_call=True) for planner in planners]
        elif challenger and holder and challenger != holder:
            results = self.evaluate_writers([challenger, holder], whole_premise)
        return not results or beats(results[0], results[1], _CLEAR_LEAD * needs_clear_lead), results

    def _held_out_from(self, models: Sequence[Planner | StoredWriter], sample: int | None) -> ClaimDataset:
        """Load examples with the first model's labels, and with a test set that none of the models was fitted on."""
        splits = [model.split for model in models if model.split] or [self.sampling.split]
        examples = claim_examples.load(self.lake, models[0].labels, splits, self.years)
        examples.require_enough("test")
        return ClaimDataset(examples.labels, examples.train, examples.validation, _in_order(examples.test[:sample]))


def _in_order(examples: Sequence[ClaimExample]) -> list[ClaimExample]:
    return sorted(examples, key=lambda example: example.key)


def score_planner(planner: Planner, examples: ClaimDataset, with_call: bool) -> ClaimResult:
    chosen = choose(
        planner.probabilities([example.model_input(with_call) for example in examples.test]),
        planner.threshold(with_call),
    )
    terms = [[label for label, is_chosen in zip(planner.labels, row, strict=True) if is_chosen] for row in chosen]
    return _result(planner.name, indicators(terms, examples.labels), examples, with_call)


def score_baselines(examples: ClaimDataset, with_call: bool) -> list[ClaimResult]:
    parts = examples.train, examples.validation, examples.test
    train, validation, test = ([example.model_input(with_call) for example in part] for part in parts)
    results = [_result("copy", baselines.copy(test, examples.labels), examples, with_call)]
    if train and validation:
        probabilities = baselines.tf_idf(train, examples.truth(examples.train), validation + test, examples.labels)
        threshold = metrics.best_threshold(examples.truth(examples.validation), probabilities[: len(validation)])
        results.append(_result("TF-IDF", choose(probabilities[len(validation) :], threshold), examples, with_call))
    return results


def _result(method: str, chosen: np.ndarray, examples: ClaimDataset, with_call: bool) -> ClaimResult:
    truth = examples.truth(examples.test)
    in_premise = baselines.copy([example.model_input(with_call) for example in examples.test], examples.labels)
    splits = metrics.by_appearance(
        truth, in_premise, lambda indices: metrics.f1_scores(truth[indices], chosen[indices])
    )
    return ClaimResult(method, SETTINGS[with_call], splits)


def score_writers(writers: Sequence[StoredWriter], examples: ClaimDataset, whole_premise: bool) -> list[ClaimResult]:
    """Score each writer, and the baseline that copies the premise as its draft."""
    contexts = [example.model_input(not whole_premise).alone() for example in examples.test]
    drafts = {writer.name: writer.drafter.drafts(contexts) for writer in writers}
    drafts["copy"] = [context.premise for context in contexts]
    # Find terms in drafts with all the terms of the lake, not only the labels. Otherwise "gross margin" would count as
    # "margin" in a draft, although it does not in a claim.
    claims = (example.claim for part in (examples.train, examples.validation, examples.test) for example in part)
    lexicon = Lexicon({term for claim in claims for term in (*claim["terms"], *claim["premise_terms"])})
    setting = SETTINGS[not whole_premise]
    return [
        ClaimResult(name, setting, _score_drafts(texts, contexts, examples, lexicon)) for name, texts in drafts.items()
    ]


def _score_drafts(
    drafts: Sequence[str], contexts: Sequence[ClaimContext], examples: ClaimDataset, lexicon: Lexicon
) -> dict[str, GroupScores]:
    truth, drafted = examples.truth(examples.test), indicators(list(map(lexicon.terms, drafts)), examples.labels)

    def measure(indices: np.ndarray) -> metrics.Scores:
        claims = [examples.test[index].claim["claim"] for index in indices]
        return metrics.draft_scores(truth[indices], drafted[indices], claims, [drafts[index] for index in indices])

    return metrics.by_appearance(truth, baselines.copy(contexts, examples.labels), measure)


def beats(challenger: ClaimResult, holder: ClaimResult, lead: float = 0) -> bool:
    """Compare by the first two measures: micro- and macro-F1 for planners, and ALL and LEAST for writers."""
    margins = [ours - theirs for ours, theirs in zip(challenger.overall.values(), holder.overall.values(), strict=True)]
    return wins(margins[:2]) and max(margins[:2]) >= lead
