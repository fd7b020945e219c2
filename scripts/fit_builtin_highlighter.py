"""Fit the built-in highlighter, and cross-validate it by company.

    python scripts/fit_builtin_highlighter.py final.jsonl mdna-panel/ --predictions held-out.jsonl

The labels are pairs of the FINAL data set. The folder's filings only tell how rare each word is.
"""

import argparse
import json
import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier

from finsig.filings.extract import extract
from finsig.highlight.builtin import FORMAT_VERSION, PARAMETERS, FeatureHighlighter
from finsig.highlight.features import features, key
from finsig.highlight.highlighter import WordPair, highlight
from finsig.highlight.pair_files import read_records
from finsig.text.lexicon import NEGATIONS

FOLDS, NETWORKS, UNITS = 8, 5, 48
NEGATABLE = {"is", "are", "was", "were", "has", "have", "will", "may", "would", "do", "does", "did"}


@dataclass(frozen=True)
class Example:
    pair: WordPair
    agreement: Sequence[float]
    """The share of annotators who marked each word of the target."""


def word_rarity(corpus: Path) -> dict[str, float]:
    """From 0 for the commonest word towards 1. A word that under three companies use is left out."""
    counts: Counter[str] = Counter()
    users = defaultdict(set)
    for file in sorted(corpus.iterdir()):
        report = extract(str(file), file.read_bytes())
        words = [word for word in map(key, (report.findings["7"].text or "").split()) if word.isalpha()]
        counts.update(words)
        for word in set(words):
            users[word].add(report.identity.cik)
    most = math.log(max(counts.values()))
    return {word: round(1 - math.log(counts[word]) / most, 2) for word in sorted(counts) if len(users[word]) >= 3}


def edits(example: Example, rng: random.Random) -> Iterator[Example]:
    """Edits with known answers, of kinds that the labelled pairs hardly have."""
    words = list(example.pair.target)
    rolled = [re.sub(r"\b20\d\d\b", lambda year: str(int(year[0]) + 1), word) for word in words]
    places = [at + 1 for at, word in enumerate(words) if word in NEGATABLE]
    if places and NEGATIONS.isdisjoint(words) and rng.random() < 0.5:
        at = rng.choice(places)
        negation = rng.choice([["not"], ["not"], ["no", "longer"], ["never"]])
        labels = [0.0] * at + [1.0] * len(negation) + [0.0] * (len(words) - at)
        yield Example(WordPair(words, [*rolled[:at], *negation, *rolled[at:]]), labels)
    elif rolled != words and rng.random() < 0.2:
        yield Example(WordPair(words, rolled), [0.0] * len(words))
    # A new or removed segment may have no reference. The labels of a pair that shares little still hold.
    if len(set(words) & set(example.pair.reference)) < 0.3 * len(set(words)):
        yield Example(WordPair([], words), example.agreement)


def fit(labelled: Sequence[Example], rarity: Mapping[str, float]) -> dict[str, Any]:
    rng = random.Random(0)
    examples = [*labelled, *(edit for example in labelled for edit in edits(example, rng))]
    rows = np.vstack([features(*example.pair, rarity) for example in examples])
    agreement = np.concatenate([example.agreement for example in examples])
    # The metrics average over pairs, so a long pair's words count for less.
    weight = np.concatenate([[(30 / len(one.agreement)) ** 0.5] * len(one.agreement) for one in examples])
    # A share of annotators becomes a positive and a negative row, weighted accordingly.
    weights = np.concatenate([weight * agreement, weight * (1 - agreement)])
    used = weights > 0
    x, y = np.vstack([rows, rows])[used], np.repeat([1, 0], len(rows))[used]
    networks = [
        MLPClassifier((UNITS,), alpha=0.08, batch_size=128, learning_rate_init=2e-3, tol=1e-3, random_state=seed).fit(
            x, y, sample_weight=weights[used]
        )
        for seed in range(NETWORKS)
    ]

    def rounded(values: np.ndarray) -> list[Any]:
        return (values.astype(float).round(4) + 0.0).tolist()

    output = np.concatenate([network.coefs_[1][:, 0] for network in networks]) / NETWORKS
    alive = np.abs(output) > 1e-3
    return {
        "format_version": FORMAT_VERSION,
        "hidden": rounded(np.hstack([network.coefs_[0] for network in networks])[:, alive]),
        "hidden_bias": rounded(np.concatenate([network.intercepts_[0] for network in networks])[alive]),
        "output": rounded(output[alive]),
        "output_bias": round(float(np.mean([network.intercepts_[1] for network in networks])), 4),
        "rarity": rarity,
    }


def held_out_scores(examples: Sequence[Example], companies: Sequence[str], rarity: Mapping[str, float]) -> list[Any]:
    scores: dict[int, list[float]] = {}
    for train, test in GroupKFold(FOLDS).split(companies, groups=companies):
        model = FeatureHighlighter.from_parameters(fit([examples[index] for index in train], rarity))
        scores.update(zip(test, highlight(model, [examples[index].pair for index in test]), strict=True))
    return [scores[index] for index in range(len(examples))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--out", type=Path, default=PARAMETERS, help="where to write the parameters")
    parser.add_argument("--predictions", type=Path, help="where to write the cross-validated scores")
    arguments = parser.parse_args()

    records = list(read_records(arguments.labels))
    examples = [Example(one.pair, one.fields["probs"][-len(one.pair.target) - 1 : -1]) for one in records]
    rarity = word_rarity(arguments.corpus)
    data = {
        "labels": f"{len(records)} pairs of FINAL (Ju et al. 2023), labelled by its three annotators",
        "word_counts": f"the MD&As in {arguments.corpus.resolve().name}",
    }
    parameters = {"fitted_on": data} | fit(examples, rarity)
    lines = (f"{json.dumps(name)}: {json.dumps(value, separators=(',', ':'))}" for name, value in parameters.items())
    arguments.out.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    if arguments.predictions:
        scores = held_out_scores(examples, [record.id.split("_")[0] for record in records], rarity)
        rows = ({"id": record.id, "scores": own} for record, own in zip(records, scores, strict=True))
        arguments.predictions.write_text("".join(json.dumps(row) + "\n" for row in rows))


if __name__ == "__main__":
    main()
