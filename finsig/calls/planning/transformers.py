"""The paper's models: an encoder that classifies a premise, and an encoder-decoder that drafts its claim."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import (
    AutoConfig,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    BertConfig,
)

from finsig.calls.planning.context import ClaimContext
from finsig.calls.planning.preprocessing import MARKERS, preprocess
from finsig.errors import FinsigError
from finsig.neural import device, hub
from finsig.neural.tokens import padded

T = TypeVar("T")

_LONGEST_INPUT, _LONGEST_DRAFT = 384, 64
_IGNORED = -100
_HEAD_RATE = 0.01
"""The learning rate of a classifier's last layer. At the encoder's rate, it learns only which terms are common."""


@dataclass(frozen=True)
class PremiseExample:
    premise: np.ndarray
    target: np.ndarray
    """For a classifier, a value from 0 to 1 for each label. For a drafter, the claim's token ids."""

    def __len__(self) -> int:
        return len(self.premise)


class _PremiseModel(torch.nn.Module):
    _AUTO_CLASS: ClassVar[Any]
    _DESCRIPTION: ClassVar[str]

    def __init__(self, model: Any, tokenizer: Any, preprocessing: str, most_words: int) -> None:
        super().__init__()
        self.model, self.tokenizer = model.to(device.current()), tokenizer
        self.tokenizer.truncation_side = "left"
        self._preprocessing, self._most_words = preprocessing, most_words

    @classmethod
    def pretrained(cls, name: str, preprocessing: str, most_words: int, seed: int, **changes: Any) -> Self:
        hub.quiet()
        folder = hub.download(name)
        torch.manual_seed(seed)
        try:
            # FinBERT's configuration is older than `model_type`.
            is_typed = "model_type" in json.loads(Path(folder, "config.json").read_bytes())
            config = (AutoConfig if is_typed else BertConfig).from_pretrained(folder, **changes)
            tokenizer = AutoTokenizer.from_pretrained(folder, config=config)
            model = cls._AUTO_CLASS.from_pretrained(
                folder, config=config, use_safetensors=True, dtype=torch.float32, ignore_mismatched_sizes=True
            )
        except (OSError, ValueError) as error:
            raise FinsigError(f"{name!r} is not {cls._DESCRIPTION}: {str(error).splitlines()[0]}") from None
        tokenizer.add_tokens(list(MARKERS), special_tokens=True)
        if len(tokenizer) > model.get_input_embeddings().num_embeddings:
            model.resize_token_embeddings(len(tokenizer))
        return cls(model, tokenizer, preprocessing, most_words)

    @classmethod
    def load(cls, folder: Path, preprocessing: str, most_words: int) -> Self:
        hub.quiet()
        model = cls._AUTO_CLASS.from_pretrained(folder, use_safetensors=True, dtype=torch.float32)
        return cls(model, AutoTokenizer.from_pretrained(folder), preprocessing, most_words)

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder, max_shard_size="1000GB")
        self.tokenizer.save_pretrained(folder)

    def boosts(self, learning_rate: float) -> dict[str, float]:
        """Factors for the learning rates of some parameters."""
        return {}

    def tokenize(self, contexts: Sequence[ClaimContext]) -> list[np.ndarray]:
        texts = [
            preprocess(self._preprocessing, context.premise, context.premise_terms, self._most_words)
            for context in contexts
        ]
        return list(map(np.array, self.tokenizer(texts, truncation=True, max_length=_LONGEST_INPUT)["input_ids"]))

    def _tensor(self, rows: Sequence[np.ndarray], padding: int) -> torch.Tensor:
        return torch.from_numpy(padded(rows, padding)).to(self.model.device)

    def _inputs(self, premises: Sequence[np.ndarray]) -> dict[str, torch.Tensor]:
        mask = self._tensor([np.ones_like(premise) for premise in premises], 0)
        return {"input_ids": self._tensor(premises, self.tokenizer.pad_token_id or 0), "attention_mask": mask}

    def _predict(
        self, contexts: Sequence[ClaimContext], work: Callable[[dict[str, torch.Tensor]], Sequence[T]]
    ) -> list[T]:
        results = []
        self.eval()
        with device.mixed_precision():
            for premises in device.prepared_ahead(contexts, self.tokenize):
                results += device.predict_by_length(premises, lambda batch: work(self._inputs(batch)), len)
        return results


