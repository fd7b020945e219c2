"""Fit the choosers, and the encoder's adapter."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy
from torch.nn.utils import parametrize
from transformers import AutoModel

from finsig.calls.guidance.answers import OUTPUTS, REVISIONS, ROLES
from finsig.calls.guidance.chooser import Chooser, Features
from finsig.calls.guidance.encoder import MARKS
from finsig.neural import device, hub, loop
from finsig.neural.tokens import padded
from finsig.progress import Advance

UNKNOWN = -100

_HIDDEN, _NETWORKS, _BATCH, _RATE, _DROPOUT, _FEWEST_USES = 8, 3, 64, 0.01, 0.25, 4
_EPOCHS = {"metric": 6, "period": 6, "role": 4, "scope": 6, "revision": 6}
_OUTPUTS = {"role": len(ROLES), "revision": len(REVISIONS)}

_LAYERS, _RANK, _HEAD = 4, 24, 128
_ADAPTER_EPOCHS, _ADAPTER_BATCH, _ADAPTER_RATE = 8, 32, 2e-3
_WEIGHTS = {"role": 1, "meaning": 0.5, "period": 0.3, "revision": 0.3}


class Example(NamedTuple):
    options: Sequence[Features]
    right: Sequence[bool]
    """For each option, or for each output of the only option, whether it is a right answer."""


@dataclass(frozen=True)
class Reading:
    """A passage, with the right answer to each of `OUTPUTS` for each of its figures."""

    ids: list[int]
    marks: list[int]
    spots: list[tuple[int, int]]
    answers: list[list[int]]

    def __len__(self) -> int:
        return len(self.ids)


def fit_chooser(name: str, examples: Sequence[Example]) -> Chooser:
    """Fit several networks side by side. Averaging their scores makes them one network with all their hidden units."""
    examples = [example for example in examples if any(example.right)]
    uses = Counter(feature for example in examples for feature in {*(f for option in example.options for f in option)})
    names = ["", *sorted(feature for feature, count in uses.items() if count >= _FEWEST_USES * (1 + (name == "role")))]
    row_of = {feature: row for row, feature in enumerate(names)}
    rows = [
        [np.array([0, *sorted({row_of[f] for f in option if f in row_of})]) for option in example.options]
        for example in examples
    ]
    torch.manual_seed(0)
    outputs, rng = _OUTPUTS.get(name, 1), np.random.default_rng(0)
    bag = torch.nn.EmbeddingBag(len(names), _NETWORKS * (_HIDDEN + outputs), mode="sum")
    torch.nn.init.normal_(bag.weight, std=0.02)
    output = torch.nn.Parameter(0.2 * torch.randn(_NETWORKS, _HIDDEN, outputs))
    size = max(_BATCH, len(examples) // 150)
    batches = [
        part
        for _ in range(_EPOCHS[name])
        for part in np.array_split(rng.permutation(len(examples)), -(-len(examples) // size))
    ]
    optimizer = torch.optim.AdamW([bag.weight, output], weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, total_steps=len(batches), pct_start=0.1)
    for batch in batches:
        options = [option for index in batch for option in rows[index]]
        features = torch.from_numpy(np.concatenate(options))
        kept = ((torch.rand(len(features)) >= _DROPOUT) / (1 - _DROPOUT)).masked_fill(features == 0, 1)
        sums = bag(features, torch.tensor(np.cumsum([0, *map(len, options[:-1])])), kept).unflatten(1, (_NETWORKS, -1))
        scores = torch.einsum("rnh,nho->ron", sums[..., :_HIDDEN].relu(), output) + sums[..., _HIDDEN:].transpose(1, 2)
        right = [torch.tensor(examples[index].right) for index in batch]
        padded = torch.nn.utils.rnn.pad_sequence(scores.flatten(0, 1).split(list(map(len, right))), True, -1e4)
        wrong = ~torch.nn.utils.rnn.pad_sequence(right, True)[..., None]
        optimizer.zero_grad()
        (padded.logsumexp(1) - padded.masked_fill(wrong, -1e4).logsumexp(1)).mean().backward()
        optimizer.step()
        schedule.step()
    weights = bag.weight.detach().unflatten(1, (_NETWORKS, -1))
    vectors = torch.cat([weights[..., :_HIDDEN].flatten(1), weights[..., _HIDDEN:].mean(1)], 1).numpy()
    return Chooser(
        np.frombuffer("\n".join(names).encode(), np.uint8), vectors, output.detach().flatten(0, 1).numpy() / _NETWORKS
    )


class _LowRank(nn.Module):
    def __init__(self, rows: int, columns: int) -> None:
        super().__init__()
        self.up, self.down = (
            nn.Parameter(torch.zeros(rows, _RANK)),
            nn.Parameter(torch.randn(_RANK, columns) / columns**0.5),
        )

    def forward(self, weight: torch.Tensor) -> torch.Tensor:
        return weight + self.up @ self.down


class _Adapted(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        folder = hub.download(hub.DEFAULT_ENCODER)
        self.bert = AutoModel.from_pretrained(
            folder, num_hidden_layers=_LAYERS, add_pooling_layer=False, dtype=torch.float32
        )
        for parameter in self.bert.parameters():
            parameter.requires_grad_(parameter.ndim == 1)
        for layer in [module for module in self.bert.modules() if isinstance(module, nn.Linear)]:
            parametrize.register_parametrization(layer, "weight", _LowRank(*layer.weight.shape))
        width = self.bert.config.hidden_size
        self.marks, self.hidden = nn.Embedding(len(MARKS), width), nn.Linear(2 * width, _HEAD)
        self.output, self.dropout = nn.Linear(_HEAD, sum(map(len, OUTPUTS.values()))), nn.Dropout(0.1)
        nn.init.zeros_(self.marks.weight)

    def loss(self, part: Sequence[Reading], batch: Sequence[Reading]) -> torch.Tensor:
        ids, marks = (
            torch.from_numpy(padded([np.array(getattr(one, name)) for one in part], 0)).to(device.current())
            for name in ("ids", "marks")
        )
        embedded = self.bert.get_input_embeddings()(ids) + self.marks(marks)
        with device.training_precision():
            states = self.bert(inputs_embeds=embedded, attention_mask=ids > 0).last_hidden_state.float()
        rows = torch.tensor([[row] for row, one in enumerate(part) for _ in one.spots])
        ends = states[rows, torch.tensor([spot for one in part for spot in one.spots])].flatten(1)
        scores = self.output(self.hidden(self.dropout(ends)).relu()).split(list(map(len, OUTPUTS.values())), 1)
        answers = torch.tensor([answer for one in part for answer in one.answers], device=ids.device)
        losses = (
            _WEIGHTS[name]
            * cross_entropy(
                scores[index], answers[:, index], ignore_index=UNKNOWN, reduction="sum", label_smoothing=0.02
            )
            for index, name in enumerate(OUTPUTS)
        )
        return torch.stack(list(losses)).sum() / len(batch)


def adapter_steps(readings: Sequence[Reading]) -> int:
    return _ADAPTER_EPOCHS * len(readings) // _ADAPTER_BATCH


def fit_adapter(readings: Sequence[Reading], advance: Advance) -> dict[str, np.ndarray]:
    hub.quiet()
    torch.manual_seed(0)
    model = _Adapted().to(device.current())
    schedule = loop.Schedule(adapter_steps(readings), _ADAPTER_BATCH, _ADAPTER_RATE, ramp=0.1)
    with TemporaryDirectory() as folder:
        loop.fit(model, readings, model.loss, schedule, Path(folder, "checkpoint"), advance)
    learnt = {
        name.removeprefix("bert.").replace("parametrizations.weight.0", "weight"): parameter.numpy(force=True)
        for name, parameter in model.named_parameters()
        if parameter.requires_grad
    }
    return {name: array.astype(np.float16) for name, array in (learnt | {"layers": np.array([_LAYERS])}).items()}
