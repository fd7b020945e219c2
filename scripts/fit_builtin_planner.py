"""Count which words go with which terms, for the built-in planner, and fit its weights for a premise alone.

    python scripts/fit_builtin_planner.py LAKE

The lake must hold the Seeking Alpha calls of the real data. The companies of the test set are left out.
"""

import json
from pathlib import Path

import numpy as np
import typer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from finsig import tables
from finsig.calls.claims.terms import PAPER_TERMS, built_in
from finsig.calls.planning import builtin, metrics
from finsig.calls.planning.context import indicators
from finsig.calls.planning.training import examples as claim_examples
from finsig.lake.lake import Lake
from finsig.text.lexicon import FUNCTION_WORDS

_SPOKEN = (
    "SELECT ticker, text FROM paragraphs JOIN calls USING (call_id) WHERE role = 'management' AND length(text) > 150"
)
_FEWEST_COMPANIES, _LEAST_LIFT, _SHRINKING = 8, 2.5, 4


def associations(tickers: list[str], texts: list[str]) -> dict[str, dict[str, float]]:
    """For each word, the terms that stand in its paragraphs much more often than in others, as the log of that lift.

    The lift is measured against paragraphs of the same length, and must show in the calls of many companies.
    """
    counter = CountVectorizer(analyzer=builtin.words_of, binary=True, min_df=20)
    words, stated = counter.fit_transform(texts), indicators(list(map(built_in().terms, texts)), PAPER_TERMS)
    lengths = np.array([len(text) for text in texts])
    expected = np.outer(words.T @ lengths, stated.sum(axis=0) / lengths.sum())
    lifts = (words.T @ stated + _SHRINKING) / (expected + _SHRINKING)
    companies = np.unique(tickers, return_inverse=True)[1]
    spread = np.sum([words[companies == one].T @ stated[companies == one] > 0 for one in set(companies)], axis=0)
    names = counter.get_feature_names_out()
    table: dict[str, dict[str, float]] = {}
    for word, term in zip(*np.nonzero((lifts >= _LEAST_LIFT) & (spread >= _FEWEST_COMPANIES)), strict=True):
        if names[word] not in FUNCTION_WORDS and names[word] not in builtin.words_of(PAPER_TERMS[term]):
            table.setdefault(names[word], {})[PAPER_TERMS[term]] = round(float(np.log(lifts[word, term])), 1)
    return table


def main(lake: Path) -> None:
    examples = claim_examples.load(opened := Lake.open(lake), "paper", ["company"], None)
    training = {example.claim["ticker"] for example in examples.train}
    spoken = [row for row in tables.database(opened).query(_SPOKEN).to_pylist() if row["ticker"] in training]
    table = associations([row["ticker"] for row in spoken], [row["text"] for row in spoken])
    lines = (f"{json.dumps(word)}: {json.dumps(terms)}" for word, terms in table.items())
    builtin.ASSOCIATIONS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    train, validation = ([one.model_input(False) for one in part] for part in (examples.train, examples.validation))
    features = builtin.alone_features(train)
    model = LogisticRegression(C=100).fit(
        features.reshape(-1, features.shape[2]), examples.truth(examples.train).ravel()
    )
    print("The weights:", dict(zip(builtin.ALONE, model.coef_[0].round(2).tolist(), strict=True)), model.intercept_)
    probabilities = builtin.BuiltInPlanner().probabilities(validation)
    truth = examples.truth(examples.validation)
    threshold = metrics.best_threshold(truth, probabilities)
    print(
        f"With the weights in builtin.py, the best threshold is {threshold}.",
        metrics.f1_scores(truth, metrics.choose(probabilities, threshold)),
    )


if __name__ == "__main__":
    typer.run(main)
