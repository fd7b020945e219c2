"""Fit the weights that tell an MD&A's paragraphs from those of the parts around it.

    python scripts/fit_genre.py DATA

DATA is the folder of real data. The items' headings label the paragraphs, so nobody has to.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from finsig import read_filing
from finsig.filings.items import MDNA, STATEMENTS
from finsig.filings.reading import genre

_LIKE_THE_MDNA = (MDNA.number, "7A")
_OTHERS = ("4", "5", "6", "9", "9A", "9B", "10", "11", "12", "13", "14")
_QUARTERLY_DATA = re.compile(r"\n\n[^\n]{0,30}\bquarterly (?:financial|results|data|info)[^\n]{0,40}\n\n", re.I)
_REPORTS = re.compile(r"^.*(?:\bour audits?\b|[Aa]udit [Cc]ommittee|[Mm]anagement is responsible).*$", re.M)
_FEWEST_COMPANIES, _LEAST_WEIGHT = 8, 0.25


def examples(data: Path) -> Iterator[tuple[int, str, bool]]:
    """Each paragraph's company and text, and whether it is like the MD&A's."""
    files = [*sorted((data / "filings").rglob("*.*")), *sorted((data / "mdna-panel").glob("*.json"))[::3]]
    for file in files:
        report = read_filing(file, ["all"], ["all"])
        for item, finding in report.findings.items():
            text = finding.text if finding.text and finding.method in ("item_heading", "supplied") else ""
            if item == STATEMENTS.number:
                quarterly = [text[title.end() :][:2500] for title in _QUARTERLY_DATA.finditer(text)][-1:]
                text = "\n\n".join([*quarterly, *_REPORTS.findall(text)])
            if item in (*_LIKE_THE_MDNA, *_OTHERS, STATEMENTS.number):
                spans = genre.paragraphs(text, 0, len(text))
                yield from ((report.identity.cik or 0, text[slice(*span)], item in _LIKE_THE_MDNA) for span in spans)


def main(data: Path, out: Path) -> None:
    rows = list({(cik, frozenset(genre.words_of(text))): label for cik, text, label in examples(data)}.items())
    companies, labels = np.array([cik for (cik, _), _ in rows]), np.array([label for _, label in rows])
    users = Counter(word for _, word in {(cik, word) for (cik, words), _ in rows for word in words})
    columns = {word: at for at, word in enumerate(sorted(word for word in users if users[word] >= _FEWEST_COMPANIES))}
    cells = [
        (len(words) ** -0.5, row, columns[word])
        for row, ((_, words), _) in enumerate(rows)
        for word in sorted(words & columns.keys())
    ]
    values, *places = zip(*cells, strict=True)
    table = sparse.csr_matrix((values, places), shape=(len(rows), len(columns)))
    model = LogisticRegression(C=2, class_weight="balanced", max_iter=500)
    held_out = cross_val_predict(model, table, labels, groups=companies, cv=GroupKFold(5), method="decision_function")
    print(f"{labels.sum():,} paragraphs of MD&As and {(~labels).sum():,} others")
    print(f"AUC on other companies: {roc_auc_score(labels, held_out):.3f}")
    model.fit(table, labels)
    weights = {
        word: weight for word, weight in zip(columns, model.coef_[0], strict=True) if abs(weight) >= _LEAST_WEIGHT
    }
    rounded = {word: round(float(weight), 1) for word, weight in {genre.BIAS: model.intercept_[0], **weights}.items()}
    out.write_text(json.dumps(rounded, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=genre.WEIGHTS)
    main(**vars(parser.parse_args()))
