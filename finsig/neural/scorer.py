"""An encoder that gives one logit for each token of a pair of texts. Highlighters and segmenters both use it."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_model, save_model
from torch import nn
from transformers import AutoConfig, AutoModel, AutoTokenizer

from finsig.errors import FinsigError
from finsig.neural import device, hub
from finsig.neural.compiled import CompiledBert, can_compile, quantised
from finsig.neural.tokens import PairTokenizer, PairTokens, padded

WEIGHTS = "model.safetensors"
_MARKS = 3


@dataclass(frozen=True)
class ScorerInput:
    tokens: PairTokens
    marks: np.ndarray
    """A category for each token. The category's embedding is added to the token's, and category 0 adds nothing."""


class TokenScorer(nn.Module):
    def __init__(self, encoder: Any, tokenizer: Any) -> None:
        super().__init__()
        self.encoder, self.tokenizer = encoder, tokenizer
        positions = getattr(encoder.config, "max_position_embeddings", 512)
        self.tokenize = PairTokenizer(tokenizer, min(512, positions - 2))
        self.marks = nn.Embedding(_MARKS, encoder.get_input_embeddings().embedding_dim, padding_idx=0)
        nn.init.zeros_(self.marks.weight)
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(encoder.config.hidden_size, 1))
        takes_types = "token_type_ids" in inspect.signature(encoder.forward).parameters
        self._has_types = takes_types and getattr(encoder.config, "type_vocab_size", 0) > 1
        self._is_rounded = False
        self.to(device.current())

    @classmethod
    def pretrained(cls, name: str, seed: int, layers: int | None = None) -> "TokenScorer":
        """Start from a pretrained encoder. If `layers` is given, keep only that many of its first layers."""
        hub.quiet()
        folder = hub.download(name)
        torch.manual_seed(seed)
        try:
            cut: dict[str, Any] = {"num_hidden_layers": layers} if layers else {}
            encoder = AutoModel.from_pretrained(folder, use_safetensors=True, dtype=torch.float32, **cut)
            if getattr(encoder.config, "is_encoder_decoder", False):
                raise ValueError("it has a decoder")
            return cls(encoder, AutoTokenizer.from_pretrained(folder))
        except (OSError, ValueError, AttributeError) as error:
            raise FinsigError(f"{name!r} is not a text encoder: {str(error).splitlines()[0]}") from None

    @classmethod
    def load(cls, folder: Path) -> "TokenScorer":
        hub.quiet()
        encoder = AutoModel.from_config(AutoConfig.from_pretrained(folder), dtype=torch.float32)
        scorer = cls(encoder, AutoTokenizer.from_pretrained(folder))
        load_model(scorer, folder / WEIGHTS)
        if can_compile(encoder.config.to_dict()):
            scorer._round_weights()
        return scorer

    def _round_weights(self) -> None:
        """Round the linear layers' weights as the compiled encoder does, so a GPU and a CPU use the same weights."""
        for layer in self.encoder.modules():
            if isinstance(layer, nn.Linear):
                layer.weight.data.copy_(torch.from_numpy(np.multiply(*quantised(layer.weight.numpy(force=True)))))
        self._is_rounded = True

    def save(self, folder: Path) -> None:
        self.encoder.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        save_model(self, str(folder / WEIGHTS))

    def forward(self, inputs: Sequence[ScorerInput]) -> torch.Tensor:
        """Return a row of logits for each input, padded to the length of the longest input."""
        ids = self.tensor([pair.tokens.ids for pair in inputs], self.tokenizer.pad_token_id or 0)
        embedded = self.encoder.get_input_embeddings()(ids) + self.marks(
            self.tensor([pair.marks for pair in inputs], 0)
        )
        extra = {"token_type_ids": self.tensor([pair.tokens.types for pair in inputs], 0)} if self._has_types else {}
        mask = self.tensor([np.ones_like(pair.marks) for pair in inputs], 0)
        with device.mixed_precision():
            hidden = self.encoder(inputs_embeds=embedded, attention_mask=mask, **extra).last_hidden_state
        return self.head(hidden.float()).squeeze(-1)

    def tensor(self, rows: Sequence[np.ndarray], padding: float) -> torch.Tensor:
        return torch.from_numpy(padded(rows, padding)).to(self.marks.weight.device)

    def predict(self, inputs: Sequence[ScorerInput]) -> list[np.ndarray]:
        """Return the logits of each input's tokens, without padding."""
        if self._is_rounded and device.current().type == "cpu":
            return self._predict_compiled(inputs)
        self.eval()
        logits = device.predict_by_length(
            inputs, lambda batch: self(batch).cpu().numpy(), lambda pair: len(pair.tokens)
        )
        return [row[: len(pair.tokens)] for row, pair in zip(logits, inputs, strict=True)]

    def _predict_compiled(self, inputs: Sequence[ScorerInput]) -> list[np.ndarray]:
        bert = self._compiled
        marks, weight, bias = (parameter.detach().numpy() for parameter in (self.marks.weight, *self.head.parameters()))

        def embed(index: int) -> np.ndarray:
            tokens = inputs[index].tokens
            return bert.words[tokens.ids] + marks[inputs[index].marks] + bert.types[tokens.types * self._has_types]

        return bert.run([len(pair.tokens) for pair in inputs], embed, lambda states: states @ weight[0] + bias)

    @cached_property
    def _compiled(self) -> CompiledBert:
        weights = {name: tensor.numpy() for name, tensor in self.encoder.state_dict().items()}
        return CompiledBert(self.encoder.config.to_dict(), weights)
