import numpy as np
import pytest

from finsig.errors import FinsigError
from finsig.filings.highlight.builtin import word_idf
from finsig.filings.highlight.highlighter import WordPair
from finsig.filings.highlight.training.judging import with_reference
from finsig.filings.highlight.training.pseudo import SentimentLexicon, by_lexicon, by_revision, by_rules

TEXT = "In {} our loss on wicks {} because of the long and very mild winter"
PAIR = WordPair(TEXT.format(2022, "rose").split(), TEXT.format(2023, "fell").split())


def words(example, label):
    return [word for word, word_label in zip(example.pair.target, example.labels, strict=True) if word_label == label]


def test_revised_words_are_positive_and_three_times_as_many_others_negative():
    (example,) = by_revision([PAIR], seed=0)
    assert (words(example, 1), len(words(example, 0))) == (["2023", "fell"], 6)
    assert np.isnan(example.labels).sum() == len(PAIR.target) - 8


@pytest.mark.parametrize("separator", [",", ";"])
def test_the_lexicon_adds_its_sentiment_words_and_makes_frequent_ones_negative(tmp_path, separator):
    rows = "Word,Word Count,Negative,Positive\nLOSS,90,2009,0\nWINTER,50,0,0\n\nMILD,5,-2020,0\n"
    (tmp_path / "lm.csv").write_text(rows.replace(",", separator))
    (example,) = by_lexicon([PAIR], SentimentLexicon.read(tmp_path / "lm.csv"))
    assert words(example, 1) == ["2023", "loss", "fell"]
    assert {"winter", "mild", "the"} <= set(words(example, 0))
    assert "wicks" not in words(example, 0)


def test_another_file_is_no_lexicon(tmp_path):
    (tmp_path / "lm.csv").write_text("Word\nLOSS\n")
    with pytest.raises(FinsigError, match="word_count"):
        SentimentLexicon.read(tmp_path / "lm.csv")


def test_to_the_rules_a_rolled_year_is_no_signal():
    (example,) = by_rules([PAIR], word_idf())
    assert [word for word, label in zip(PAIR.target, example.labels, strict=True) if label > 0.5] == ["fell"]


@pytest.mark.parametrize(("kind", "expected"), [("empty", [[], []]), ("same", ["b", "d"]), ("random", ["c", "a"])])
def test_the_references_of_table_4(kind, expected):
    assert [pair.reference for pair in with_reference([WordPair("a", "b"), WordPair("c", "d")], kind)] == expected
