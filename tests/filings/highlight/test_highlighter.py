import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from finsig.filings.highlight.builtin import PARAMETERS
from finsig.filings.highlight.highlighter import WordPair, highlight
from finsig.filings.highlight.loading import load_highlighter
from tests.factory import long_mdna

BUILTIN = load_highlighter(None)
words = st.lists(st.sampled_from(["the", "not", "rose", "$1.5", "2023", "", "—"]) | st.text(max_size=5), max_size=30)


class Echo:
    """Scores a word by its own value, and holds every window to its size."""

    name, window = "echo", 8

    def score(self, pairs):
        assert all(len(pair.reference) <= self.window and 0 < len(pair.target) <= self.window for pair in pairs)
        return [np.array([float(word) for word in pair.target]) for pair in pairs]


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), max_size=4))
def test_windows_give_each_word_its_own_score(lengths):
    pairs = [WordPair(*([str(number) for number in range(length)] for length in sides)) for sides in lengths]
    assert highlight(Echo(), pairs) == [list(range(length)) for _, length in lengths]


@given(words, words)
def test_any_words_get_a_score_from_0_to_1(reference, target):
    (scores,) = highlight(BUILTIN, [WordPair(reference, target)])
    assert len(scores) == len(target)
    assert all(0 <= score <= 1 for score in scores)


@given(st.lists(st.builds(WordPair, words, words), max_size=4))
def test_a_pairs_scores_do_not_depend_on_its_neighbours(pairs):
    for pair, among in zip(pairs, highlight(BUILTIN, pairs), strict=True):
        np.testing.assert_allclose(among, highlight(BUILTIN, [pair])[0], atol=2e-4)


def test_a_change_at_the_end_of_a_very_long_segment_is_found():
    shared = " ".join(long_mdna(60)).split()
    opening = ["Last", "year", "this", "began", "with", "many", "other", "words", "that", "are", "gone", "now"] * 30
    pair = WordPair([*opening, *shared, "were", "$2.1", "million"], [*shared, "were", "$940.5", "million"])
    (scores,) = highlight(BUILTIN, [pair])
    assert pair.target[np.argmax(scores)] == "$940.5"
    assert max(scores[:-5]) < 0.5


def test_the_fitted_parameters_stay_under_a_megabyte():
    assert PARAMETERS.stat().st_size < 1_000_000
