import numpy as np
import pytest
from sklearn.metrics import f1_score

from finsig.calls.planning import metrics
from finsig.calls.planning.drafts import with_numbers_marked


def test_f1_agrees_with_scikit_learn():
    truth, chosen = np.random.default_rng(0).random((2, 200, 7)) < [0, 0.1, 0.2, 0.3, 0.1, 0.5, 0.02]
    expected = [f1_score(truth, chosen, average=kind, zero_division=0) for kind in ("micro", "macro")]
    assert list(metrics.f1_scores(truth, chosen).values()) == pytest.approx(expected)


def test_all_needs_every_term_and_least_one():
    truth, drafted = np.array([[1, 1], [1, 1], [1, 0], [0, 1]]), np.array([[1, 1], [1, 0], [1, 1], [1, 0]])
    scores = metrics.draft_scores(truth, drafted, ["a b c d"] * 4, ["a b d c"] * 4)
    assert scores == pytest.approx({"ALL": 0.5, "LEAST": 0.75, "ROUGE-1": 1, "ROUGE-2": 1 / 3, "ROUGE-L": 0.75})


def test_claims_are_split_by_whether_one_of_their_terms_stood_in_the_premise():
    truth, in_premise = np.array([[1, 1], [1, 0], [0, 1]]), np.array([[0, 1], [0, 1], [0, 0]])
    splits = metrics.by_appearance(truth, in_premise, list)
    assert [split.scores for split in splits.values()] == [[0, 1, 2], [0], [1, 2]]


@pytest.mark.parametrize(
    ("draft", "marked"),
    [
        ("Up 40 percent to $1200 million in Q2.", "Up 40 percent to $1200 million in Q2."),
        ("About $40 million in Q3.", "About [generated: $40 million] in [generated: Q3]."),
        ("$1,200 billion by '21, or -40%", "[generated: $1,200 billion] by [generated: '21], or [generated: -40%]"),
        ("In the second half of FY2031.", "In the [generated: second] half of [generated: FY2031]."),
    ],
)
def test_each_number_that_the_premise_does_not_hold_is_marked(draft, marked):
    assert with_numbers_marked(draft, "Sales rose 40% to $1,200 million in Q2.") == marked
