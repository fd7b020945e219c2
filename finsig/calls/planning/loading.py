"""Load a planner or a writer from a folder. Its name is read at once, but its weights load only when first used."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from finsig.calls.planning.builtin import BuiltInPlanner
from finsig.calls.planning.context import ClaimContext, Planner
from finsig.config.places import Place
from finsig.errors import FinsigError
from finsig.lake.copies import on_disk
from finsig.lake.registry import CARD, read_card

if TYPE_CHECKING:
    from finsig.calls.planning.transformers import Drafter

WEIGHTS = "model.safetensors"


class _Stored:
    def __init__(self, folder: Path, kind: str) -> None:
        self._folder = folder
        self.card: Mapping[str, Any] = read_card(folder, kind)
        if not (folder / WEIGHTS).is_file():
            raise FinsigError(f"the model in {folder} is incomplete: it has no {WEIGHTS}")
        self.name: str = self.card["name"]
        self.labels: Sequence[str] = self.card["labels"]
        self.split: str | None = self.card["recipe"]["split"]


class StoredPlanner(_Stored):
    def threshold(self, with_call: bool) -> float:
        return self.card["thresholds"]["with_call" if with_call else "alone"]

    def probabilities(self, contexts: Sequence[ClaimContext]) -> np.ndarray:
        return self._predict(contexts) if contexts else np.zeros((0, len(self.labels)))

    @cached_property
    def _predict(self) -> Callable[[Sequence[ClaimContext]], np.ndarray]:
        recipe = self.card["recipe"]
        if recipe["encoder"]:
            from finsig.calls.planning.transformers import Classifier

            return Classifier.load(self._folder, recipe["preprocessing"], recipe["most_words"]).probabilities
        from safetensors.numpy import load_file

        from finsig.calls.planning import network

        weights = load_file(self._folder / WEIGHTS)
        return lambda contexts: network.probabilities(weights, contexts, self.labels)


class StoredWriter(_Stored):
    @cached_property
    def drafter(self) -> "Drafter":
        from finsig.calls.planning.transformers import Drafter

        recipe = self.card["recipe"]
        return Drafter.load(self._folder, recipe["preprocessing"], recipe["most_words"])


def load_planner(place: Place | None) -> Planner:
    if place is None:
        return BuiltInPlanner()
    card = on_disk(place) / CARD
    return _load_planner(card.parent, card.stat().st_mtime_ns if card.is_file() else 0)


@lru_cache(maxsize=2)
def _load_planner(folder: Path, modified: int) -> StoredPlanner:
    return StoredPlanner(folder, "planner")


def load_writer(place: Place) -> StoredWriter:
    return StoredWriter(on_disk(place), "writer")
