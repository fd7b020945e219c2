import pytest

from finsig.calls.claims.detect import ClaimSplit, has_seed_word, looks_forward, split
from finsig.calls.claims.terms import SEED_WORDS

DISCLAIMER = (
    "Words such as expect and intend mark what we anticipate. "
    "These forward-looking statements could differ materially from results."
)


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_a_paragraph_is_split_into_claim_premise_and_lead_in(recipe):
    text = "Sales rose in the U.S. last year. We expect 5% more. Costs fell. Margins will improve."
    claim, lead_in = "We expect 5% more. Margins will improve.", "Sales rose in the U.S. last year."
    assert split(text, "management", recipe) == ClaimSplit(claim, f"{lead_in} Costs fell.", lead_in)


def test_the_paper_takes_its_ten_seed_words_and_no_other_form():
    assert len(SEED_WORDS) == 10
    assert all(has_seed_word(f"{word.title()} it.") for word in SEED_WORDS)
    assert not has_seed_word("Goodwill was as expected.")


@pytest.mark.parametrize(
    ("text", "role"),
    [("I expect margins to fall.", "analyst"), ("We expect a short delay.", "operator"), (DISCLAIMER, "management")],
)
def test_analysts_operators_and_disclaimers_make_claims_only_in_the_papers_recipe(text, role):
    assert split(text, role, "default") is None
    assert split(text, role, "paper") is not None


def test_guidance_beside_a_disclaimer_is_a_claim():
    assert (
        split(f"{DISCLAIMER} We expect sales of $5 million.", None, "default").claim == "We expect sales of $5 million."
    )


@pytest.mark.parametrize(
    ("sentence", "verdict"),
    [
        ("Sales are projected to be flat.", True),
        ("We’re raising our full-year guidance.", True),
        ("The tax rate should be about 21%.", True),
        ("We are on track to open the plant.", True),
        ("We believe demand will recover.", True),
        ("I will now turn the call over to Zoë to discuss our growth.", False),
        ("As you would expect, sales fell 5%.", False),
        ("Sales were better than we expected.", False),
        ("I would like to thank our team.", False),
        ("A replay will remain open on our website.", False),
        ("As I said in my prepared remarks, we expect margins to improve.", True),
        ("Despite the risks and uncertainties, we expect growth of 5%.", True),
        ("We will turn profitable next year.", True),
        ("For the quarter, we see revenue of $1.2 billion.", True),
        ("The company plans to open 20 stores.", True),
        ("We are confident that we will return to profitability.", True),
        ("Actual results could differ from what we expect.", False),
        ("Thanks, Will, revenue grew 5% last quarter.", False),
        ("I'll start on slide 4, where revenue grew 5%.", False),
        ("What do we expect?", False),
        ("We have withdrawn our outlook.", True),
        ("We will not be giving guidance for next year.", True),
        ("The company affirms its fiscal 2024 guidance.", True),
        ("We are initiating third-quarter EPS guidance of $0.50.", True),
        ("We are issuing full-year guidance for sales of $70 million.", True),
        ("Our outlook for the year is unchanged.", True),
        ("We now see net sales in the range of $2 billion.", True),
        ("Sales came in above our guidance.", False),
    ],
)
def test_a_forecast_looks_forward_and_running_the_call_does_not(sentence, verdict):
    assert looks_forward(sentence) == verdict


def test_a_list_without_a_verb_is_a_claim_after_the_words_that_announce_it():
    items, heading = "Net sales of $90 million to $95 million. Tax rate, 24%.", "Here is our guidance for the year."
    assert split(f"{heading} {items} Sales were up 5% in May.", None, "default").claim == items
    assert split(items, None, "default", before=heading).claim == items
    assert split(items, None, "default", before="Here are our results.") is None


def test_a_stray_space_in_a_number_ends_no_claim():
    claim = "We expect growth of 4. 5% and EPS of $1. 25 this year."
    assert split(f"{claim} Orders rose in 2022. 5% were new.", None, "default").claim == claim
