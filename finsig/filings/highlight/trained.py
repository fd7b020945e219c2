"""A trained highlighter: an encoder, blended with a partner that reads word features, and calibrated."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from finsig.errors import FinsigError
from finsig.filings.highlight.builtin import FeatureHighlighter
from finsig.filings.highlight.highlighter import WordPair, logistic
from finsig.filings.highlight.rules import Rules
from finsig.lake.models import read_card

if TYPE_CHECKING:
    from finsig.neural.scorer import TokenScorer

PARTNER = "partner.json"
_FILES = (PARTNER, "model.safetensors", "config.json", "tokenizer.json")


def load_partner(parameters: Mapping[str, Any]) -> FeatureHighlighter | Rules:
    """Networks over word features where there were labels to fit them on, and else the rules."""
    return FeatureHighlighter.from_parameters(parameters) if "hidden" in parameters else Rules(parameters["rarity"])


@dataclass(frozen=True)
class Scoring:
    """How the encoder's logits become scores."""

    with_diff: bool
    partner_share: float
    scale: float = 1
    shift: float = 0


@dataclass(frozen=True)
class Blend:
    scorer: "TokenScorer"
    partner: FeatureHighlighter | Rules
    scoring: Scoring
    name: str = "unsaved"
    fitted_on: Sequence[str] = ()

    @property
    def window(self) -> int:
        """Words average under two pieces each, so both sides fit with room to spare."""
        return self.scorer.tokenize.capacity // 4

    def score(self, pairs: Sequence[WordPair]) -> list[np.ndarray]:
        return [logistic(self.scoring.scale * logits + self.scoring.shift) for logits in self.logits(pairs)]

    def logits(self, pairs: Sequence[WordPair]) -> list[np.ndarray]:
        from finsig.filings.highlight.word_tokens import word_logits

        own, share = word_logits(self.scorer, pairs, self.scoring.with_diff), self.scoring.partner_share
        if not share:
            return own
        return [(1 - share) * one + share * other for one, other in zip(own, self.partner.logits(pairs), strict=True)]


class StoredHighlighter:
    """A model's folder. Its name is known at once; torch and the weights load when it first scores."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.card: Mapping[str, Any] = read_card(folder, "highlighter")
        if missing := [name for name in _FILES if not (folder / name).is_file()]:
            raise FinsigError(f"the model in {folder} is incomplete: it has no {missing[0]}")
        self.name: str = self.card["name"]
        self.fitted_on: Sequence[str] = self.card["fitted_on"]

    @cached_property
    def _blend(self) -> Blend:
        from finsig.neural.scorer import TokenScorer

        partner = load_partner(json.loads((self._folder / PARTNER).read_bytes()))
        return Blend(TokenScorer.load(self._folder), partner, Scoring(**self.card["scoring"]))

    @property
    def window(self) -> int:
        return self._blend.window

    def score(self, pairs: Sequence[WordPair]) -> list[np.ndarray]:
        return self._blend.score(pairs)
