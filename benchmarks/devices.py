"""The neural models on a GPU, against the same models on the CPU. It needs neither Spark nor a lake."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Annotated
from unittest.mock import patch

import numpy as np
import torch
import typer

from finsig.calls.claims.terms import PAPER_TERMS, built_in
from finsig.calls.planning.context import ClaimContext, indicators
from finsig.calls.planning.transformers import Classifier, PremiseExample
from finsig.filings.highlight.highlighter import logistic
from finsig.filings.highlight.labels import LabelledPair, read_labels
from finsig.filings.highlight.word_tokens import to_input, to_token_labels, word_logits
from finsig.neural.loop import Schedule, fit
from finsig.neural.scorer import TokenScorer
from finsig.neural.scorer_training import TokenExample, train

_SCHEDULE = Schedule(steps=30, batch_size=16, learning_rate=1e-4)
_REPEATS = 30
_DEVICES: dict[str, Callable[[], AbstractContextManager[object]]] = {
    "CPU": lambda: patch("finsig.neural.device.has_gpu", return_value=False),
    "GPU": nullcontext,
    "GPU, fp16": lambda: patch("torch.cuda.is_bf16_supported", return_value=False),
}


class Highlighting:
    def __init__(self, encoder: str, labelled: Sequence[LabelledPair]) -> None:
        self._encoder, self._labelled = encoder, labelled

    def trainer(self, folder: Path) -> Callable[[], None]:
        scorer = TokenScorer.pretrained(self._encoder, seed=0)
        inputs = [(to_input(scorer, one.pair, with_diff=True), one) for one in self._labelled]
        examples = [TokenExample(encoded, to_token_labels(encoded, one.pair, one.labels)) for encoded, one in inputs]

        def run() -> None:
            train(scorer, examples, _SCHEDULE, folder / "checkpoint", lambda _: None)
            scorer.save(folder)

        return run

    def predictor(self, folder: Path) -> Callable[[int], np.ndarray]:
        scorer, pairs = TokenScorer.load(folder), [one.pair for one in self._labelled]
        return lambda repeats: logistic(np.concatenate(word_logits(scorer, pairs * repeats, with_diff=True)))


class Planning:
    """Each pair's reference stands in for a premise, and its target for a claim."""

    def __init__(self, encoder: str, labelled: Sequence[LabelledPair]) -> None:
        self._encoder, terms = encoder, built_in().terms
        premises, claims = ([" ".join(one.pair[side]) for one in labelled] for side in (0, 1))
        self._contexts = [ClaimContext(premise, terms(premise)) for premise in premises]
        self._truth = indicators(list(map(terms, claims)), PAPER_TERMS)

    def trainer(self, folder: Path) -> Callable[[], None]:
        model = Classifier.for_labels(self._encoder, "original", 200, 0, self._truth.mean(axis=0))
        examples = list(map(PremiseExample, model.tokenize(self._contexts), self._truth))

        def run() -> None:
            fit(model, examples, model.loss, _SCHEDULE, folder / "checkpoint", lambda _: None)
            model.save(folder)

        return run

    def predictor(self, folder: Path) -> Callable[[int], np.ndarray]:
        model = Classifier.load(folder, "original", 200)
        return lambda repeats: model.probabilities(self._contexts * repeats)


def _timed(work: Callable[..., object], *arguments: object) -> float:
    started = perf_counter()
    work(*arguments)
    return perf_counter() - started


def _rows(job: Highlighting | Planning, pairs: int, scratch: Path) -> Iterator[Sequence[str]]:
    """Each device trains a model, and predicts with the CPU's model and with its own."""
    expected = None
    for name, device in _DEVICES.items():
        with device():
            # A GPU's first run also loads its kernels, so only its second run counts.
            for folder in (scratch / f"first {name}", scratch / name)[name == "CPU" :]:
                folder.mkdir()
                training = _timed(job.trainer(folder))
            predict = job.predictor(scratch / "CPU")
            same_weights, own_weights = predict(1), job.predictor(scratch / name)(1)
            expected = same_weights if expected is None else expected
            gap = np.abs(same_weights - expected)
            yield (
                f"{type(job).__name__}, {name}",
                f"{_SCHEDULE.steps / training:.1f}",
                f"{_REPEATS * pairs / _timed(predict, _REPEATS):,.0f}",
                f"{gap.mean():.4f}, at most {gap.max():.4f}",
                f"{np.corrcoef(own_weights.ravel(), expected.ravel())[0, 1]:.3f}",
            )


def main(
    data: Annotated[Path, typer.Option(envvar="FINSIG_TEST_DATA", exists=True, help="The folder of real data.")],
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2",
) -> None:
    """Train and predict on each device, and print the speeds and how far the results differ from the CPU's."""
    if not torch.cuda.is_available():
        raise typer.BadParameter("this machine has no CUDA device")
    labelled = read_labels(data / "highlights/final.jsonl")
    print(f"{torch.cuda.get_device_name()}, and {torch.get_num_threads()} threads of the CPU\n")
    print("| Model | Training steps a second | Inputs a second | Difference | Correlation |\n" + "| --- " * 5 + "|")
    for job in (Highlighting(encoder, labelled), Planning(encoder, labelled)):
        with TemporaryDirectory() as scratch:
            for row in _rows(job, len(labelled), Path(scratch)):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
