from dataclasses import fields, replace

import pytest
from sentence_transformers import SentenceTransformer

from finsig.config.settings import load
from finsig.filings.compare.align import Alignment, align, relation
from finsig.filings.compare.encoder import cosines

DEFAULTS = Alignment(*(getattr(load().filings, field.name) for field in fields(Alignment)))


@pytest.mark.parametrize(
    ("rouge2", "cosine", "expected"),
    [(0.63, 0.902, "insignificant"), (0.63, 0.901, "revised"), (0.629, 0.99, "mismatched"), (0.1, None, "mismatched")],
)
def test_the_papers_thresholds_decide_the_relation(rouge2, cosine, expected):
    assert relation(rouge2, cosine, DEFAULTS) == expected


def test_the_cosine_is_that_of_sentence_transformers_and_only_taken_where_it_decides():
    before = ["The increase in our costs in the year was mainly due to glass.", "We own the works in Wickford."]
    now = ["The increase in our costs in the year was mainly due to lawsuits.", "We lease a shop in Wickford.", "Hi."]
    close, far = align(now, before, DEFAULTS)
    vectors = SentenceTransformer(DEFAULTS.encoder).encode([now[0], before[0]], normalize_embeddings=True)
    assert close.cosine == pytest.approx(vectors[0] @ vectors[1], abs=0.01)  # It is computed in int8.
    assert (close.relation, far.relation, far.cosine) == ("revised", "mismatched", None)
    assert next(align(now, before, replace(DEFAULTS, cosine_threshold=0.1))).relation == "insignificant"


def test_an_encoder_of_another_kind_gives_its_own_cosine_too(small_encoder):
    pair = "Sales of glass rose.", "We were sued over glass."
    vectors = SentenceTransformer(str(small_encoder)).encode(list(pair), normalize_embeddings=True)
    assert cosines(str(small_encoder), [pair]) == pytest.approx([vectors[0] @ vectors[1]], abs=1e-4)


def test_ties_are_capped_and_ranked_by_nearness():
    before = [f"Sales of product {name} rose." for name in "abcdefgh"]
    pairs = list(align(["Hi."] * 7 + ["Sales of glass."], before, replace(DEFAULTS, max_references=3)))
    assert [(pair.rank, pair.prior_segment_id) for pair in pairs] == [(1, 7), (2, 6), (3, 5)]


def test_the_end_of_a_text_longer_than_the_encoders_window_counts():
    start = "We make lanterns and sell them to stores. " * 40
    (cosine,) = cosines(DEFAULTS.encoder, [(start + "Sales rose. " * 40, start + "We were sued for fraud. " * 40)])
    assert cosine < 0.99
