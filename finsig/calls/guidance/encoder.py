"""The sentence encoder, adapted to read each figure in its context.

Only the adapter is part of finsig: low-rank changes to the first layers of the default encoder, and a small head.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from safetensors.numpy import load_file

from finsig.calls.guidance.answers import OUTPUTS, RELATIONS
from finsig.calls.guidance.constructions import REVISED_TO
from finsig.calls.guidance.dating import relation, resolved
from finsig.calls.guidance.speech import NAME, OWN_NAME, Said, Sentence, Speech, within
from finsig.neural import hub
from finsig.text.ranges import Figure

if TYPE_CHECKING:
    from tokenizers import Tokenizer

ADAPTER = Path(__file__).with_name("adapter.safetensors")
MARKS = ("prepared", "qa", "question", NAME, OWN_NAME, REVISED_TO, *RELATIONS)
"""A token is marked if it is of a proper name, a revised figure or a period. Others have their part of the call."""
_CLS, _SEP = 101, 102
_CONTEXT_SENTENCES, _CONTEXT_TOKENS = 4, 16
"""A sentence is read after the openings of so many sentences before it, which say what is being talked about."""
_LONGEST_SENTENCE, _FULL_PASSAGE = 256, 160


class Passage(NamedTuple):
    ids: list[int]
    marks: list[int]
    spots: dict[int, tuple[int, int]]
    """For the index of each figure in the passage, the places of its first and last tokens."""


@cache
def tokenizer() -> "Tokenizer":
    from tokenizers import Tokenizer

    loaded = Tokenizer.from_file(f"{hub.download(hub.DEFAULT_ENCODER)}/tokenizer.json")
    loaded.no_padding()
    loaded.enable_truncation(_LONGEST_SENTENCE)
    return loaded


def passages(speech: Speech, figures: Sequence[Said[Figure]]) -> Iterator[Passage]:
    """Put the figures' sentences into passages. Sentences that lie close together share one."""
    passage, done = Passage([_CLS], [0], {}), -1
    for sentence, numbered in groupby(enumerate(figures), lambda pair: pair[1].sentence):
        first = max(0, sentence.number - _CONTEXT_SENTENCES)
        if passage.spots and (first > done + 1 or len(passage.ids) > _FULL_PASSAGE):
            yield passage
            passage, done = Passage([_CLS], [0], {}), -1
        for earlier in speech.sentences[max(first, done + 1) : sentence.number]:
            _append(passage, speech, earlier, _CONTEXT_TOKENS)
        starts, done = _append(passage, speech, sentence, _LONGEST_SENTENCE), sentence.number
        offset = len(passage.ids) - len(starts) - 1
        for index, figure in numbered:
            first_token, last_token = np.searchsorted(starts, [figure.what.start, figure.what.end - 1], "right")
            passage.spots[index] = offset + first_token, offset + last_token
    if passage.spots:
        yield passage


def _append(passage: Passage, speech: Speech, sentence: Sentence, most: int) -> list[int]:
    """Add a sentence's first tokens to the passage, and return where each of them starts in the sentence."""
    encoding = tokenizer().encode(sentence.plain[: most * 8], add_special_tokens=False)
    starts = [start for start, _ in encoding.offsets[:most]]
    marks = np.full(len(starts), MARKS.index("question" if sentence.is_question else sentence.paragraph["part"]))
    for word, span in zip(speech.words_of(sentence), pairwise([*sentence.starts, len(sentence.plain)]), strict=True):
        if word in (NAME, OWN_NAME):
            marks[slice(*np.searchsorted(starts, span))] = MARKS.index(word)
    for figure in within(speech.figures, sentence):
        if figure.what.joint == REVISED_TO:
            marks[slice(*np.searchsorted(starts, [figure.what.start, figure.what.end]))] = MARKS.index(REVISED_TO)
    for period in within(speech.periods, sentence):
        tokens = slice(*np.searchsorted(starts, [period.what.start, period.what.end]))
        marks[tokens] = MARKS.index(relation(speech, resolved(speech, period.what)))
    opens_paragraph = sentence.start == 0
    passage.ids.extend([_SEP] * opens_paragraph + encoding.ids[:most])
    passage.marks.extend([0] * opens_paragraph + marks.tolist())
    return starts


class Encoder:
    def __init__(self, adapter: Mapping[str, np.ndarray]) -> None:
        from finsig.neural.compiled import CompiledBert

        folder = Path(hub.download(hub.DEFAULT_ENCODER))
        self._adapter = adapter = {name: array.astype(np.float32) for name, array in adapter.items()}
        weights = load_file(folder / "model.safetensors")
        for name in weights.keys() & adapter.keys():
            weights[name] = adapter[name]
        for name in (name.removesuffix(".up") for name in adapter if name.endswith(".up")):
            weights[name] = weights[name] + adapter[f"{name}.up"] @ adapter[f"{name}.down"]
        config = json.loads((folder / "config.json").read_bytes()) | {
            "num_hidden_layers": int(adapter["layers"].item())
        }
        self._bert = CompiledBert(config, weights)

    def __call__(self, speech: Speech, figures: Sequence[Said[Figure]]) -> dict[str, np.ndarray]:
        """For each of `OUTPUTS`, a row for each figure with the probability of each answer."""
        read, bert, adapter = list(passages(speech, figures)), self._bert, self._adapter

        def embed(index: int) -> np.ndarray:
            return bert.words[read[index].ids] + bert.types[0] + adapter["marks.weight"][read[index].marks]

        states = bert.run([len(passage.ids) for passage in read], embed, lambda state: state)
        ends = [
            state[list(spot)].ravel()
            for passage, state in zip(read, states, strict=True)
            for spot in passage.spots.values()
        ]
        hidden = np.maximum(np.stack(ends) @ adapter["hidden.weight"].T + adapter["hidden.bias"], 0)
        scores = hidden @ adapter["output.weight"].T + adapter["output.bias"]
        parts = np.split(
            np.exp(scores - scores.max(axis=1, keepdims=True)) + 1e-20,
            np.cumsum(list(map(len, OUTPUTS.values())))[:-1],
            axis=1,
        )
        return {name: odds / odds.sum(axis=1, keepdims=True) for name, odds in zip(OUTPUTS, parts, strict=True)}


@cache
def built_in() -> Encoder:
    return Encoder(load_file(ADAPTER))
