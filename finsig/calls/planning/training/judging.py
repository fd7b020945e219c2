"""Score planners and writers on the claims that were held out from them, and promote one only if it wins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from finsig.calls.claims.terms import Lexicon
from finsig.calls.planning import baselines, metrics
from finsig.calls.planning.context import ClaimContext, Planner, choose, indicators
from finsig.calls.planning.loading import StoredWriter
from finsig.calls.planning.metrics import GroupScores
from finsig.calls.planning.training import examples as claim_examples
from finsig.calls.planning.training.examples import ClaimDataset, ClaimExample
from finsig.config.settings import Settings
from finsig.lake.lake import Lake
from finsig.neural.judging import wins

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


def held_out_from(models: Sequence[Planner | StoredWriter], settings: Settings, sample: int | None) -> ClaimDataset:
    """Load examples with the first model's labels, and with a test set that none of the models was fitted on."""
    splits = [model.split for model in models if model.split] or [settings.split]
    examples = claim_examples.load(Lake.open(settings.lake), models[0].labels, splits, settings.years)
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


def beats(challenger: ClaimResult, holder: ClaimResult) -> bool:
    """Compare by the first two measures: micro- and macro-F1 for planners, and ALL and LEAST for writers."""
    margins = [ours - theirs for ours, theirs in zip(challenger.overall.values(), holder.overall.values(), strict=True)]
    return wins(margins[:2])
