import numpy as np
import pytest
from scipy import stats

from finsig.filings.highlight import metrics
from finsig.filings.highlight.highlighter import WordPair
from finsig.filings.highlight.labels import LabelledPair


def pair(words, labels):
    keywords = [word for word, label in zip(words, labels, strict=True) if label > 0.5]
    return LabelledPair(WordPair([], words), np.array(labels), "id", keywords)


def test_r_precision_compares_words_as_strings_as_published():
    assert metrics.r_precision(pair("abcd", [1, 1, 0, 0]), [0.9, 0.1, 0.8, 0.2]) == 0.5
    assert metrics.r_precision(pair("aba", [1, 0, 0]), [0.1, 0.2, 0.9]) == 1


def test_pairs_without_keywords_are_left_out_and_constant_scores_have_no_correlation():
    result = metrics.evaluate([pair("ab", [1, 0]), pair("ab", [0.3, 0]), pair("ab", [1, 0])], [[1, 0], [0, 1], [1, 1]])
    assert (result["all"].pairs, result["all"].pcc.mean) == (2, pytest.approx(0.5))


def test_a_lead_is_tested_as_scipys_paired_t_test_does():
    rng = np.random.default_rng(0)
    pairs = [pair("abcde", [1, 0, 0.3, 0, 0])] * 30
    scores, rival_scores = rng.random((2, 30, 5))
    expected = stats.ttest_rel(
        *(
            [metrics.pcc(pairs[0], word_scores) for word_scores in model_scores]
            for model_scores in (scores, rival_scores)
        )
    )
    lead = metrics.evaluate(pairs, scores, less=rival_scores)["all"].pcc
    assert (lead.low, lead.high, lead.p) == pytest.approx((*expected.confidence_interval(), expected.pvalue))
