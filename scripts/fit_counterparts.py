"""Fit the weights that decide which of last year's sentences an edited sentence carries on.

    python scripts/fit_counterparts.py DATA

DATA holds the real data's folders `corpus/` and `filings/`. The labels are in `scripts/labels/counterparts.jsonl`.
"""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from finsig import read_filing
from finsig.filings.compare.change import find_standing
from finsig.filings.compare.counterparts import WEIGHTS, Candidates
from finsig.filings.compare.dates import Periods
from finsig.filings.compare.texts import split
from finsig.filings.compare.wording import read
from finsig.filings.rank.training.labels import hashed

LABELS = Path(__file__).with_name("labels") / "counterparts.jsonl"


def labelled_pairs(data: Path, line: str) -> list[tuple[int, dict[str, float], bool]]:
    """For each labelled pair of one filing's sentences: the company, the pair's features, and its label."""
    label = json.loads(line)
    prior, report = (read_filing(data / file, [label["item"]]) for file in label["files"])
    now, before = (split(year.findings[label["item"]].text or "") for year in (report, prior))
    periods = Periods(report.identity.period_end, prior.identity.period_end)
    readings, prior_readings = ([read(segment["text"]) for segment in year] for year in (now, before))
    standing, kept = find_standing(readings, prior_readings, periods)
    found = Candidates.of(now, before, sorted({*range(len(now))} - {*standing}), sorted({*range(len(before))} - kept))
    assert found is not None
    # One sentence may stand under several headings, so the heading is part of its name.
    names, prior_names = ([hashed(f"{one['heading']} {one['text']}") for one in year] for year in (now, before))
    verdicts = {(own, other): is_same for own, other, is_same in label["pairs"]}
    keys = [(names[target], prior_names[prior]) for target, prior in zip(found.targets, found.priors, strict=True)]
    return [
        (report.identity.cik or 0, {name: float(values[at]) for name, values in found.features.items()}, verdicts[key])
        for at, key in enumerate(keys)
        if key in verdicts
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    with ProcessPoolExecutor() as pool:
        filings = pool.map(partial(labelled_pairs, parser.parse_args().data), LABELS.read_text().splitlines())
        companies, features, verdicts = zip(*(pair for pairs in filings for pair in pairs), strict=True)
    table, truth = np.array([list(row.values()) for row in features]), np.array(verdicts)
    model = LogisticRegression(C=3, fit_intercept=False, max_iter=2000)
    right = cross_val_predict(model, table, truth, groups=companies, cv=GroupKFold(5)) == truth
    by_wording = (np.array([row["wording"] for row in features]) >= 0.5) == truth
    print(f"{len(truth):,} pairs: {right.mean():.1%} right across companies, {by_wording.mean():.1%} by shared wording")
    weights = dict(zip(features[0], model.fit(table, truth).coef_[0].round(3).tolist(), strict=True))
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
