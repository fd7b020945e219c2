"""Fit the built-in highlighter, and cross-validate it by company.

    python scripts/fit_builtin_highlighter.py final.jsonl mdna-panel/ --predictions held-out.jsonl

The labels are pairs of the FINAL data set. The filings in the folder are used only to count how rare each word is.
"""

import argparse
import json
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from finsig import read_filing
from finsig.filings.highlight.builtin import PARAMETERS, FeatureHighlighter
from finsig.filings.highlight.features import key
from finsig.filings.highlight.highlighter import highlight
from finsig.filings.highlight.labels import LabelledPair, read_labels
from finsig.filings.highlight.training.edits import with_edits
from finsig.filings.highlight.training.feature_fit import fit_features
from finsig.filings.highlight.training.splits import cross_validate, fitted_on, write_predictions
from finsig.neural.judging import is_held_out

FOLDS = 5


def word_idf(corpus: Path) -> dict[str, float]:
    """Return how rare each word is, from 0 for the commonest word towards 1.

    A word that fewer than three companies use is left out.
    """
    counts: Counter[str] = Counter()
    companies = defaultdict(set)
    for file in sorted(corpus.iterdir()):
        report = read_filing(file)
        words = [word for word in map(key, (report.findings["7"].text or "").split()) if word.isalpha()]
        counts.update(words)
        for word in set(words):
            companies[word].add(report.identity.cik)
    highest_log_count = math.log(max(counts.values()))
    return {
        word: round(1 - math.log(counts[word]) / highest_log_count, 2)
        for word in sorted(counts)
        if len(companies[word]) >= 3
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--out", type=Path, default=PARAMETERS, help="where to write the parameters")
    parser.add_argument("--predictions", type=Path, help="where to write the cross-validated scores")
    arguments = parser.parse_args()

    labelled, idf = read_labels(arguments.labels), word_idf(arguments.corpus)
    used = [pair for pair in labelled if not is_held_out(pair.company)]
    parameters = {
        "data": {
            "labels": f"{len(used)} pairs of FINAL (Ju et al. 2023), labelled by its three annotators",
            "word_counts": f"the MD&As in {arguments.corpus.resolve().name}",
        },
        "fitted_on": fitted_on(used),
        **fit_features(with_edits(used, seed=0), idf),
    }
    lines = (f"{json.dumps(name)}: {json.dumps(value, separators=(',', ':'))}" for name, value in parameters.items())
    arguments.out.write_text("{\n" + ",\n".join(lines) + "\n}\n")

    def fit_and_score(train: Sequence[LabelledPair], test: Sequence[LabelledPair]) -> list[list[float]]:
        model = FeatureHighlighter.from_parameters(fit_features(with_edits(train, seed=0), idf))
        return highlight(model, [example.pair for example in test])

    if arguments.predictions:
        write_predictions(arguments.predictions, labelled, cross_validate(labelled, FOLDS, fit_and_score))


if __name__ == "__main__":
    main()
