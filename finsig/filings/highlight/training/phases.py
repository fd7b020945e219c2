"""The phases of a highlighter's training: a warm-up on e-SNLI, then the lake's pairs, then a team's labels."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar

from finsig.errors import FinsigError
from finsig.filings.highlight.highlighter import logistic
from finsig.filings.highlight.labels import PairExample
from finsig.filings.highlight.trained import Blend, Scoring, load_partner
from finsig.filings.highlight.training.edits import with_edits
from finsig.filings.highlight.training.feature_fit import fit_features
from finsig.filings.highlight.training.recipes import HighlighterRecipe
from finsig.filings.highlight.word_tokens import to_input, to_token_labels
from finsig.lake.store import Store
from finsig.neural.loop import Schedule
from finsig.neural.scorer import TokenScorer
from finsig.neural.scorer_training import TokenExample, train
from finsig.progress import Progress
from finsig.text.hashing import fingerprint

_LABEL_BATCH = 8
_EDITED_SHARE = 0.3


class HighlighterTrainer:
    """Takes an encoder through the phases of training.

    Each phase has a checkpoint. Its name is a hash of the encoder and of the data and schedule of every phase so far,
    so only an identical run resumes from it.
    """

    def __init__(self, recipe: HighlighterRecipe, idf: Mapping[str, float], store: Store, progress: Progress) -> None:
        self._recipe, self._store, self._progress = recipe, store, progress
        self.scorer = TokenScorer.pretrained(recipe.encoder, recipe.seed, recipe.layers)
        self.partner: dict[str, Any] = {"rarity": dict(idf)}
        self.scoring = Scoring(recipe.with_diff, recipe.partner_share)
        self._history = fingerprint(recipe.encoder, recipe.layers, recipe.with_diff)
        self._disposable_checkpoints: list[str] = []

    @property
    def highlighter(self) -> Blend:
        return Blend(self.scorer, load_partner(self.partner), self.scoring)

    def fork(self) -> "HighlighterTrainer":
        forked = copy.copy(self)
        forked.scorer = TokenScorer(copy.deepcopy(self.scorer.encoder), self.scorer.tokenizer)
        forked.scorer.load_state_dict(self.scorer.state_dict())
        return forked

    def warm_up(self, examples: Sequence[PairExample]) -> None:
        """Train on e-SNLI. The checkpoint is kept, so every later run with this encoder and schedule starts from it."""
        self._learn("warm-up", examples, self._schedule(self._recipe.warm_up_steps))

    def adapt(self, examples: Sequence[PairExample]) -> None:
        schedule = self._schedule(self._recipe.steps)
        examples = [example for example in examples if sum(map(len, example.pair)) <= self._recipe.longest_pair]
        self._disposable_checkpoints.append(self._learn("in-domain", examples, schedule, soft=self._recipe.soft_labels))

    def learn_labels(self, examples: Sequence[PairExample]) -> None:
        seed = self._recipe.seed
        mixed = with_edits(examples, seed, _EDITED_SHARE)
        steps = self._recipe.label_epochs * math.ceil(len(mixed) / _LABEL_BATCH)
        self._disposable_checkpoints.append(
            self._learn("labels", mixed, replace(self._schedule(steps), batch_size=_LABEL_BATCH))
        )
        if self.scoring.partner_share:
            self.partner = fit_features(with_edits(examples, seed), self.partner["rarity"], seed)

    def calibrate(self, examples: Sequence[PairExample]) -> None:
        """Fit the scale and the shift that turn logits into scores.

        The shift makes as many words score 0.5 or more as have a graded label of 0.5 or more. The scale is the slope
        around that point with the lowest cross-entropy.
        """
        usable = self._short_enough(examples)
        logits = np.concatenate(self.highlighter.logits([example.pair for example in usable]))
        labels = np.concatenate([example.labels for example in usable])
        middle = float(np.quantile(logits, np.mean(labels < 0.5)))

        def loss(scale: float) -> float:
            scaled = scale * (logits - middle)
            return float(np.mean(np.logaddexp(0, scaled) - labels * scaled))

        scale = round(float(minimize_scalar(loss, bounds=(0.01, 100)).x), 4)
        self.scoring = replace(self.scoring, scale=scale, shift=round(-scale * middle, 4))

    def discard_checkpoints(self) -> None:
        for name in self._disposable_checkpoints:
            with self._store.partial(name) as checkpoint:
                checkpoint.unlink(missing_ok=True)

    def _schedule(self, steps: int) -> Schedule:
        recipe = self._recipe
        return Schedule(steps, recipe.batch_size, recipe.learning_rate, recipe.ramp, recipe.seed)

    def _short_enough(self, examples: Sequence[PairExample]) -> list[PairExample]:
        """Leave out the rare pair that is too long for the encoder to read at once."""
        return [example for example in examples if sum(map(len, example.pair)) <= self.scorer.tokenize.capacity]

    def _learn(self, phase: str, examples: Sequence[PairExample], schedule: Schedule, soft: bool = False) -> str:
        examples = self._short_enough(examples)
        if not examples:
            raise FinsigError(f"every pair for the {phase} phase is too long to train on")
        inputs = [to_input(self.scorer, example.pair, self._recipe.with_diff) for example in examples]
        token_examples = [
            TokenExample(encoded, to_token_labels(encoded, example.pair, example.labels))
            for encoded, example in zip(inputs, examples, strict=True)
        ]
        if soft:
            # The teacher is this same encoder, as the warm-up left it. It labels every token of the target.
            for index, logits in enumerate(self.scorer.predict(inputs)):
                pair = examples[index].pair
                in_target = to_token_labels(inputs[index], pair, np.zeros(len(pair.target)))
                token_examples[index] = replace(token_examples[index], soft_labels=logistic(logits) + in_target)
        data = [(example.pair, example.labels.tolist()) for example in examples]
        self._history = fingerprint(self._history, asdict(schedule), soft, data)
        name = f"{phase}-{self._history}"
        with self._store.partial(name) as checkpoint, self._progress(phase, schedule.steps) as advance:
            train(self.scorer, token_examples, schedule, checkpoint, advance)
        return name
