"""Train a planner or a writer on the lake's claims, and keep it as a version in the lake."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from finsig.calls.planning import baselines, metrics, preprocessing
from finsig.calls.planning.context import ClaimContext
from finsig.calls.planning.loading import WEIGHTS
from finsig.calls.planning.training import examples as claim_examples
from finsig.calls.planning.training.examples import ClaimDataset, ClaimExample
from finsig.config.training import ClaimModelSettings, Sampling
from finsig.errors import FinsigError
from finsig.lake.destination import Destination
from finsig.neural import hub
from finsig.progress import Progress
from finsig.text.hashing import fingerprint

if TYPE_CHECKING:
    from finsig.calls.planning.transformers import Classifier, Drafter, PremiseExample

NAMED = {
    "bert": "google-bert/bert-base-uncased",
    "linkbert": "michiyasunaga/LinkBERT-base",
    "finbert": "yiyanghkust/finbert-tone",
    "minilm": hub.DEFAULT_ENCODER,
    "t5": "google-t5/t5-base",
    "bart": "facebook/bart-base",
}
"""Short names for the models in table 8 of Chen and Takamura, and for an encoder that suits a CPU."""
_EPOCHS = {"default": 1, "paper": 3}
_MOST_WORDS = {"default": 80, "paper": 200}
_BATCH = {"planner": 32, "writer": 8}
_RATE, _RATE_BY_NAME = 5e-5, {"t5": 3e-4, "minilm": 2e-4}
"""T5 was trained with Adafactor, and MiniLM is narrow. Both barely move at the rate that suits the others."""
_PREMISE_SHARE = 0.5
"""An encoder's target for a term is this much that the premise has it, and for the rest that the claim does.

A rare term stands in too few claims for an encoder to learn from them alone even which word it is.
"""


@dataclass(frozen=True)
class ClaimModelRecipe:
    """The options for training a planner or a writer. The fields are written to the model's card and hashed."""

    encoder: str | None
    """The pretrained model to start from, or None to train the small network of `network.py`."""
    preprocessing: str
    most_words: int
    whole_premise: bool
    """Whether the model also reads the sentences after the claim, as it does in the paper."""
    steps: int | None
    claims: int | None
    learning_rate: float
    split: str
    seed: int

    @classmethod
    def chosen(cls, kind: str, settings: ClaimModelSettings, sampling: Sampling) -> "ClaimModelRecipe":
        settings.require_steps()
        wants_encoder = settings.recipe == "paper" or settings.preprocessing
        name = settings.base_model or ("bart" if kind == "writer" else "bert" if wants_encoder else None)
        encoder = name and (name if Path(name).is_dir() else NAMED.get(name.lower(), name))
        rates = (rate for part, rate in _RATE_BY_NAME.items() if part in (encoder or "").lower())
        return cls(
            encoder,
            preprocessing.method_named(settings.preprocessing or preprocessing.BEST),
            _MOST_WORDS[settings.recipe],
            settings.recipe == "paper",
            settings.train_steps,
            settings.train_pairs,
            settings.learning_rate or next(rates, _RATE),
            sampling.split,
            sampling.seed,
        )

    def view(self, example: ClaimExample) -> ClaimContext:
        return ClaimContext.as_in_paper(example.claim) if self.whole_premise else example.context.alone()


