import pytest

from finsig.calls.claims.terms import built_in
from finsig.calls.planning.preprocessing import METHODS, method_named, preprocess
from finsig.errors import FinsigError

# The bars of Attach are from section 4.1, which defines its format.
TABLE_2 = {
    "Original": "Tesla received 14,335 orders in Europe",
    "FinTerm Only": "orders",
    "Emph FinTerm": "Tesla received 14,335 [FIN] orders [FIN] in Europe",
    "Num Tag": "Tesla received [NUM] orders in Europe",
    "Emph Num": "Tesla received [NUM] 14,335 [NUM] orders in Europe",
    "Sci-1": "Tesla received 1.4 [EXP] 4 orders in Europe",
    "Attach": "orders | 14,335",
    "Emph FinTerm + Emph Num": "Tesla received [NUM] 14,335 [NUM] [FIN] orders [FIN] in Europe",
    "FinTerm Only + Emph Num": "Tesla received [NUM] 14,335 [NUM] orders in Europe [SEP] orders",
    "FinTerm Only + Sci-1": "Tesla received 1.4 [EXP] 4 orders in Europe [SEP] orders",
    "Emph Num + Attach": "Tesla received [NUM] 14,335 [NUM] orders in Europe [SEP] orders | 14,335",
    "Sci-1 + Attach": "Tesla received 1.4 [EXP] 4 orders in Europe [SEP] orders | 14,335",
}


def written(method, text, most_words=99):
    return preprocess(method_named(method), text, built_in().terms(text), most_words)


@pytest.mark.parametrize("method", TABLE_2)
def test_each_method_gives_the_papers_example(method):
    assert written(method, TABLE_2["Original"]) == TABLE_2[method]


def test_there_are_no_other_methods():
    assert list(map(method_named, TABLE_2)) == list(METHODS)
    with pytest.raises(FinsigError, match="choose from original"):
        method_named("sci-2")


def test_scientific_notation_rounds_and_leaves_names_alone():
    assert (
        written("sci-1", "Q2 had 9.96, 0.05% and 0 of 5G.")
        == "Q2 had 1.0 [EXP] 1, 5.0 [EXP] -2% and 0.0 [EXP] 0 of 5G."
    )


def test_a_numeral_is_attached_to_the_nearest_term_of_its_sentence():
    text = "Revenue rose 5% to $20 million, while our total debt was 3. Then came 2020. Demand held."
    assert written("attach", text) == "Revenue | 5 | 20 [SEP] debt | 3 [SEP] Demand"


def test_a_long_premise_keeps_its_end():
    assert written("finterm-only+sci-1", "Debt fell and so did revenue", most_words=2) == "did revenue [SEP] revenue"