class Classifier(_PremiseModel):
    _AUTO_CLASS, _DESCRIPTION = AutoModelForSequenceClassification, "a text encoder"

    @classmethod
    def for_labels(cls, name: str, preprocessing: str, most_words: int, seed: int, shares: np.ndarray) -> Self:
        """Start a classifier with one output for each label. `shares` has the mean target of each label.

        Each label's bias starts at the logit of its share, which a short run would otherwise spend most of its steps
        learning.
        """
        labels = {"id2label": dict(enumerate(map(str, range(len(shares))))), "label2id": None}
        classifier = cls.pretrained(name, preprocessing, most_words, seed, **labels)
        _, last = classifier._head
        if last.bias is not None:
            last.bias.data.copy_(torch.logit(torch.from_numpy(shares), eps=1e-3))
        return classifier

    @property
    def _head(self) -> tuple[str, torch.nn.Linear]:
        return [(name, module) for name, module in self.named_modules() if isinstance(module, torch.nn.Linear)][-1]

    def boosts(self, learning_rate: float) -> dict[str, float]:
        return {f"{self._head[0]}.weight": _HEAD_RATE / learning_rate}

    def loss(self, part: Sequence[PremiseExample], batch: Sequence[PremiseExample]) -> torch.Tensor:
        with device.training_precision():
            logits = self.model(**self._inputs([example.premise for example in part])).logits
        targets = self._tensor([example.target for example in part], 0)
        return binary_cross_entropy_with_logits(logits.float(), targets, reduction="sum") / len(batch)

    def probabilities(self, contexts: Sequence[ClaimContext]) -> np.ndarray:
        return np.array(self._predict(contexts, lambda inputs: self.model(**inputs).logits.float().sigmoid().tolist()))


class Drafter(_PremiseModel):
    _AUTO_CLASS, _DESCRIPTION = AutoModelForSeq2SeqLM, "an encoder-decoder, such as T5 or BART"

    def targets(self, claims: Sequence[str]) -> list[np.ndarray]:
        """Tokenise the claims. A long claim loses its end, whereas a long premise loses its start."""
        token_ids = self.tokenizer(text_target=list(claims))["input_ids"]
        return [np.array([*ids[:-1][: _LONGEST_DRAFT - 1], ids[-1]]) for ids in token_ids]

    def loss(self, part: Sequence[PremiseExample], batch: Sequence[PremiseExample]) -> torch.Tensor:
        targets = self._tensor([example.target for example in part], _IGNORED)
        shifted = self.model.prepare_decoder_input_ids_from_labels(labels=targets)
        with device.training_precision():
            logits = self.model(**self._inputs([example.premise for example in part]), decoder_input_ids=shifted).logits
        total = cross_entropy(logits.float().flatten(0, 1), targets.flatten(), ignore_index=_IGNORED, reduction="sum")
        return total / sum(len(example.target) for example in batch)

    def drafts(self, contexts: Sequence[ClaimContext]) -> list[str]:
        """Draft a claim for each context. Decoding is greedy, so the same premise always gives the same draft."""
        search = {"max_new_tokens": _LONGEST_DRAFT, "num_beams": 1, "do_sample": False, "no_repeat_ngram_size": 3}

        def write(inputs: dict[str, torch.Tensor]) -> list[str]:
            return self.tokenizer.batch_decode(self.model.generate(**inputs, **search), skip_special_tokens=True)

        return [" ".join(draft.split()) for draft in self._predict(contexts, write)]
