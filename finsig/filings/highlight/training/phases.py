"""The phases in which a highlighter learns: warm-up, the lake's pairs, and a team's labels."""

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
    """An encoder in training. Each phase has a checkpoint, named for all that has led up to it."""

    def __init__(self, recipe: HighlighterRecipe, idf: Mapping[str, float], store: Store, progress: Progress) -> None:
        self._recipe, self._store, self._progress = recipe, store, progress
        self.scorer = TokenScorer.pretrained(recipe.encoder, recipe.seed, recipe.layers)
        self.partner: dict[str, Any] = {"rarity": dict(idf)}
        self.scoring = Scoring(recipe.with_diff, recipe.partner_share)
        self._history = fingerprint(recipe.encoder, recipe.layers, recipe.with_diff)
        self._spent: list[str] = []

    @property
    def highlighter(self) -> Blend:
        return Blend(self.scorer, load_partner(self.partner), self.scoring)

    def fork(self) -> "HighlighterTrainer":
        twin = copy.copy(self)
        twin.scorer = TokenScorer(copy.deepcopy(self.scorer.encoder), self.scorer.tokenizer)
        twin.scorer.load_state_dict(self.scorer.state_dict())
        return twin

    def warm_up(self, examples: Sequence[PairExample]) -> None:
        """Its checkpoint is kept: every later run with this encoder and schedule starts from it."""
        self._learn("warm-up", examples, self._schedule(self._recipe.warm_up_steps))

    def adapt(self, examples: Sequence[PairExample]) -> None:
        schedule = self._schedule(self._recipe.steps)
        examples = [one for one in examples if sum(map(len, one.pair)) <= self._recipe.longest_pair]
        self._spent.append(self._learn("in-domain", examples, schedule, soft=self._recipe.soft_labels))

    def learn_labels(self, examples: Sequence[PairExample]) -> None:
        seed = self._recipe.seed
        mixed = with_edits(examples, seed, _EDITED_SHARE)
        steps = self._recipe.label_epochs * math.ceil(len(mixed) / _LABEL_BATCH)
        self._spent.append(self._learn("labels", mixed, replace(self._schedule(steps), batch_size=_LABEL_BATCH)))
        if self.scoring.partner_share:
            self.partner = fit_features(with_edits(examples, seed), self.partner["rarity"], seed)

    def calibrate(self, examples: Sequence[PairExample]) -> None:
        """Put 0.5 where as many words pass it as in these graded labels, and fit the slope around it."""
        fitting = self._fitting(examples)
        logits = np.concatenate(self.highlighter.logits([example.pair for example in fitting]))
        labels = np.concatenate([example.labels for example in fitting])
        middle = float(np.quantile(logits, np.mean(labels < 0.5)))

        def loss(scale: float) -> float:
            scaled = scale * (logits - middle)
            return float(np.mean(np.logaddexp(0, scaled) - labels * scaled))

        scale = round(float(minimize_scalar(loss, bounds=(0.01, 100)).x), 4)
        self.scoring = replace(self.scoring, scale=scale, shift=round(-scale * middle, 4))

    def discard_checkpoints(self) -> None:
        for name in self._spent:
            with self._store.partial(name) as checkpoint:
                checkpoint.unlink(missing_ok=True)

    def _schedule(self, steps: int) -> Schedule:
        recipe = self._recipe
        return Schedule(steps, recipe.batch_size, recipe.learning_rate, recipe.ramp, recipe.seed)

    def _fitting(self, examples: Sequence[PairExample]) -> list[PairExample]:
        """The rare pair that is too long to be read at once is left out of training."""
        return [one for one in examples if sum(map(len, one.pair)) <= self.scorer.tokenize.capacity]

    def _learn(self, phase: str, examples: Sequence[PairExample], schedule: Schedule, soft: bool = False) -> str:
        examples = self._fitting(examples)
        if not examples:
            raise FinsigError(f"every pair for the {phase} phase is too long to train on")
        inputs = [to_input(self.scorer, example.pair, self._recipe.with_diff) for example in examples]
        lessons = [
            TokenExample(given, to_token_labels(given, one.pair, one.labels))
            for given, one in zip(inputs, examples, strict=True)
        ]
        if soft:
            # The teacher is this very encoder as the warm-up left it. It labels every piece of the target.
            for at, logits in enumerate(self.scorer.predict(inputs)):
                pair = examples[at].pair
                in_target = to_token_labels(inputs[at], pair, np.zeros(len(pair.target)))
                lessons[at] = replace(lessons[at], soft_labels=logistic(logits) + in_target)
        data = [(one.pair, one.labels.tolist()) for one in examples]
        self._history = fingerprint(self._history, asdict(schedule), soft, data)
        name = f"{phase}-{self._history}"
        with self._store.partial(name) as checkpoint, self._progress(phase, schedule.steps) as advance:
            train(self.scorer, lessons, schedule, checkpoint, advance)
        return name
