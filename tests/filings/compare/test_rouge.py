import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from finsig.filings.compare import rouge
from finsig.filings.compare.align import references
from finsig.filings.compare.rouge import above_largest_gap, rouge2

words = st.sampled_from(["net", "Net", "sales", "rose", "5%", "$1.2", "don't", "café", "İ", "K", "--"])
texts = st.lists(st.lists(words | st.text(max_size=3), max_size=14).map(" ".join), max_size=6)


@given(texts, texts)
def test_every_score_equals_that_of_rouge_score(targets, references):
    scorer = RougeScorer(["rouge2"])
    rows = [row for block in rouge2(targets, references) for row in block]
    assert len(rows) == len(targets)
    for target, row in zip(targets, rows, strict=True):
        expected = [scorer.score(reference, target)["rouge2"].fmeasure for reference in references]
        assert row.tolist() == pytest.approx(expected, abs=1e-12)


def test_scores_do_not_depend_on_how_many_are_held_at_once(monkeypatch):
    texts = [f"sales in district {number} rose by {number % 3} percent" for number in range(11)]
    whole, kept = np.vstack(list(rouge2(texts, texts))), list(references(texts, texts[::-1], 3))
    monkeypatch.setattr(rouge, "_CELLS", 33)
    assert np.array_equal(np.vstack(list(rouge2(texts, texts))), whole)
    assert list(references(texts, texts[::-1], 3)) == kept


@pytest.mark.parametrize(
    ("scores", "kept"),
    [
        ([0.1, 0.9, 0.8, 0.05], [1, 2]),
        ([0.3, 0.2, 0.1], [0]),  # Of equal gaps, the first.
        ([0.02, 0.0, 0.02], [0, 2]),
        ([0.4, 0.4], [0, 1]),
        ([0.5], [0]),
        ([0.0, 0.0], []),
        ([], []),
    ],
)
def test_references_are_cut_at_the_largest_gap(scores, kept):
    assert np.flatnonzero(above_largest_gap(np.array([scores]))).tolist() == kept
