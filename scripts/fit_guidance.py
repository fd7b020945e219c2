"""Fit the models that find guidance, on `labels/guidance.jsonl` and the calls of the real data.

    python scripts/fit_guidance.py DATA

The choosers take two minutes. The adapter takes one minute on a GPU, and far longer on a CPU.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import typer
from guidance_examples import Label, LabelledCall
from guidance_networks import Example, adapter_steps, fit_adapter, fit_chooser
from safetensors.numpy import save_file

from finsig.calls.guidance.chooser import WEIGHTS, Chooser, Choosers
from finsig.calls.guidance.encoder import ADAPTER
from finsig.calls.guidance.speech import Speech
from finsig.calls.reading.files import ParsedCall, read_calls
from finsig.cli.terminal import progress
from finsig.lake.schema import Row
from finsig.text.hashing import fingerprint
from finsig.text.periods import Period

LABELS = Path(__file__).with_name("labels") / "guidance.jsonl"


@lru_cache(maxsize=2)
def _calls_in(file: Path) -> list[ParsedCall]:
    return list(read_calls(file.name, file.read_bytes()))


def labelled_calls(data: Path) -> Iterator[LabelledCall]:
    for line in map(json.loads, LABELS.read_text().splitlines()):
        if "paragraphs" in line:
            spoken, month = (
                [{"role": "management", "part": "prepared", "text": text} for text in line["paragraphs"]],
                None,
            )
        else:
            call = _calls_in(data / line["file"])[line["document"]]
            spoken, month = list(map(asdict, call.paragraphs)), call.facts.held_on.month if call.facts.held_on else None
        paragraphs = [{**paragraph, "paragraph_id": index} for index, paragraph in enumerate(spoken)]
        yield LabelledCall(Speech(paragraphs, Period(*line["period"]), month), _placed(line["guidance"], paragraphs))


def _placed(labels: Sequence[Label], paragraphs: Sequence[Row]) -> list[Label]:
    """A label names its paragraph by a hash of the text."""
    places = {fingerprint(paragraph["text"])[:8]: paragraph["paragraph_id"] for paragraph in paragraphs}
    return [{**label, "paragraph_id": places[label["paragraph"]]} for label in labels if label["paragraph"] in places]


def fit_choosers(calls: Sequence[LabelledCall]) -> dict[str, Chooser]:
    examples: dict[str, list[Example]] = defaultdict(list)
    for name, example in (named for call in calls for named in call.examples()):
        examples[name].append(example)
    return {name: fit_chooser(name, examples[name]) for name in sorted(examples)}


def save_choosers(choosers: Choosers) -> None:
    """The vectors are stored as int8, in steps of a size that each column has for itself."""
    stored: dict[str, np.ndarray] = {}
    for name, chooser in choosers.items():
        step = np.abs(chooser.vectors).max(axis=0) / 127
        parts = vars(replace(chooser, vectors=np.round(chooser.vectors / step).astype(np.int8))) | {"step": step}
        stored |= {f"{name}.{part}": np.ascontiguousarray(array) for part, array in parts.items()}
    save_file(stored, WEIGHTS)
    WEIGHTS.chmod(0o644)


def main(data: Path) -> None:
    calls = list(labelled_calls(data))
    save_choosers(choosers := fit_choosers(calls))
    readings = [reading for call in calls for reading in call.readings(choosers["role"])]
    with progress("adapter", adapter_steps(readings)) as advance:
        save_file(fit_adapter(readings, advance), ADAPTER)
    ADAPTER.chmod(0o644)


if __name__ == "__main__":
    typer.run(main)