@dataclass(frozen=True)
class ClaimModelTraining:
    """A run that trains a planner or a writer. Its inputs have been read and validated."""

    version: str
    settings: ClaimModelSettings
    recipe: ClaimModelRecipe
    examples: ClaimDataset
    destination: Destination

    @classmethod
    def prepare(
        cls,
        destination: Destination,
        settings: ClaimModelSettings,
        sampling: Sampling,
        years: range | None,
        name: str | None,
    ) -> "ClaimModelTraining":
        lake, kind = destination.lake, destination.kind
        recipe = ClaimModelRecipe.chosen(kind, settings, sampling)
        if recipe.encoder:
            hub.download(recipe.encoder)
        examples = claim_examples.load(lake, sampling.label_set, [recipe.split], years).cut(recipe.claims)
        examples.require_enough("train", *(["validation"] if kind == "planner" else []))
        version = name or f"{settings.recipe}-{fingerprint(asdict(recipe), examples.digest)[:8]}"
        destination.registry.folder(version)
        if version in destination.registry.versions():
            card = destination.registry.card(version)
            if (card["recipe"], tuple(card["labels"])) != (asdict(recipe), examples.labels):
                raise FinsigError(f"the lake has another {kind} named {version}: choose a new name")
        return cls(version, settings, recipe, examples, destination)

    def run(self, progress: Progress) -> None:
        if self.version in self.destination.registry.versions():
            return
        if self.destination.kind == "writer":
            self._train_writer(progress)
        elif self.recipe.encoder:
            self._train_classifier(self.recipe.encoder, progress)
        else:
            self._train_network(progress)

    def _train_network(self, progress: Progress) -> None:
        from safetensors.numpy import save_file

        from finsig.calls.planning import evidence, network
        from finsig.calls.planning.training.network_fit import fit_head

        # Sorting puts each call's claims together, so that each call is indexed only once.
        train, labels = sorted(self.examples.train, key=lambda example: example.key), self.examples.labels
        _, companies = np.unique([example.claim["ticker"] for example in train], return_inverse=True)
        weights: dict[str, np.ndarray] = {}
        with progress("planner", len(network.HEADS)) as advance:
            for with_call, head in network.HEADS.items():
                features = evidence.gather([example.model_input(with_call) for example in train], labels)
                fitted = fit_head(features, self.examples.truth(train), companies, self.recipe.seed)
                weights |= {f"{head}.{name}": array for name, array in fitted.items()}
                advance(1)
        thresholds = self._thresholds(lambda contexts: network.probabilities(weights, contexts, labels))
        self._save(lambda folder: save_file(weights, folder / WEIGHTS), len(train), thresholds=thresholds)

    def _train_classifier(self, encoder: str, progress: Progress) -> None:
        from finsig.calls.planning.transformers import Classifier, PremiseExample

        recipe, train = self.recipe, self.examples.train
        contexts = list(map(recipe.view, train))
        in_premise = baselines.copy(contexts, self.examples.labels)
        targets = _PREMISE_SHARE * in_premise + (1 - _PREMISE_SHARE) * self.examples.truth(train)
        model = Classifier.for_labels(encoder, recipe.preprocessing, recipe.most_words, recipe.seed, targets.mean(0))
        examples = list(map(PremiseExample, model.tokenize(contexts), targets))
        with self._fitted(model, examples, progress):
            self._save(model.save, len(train), thresholds=self._thresholds(model.probabilities))

    def _train_writer(self, progress: Progress) -> None:
        from finsig.calls.planning.transformers import Drafter, PremiseExample

        recipe = self.recipe
        train = [example for example in self.examples.train if recipe.view(example).premise]
        if not train or not recipe.encoder:
            raise FinsigError("no claim in the lake has a premise before it to draft from")
        model = Drafter.pretrained(recipe.encoder, recipe.preprocessing, recipe.most_words, recipe.seed)
        targets = model.targets([example.claim["claim"] for example in train])
        with self._fitted(
            model, list(map(PremiseExample, model.tokenize(list(map(recipe.view, train))), targets)), progress
        ):
            self._save(model.save, len(train))

    @contextmanager
    def _fitted(
        self, model: "Classifier | Drafter", examples: Sequence["PremiseExample"], progress: Progress
    ) -> Iterator[None]:
        """Train the model, and keep the checkpoint until the `with` block has saved it, so a kill loses no training."""
        from finsig.neural.loop import Schedule, fit

        kind, recipe = self.destination.kind, self.recipe
        steps = recipe.steps or _EPOCHS[self.settings.recipe] * math.ceil(len(examples) / _BATCH[kind])
        schedule = Schedule(steps, _BATCH[kind], recipe.learning_rate, ramp=0.1, seed=recipe.seed)
        name = f"{kind}-{fingerprint(asdict(recipe), self.examples.digest)}"
        with self.destination.lake.store.partial(name) as checkpoint:
            with progress(kind, steps) as advance:
                fit(model, examples, model.loss, schedule, checkpoint, advance, model.boosts(recipe.learning_rate))
            yield
            checkpoint.unlink()

    def _thresholds(self, predict: Callable[[Sequence[ClaimContext]], np.ndarray]) -> dict[str, float]:
        validation = sorted(self.examples.validation, key=lambda example: example.key)
        truth = self.examples.truth(validation)
        return {
            name: metrics.best_threshold(truth, predict([example.model_input(with_call) for example in validation]))
            for name, with_call in (("with_call", True), ("alone", False))
        }

    def _save(self, write_files: Callable[[Path], None], trained_on: int, **card_fields: object) -> None:
        card = {
            "trained_through": self.examples.trained_through,
            "recipe": asdict(self.recipe),
            "data": {"training_claims": trained_on, "validation_claims": len(self.examples.validation)},
            "labels": self.examples.labels,
        }
        self.destination.save(self.version, write_files, card | card_fields)
