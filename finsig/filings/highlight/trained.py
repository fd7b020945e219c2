"""A trained highlighter. An encoder's logits are blended with the logits of a partner model, and then calibrated.

The partner is a small model that reads the word features of `features.py`.
"""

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
from finsig.lake.registry import read_card

if TYPE_CHECKING:
    from finsig.neural.scorer import TokenScorer

PARTNER = "partner.json"
_FILES = (PARTNER, "model.safetensors", "config.json", "tokenizer.json")


def load_partner(parameters: Mapping[str, Any]) -> FeatureHighlighter | Rules:
    """Return the feature networks if the model had labels to fit them on, and otherwise the rules."""
    return FeatureHighlighter.from_parameters(parameters) if "hidden" in parameters else Rules(parameters["rarity"])


@dataclass(frozen=True)
class Scoring:
    """How the encoder's logits become scores. The model's card stores these fields by name."""

    with_diff: bool
    """Whether the encoder is told each word's diff status."""
    partner_share: float
    """The partner's weight in the blended logit, which is then multiplied by `scale` and moved by `shift`."""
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
        """A word has fewer than two tokens on average, so both sides fit the encoder with room to spare."""
        return self.scorer.tokenize.capacity // 4

    def score(self, pairs: Sequence[WordPair]) -> list[np.ndarray]:
        return [logistic(self.scoring.scale * logits + self.scoring.shift) for logits in self.logits(pairs)]

    def logits(self, pairs: Sequence[WordPair]) -> list[np.ndarray]:
        from finsig.filings.highlight.word_tokens import word_logits

        encoder_logits, share = word_logits(self.scorer, pairs, self.scoring.with_diff), self.scoring.partner_share
        if not share:
            return encoder_logits
        return [
            (1 - share) * of_encoder + share * of_partner
            for of_encoder, of_partner in zip(encoder_logits, self.partner.logits(pairs), strict=True)
        ]


class StoredHighlighter:
    """A highlighter in a folder. Its name is read at once, but torch and the weights load only when first needed."""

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
