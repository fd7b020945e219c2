"""None of these sentences is among those that the models were fitted on."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finsig.calls.guidance import tagging
from finsig.calls.guidance.history import compared
from finsig.calls.guidance.reading import read_guidance
from finsig.calls.guidance.speech import Speech
from finsig.errors import Unreadable
from finsig.text.periods import Period

YEAR, Q3 = (2023, None), (2023, 3)


def read(*texts, quarter=2, role="management", part="prepared"):
    paragraphs = [{"paragraph_id": at, "role": role, "part": part, "text": text} for at, text in enumerate(texts)]
    rows = read_guidance(Speech(paragraphs, Period(2023, quarter), None), tagging.built_in())
    assert all(texts[row.paragraph_id][row.start : row.end] == row.text for row in rows)
    return rows


def figures(*texts, **how):
    return {(row.metric, row.measure, row.target, row.low, row.high) for row in read(*texts, **how)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("For the full year, we expect revenue of $4.1 to $4.2 billion.", [("revenue", YEAR, 4.1e9, 4.2e9)]),
        ("We expect third-quarter capital expenditures of about $14 million.", [("capex", Q3, 14e6, 14e6)]),
        ("We expect at least $310 million of free cash flow this year.", [("free_cash_flow", YEAR, 310e6, None)]),
        ("Our tax rate for 2023 should be no higher than 24%.", [("tax_rate", YEAR, None, 24)]),
        ("Next quarter, we expect sales of $640 million, plus or minus $20 million.", [("revenue", Q3, 620e6, 660e6)]),
        ("We expect a full-year loss of $0.15 to $0.25 per share.", [("eps", YEAR, -0.25, -0.15)]),
        ("We expect to lose $0.10 to $0.15 per share in the third quarter.", [("eps", Q3, -0.15, -0.1)]),
        ("We expect a third-quarter loss per share of $0.05, plus or minus $0.10.", [("eps", Q3, -0.15, 0.05)]),
        ("We expect full-year EPS between a loss of $0.10 and income of $0.05.", [("eps", YEAR, -0.1, 0.05)]),
        ("We expect full-year revenue of $950 to $1.05 billion.", [("revenue", YEAR, 950e6, 1.05e9)]),
        ("We expect full-year revenue of EUR 2.1 billion to EUR 2.2 billion.", [("revenue", YEAR, 2.1e9, 2.2e9)]),
        ("We expect a 2023 gross margin of 45%, plus or minus one percentage point.", [("gross_margin", YEAR, 44, 46)]),
        ("We expect revenue of $100 million to $110 million.", [("revenue", (None, None), 100e6, 110e6)]),
        (
            "We expect 2023 revenue of $900 million, plus or minus $20 million, and EPS of $2.00.",
            [("revenue", YEAR, 880e6, 920e6), ("eps", YEAR, 2, 2)],
        ),
        (
            "We expect a 2023 GAAP loss per share of $0.10 to $0.20 and non-GAAP EPS of $0.50 to $0.60.",
            [("eps", YEAR, -0.2, -0.1), ("eps", YEAR, 0.5, 0.6)],
        ),
        ("We expect a gross margin of 41. 5% for the year.", [("gross_margin", YEAR, 41.5, 41.5)]),
        ("We are keeping our 2023 earnings guidance at $5.75 to $6.10 cents per share.", [("eps", YEAR, 5.75, 6.1)]),
        (
            "For the year, we expect revenue and adjusted EBITDA of $760 million and $95 million, respectively.",
            [("revenue", YEAR, 760e6, 760e6), ("ebitda", YEAR, 95e6, 95e6)],
        ),
        (
            "We expect EPS for the third and fourth quarters of $0.41 and $0.56, respectively.",
            [("eps", Q3, 0.41, 0.41), ("eps", (2023, 4), 0.56, 0.56)],
        ),
        (
            "Revenue was $212 million in the quarter. For the third quarter, we expect $220 million to $230 million.",
            [("revenue", Q3, 220e6, 230e6)],
        ),
        (
            "We expect 2023 EPS of $3.10 to $3.30, or $3.20 at the midpoint.",
            [("eps", YEAR, 3.1, 3.3)],
        ),
    ],
)
def test_levels(text, expected):
    assert figures(text) == {(metric, "level", *rest) for metric, *rest in expected}


@pytest.mark.parametrize(
    ("words", "low", "high"),
    [
        ("grow 4% to 6%", 4, 6),
        ("decline 3% to 5%", -5, -3),
        ("be down 2% to up 1%", -2, 1),
        ("be flat to down 2%", -2, 0),
        ("grow -2% to +1%", -2, 1),
        ("be down 1%, plus or minus 2%", -3, 1),
        ("be down at least 5%", None, -5),
    ],
)
def test_growth_has_the_sign_that_its_words_give(words, low, high):
    assert figures(f"We expect full-year sales to {words}.") == {("revenue", "growth", YEAR, low, high)}


def test_a_list_without_a_verb_takes_the_period_that_was_named_paragraphs_earlier():
    texts = (
        "Let me turn to our outlook for the third quarter.",
        "Our glassworks is running well, and orders are steady.",
        "Net sales of $148 million to $152 million. Adjusted EPS of $0.44 to $0.48.",
    )
    assert figures(*texts) == {("revenue", "level", Q3, 148e6, 152e6), ("eps", "level", Q3, 0.44, 0.48)}


def test_the_full_year_of_a_fourth_quarter_call_is_the_next():
    (row,) = read("For the full year, we expect capex of $60 million to $70 million.", quarter=4)
    assert row.target == (2024, None)


@pytest.mark.parametrize(
    "text",
    [
        "Revenue was $212 million, above our guidance of $200 million to $205 million.",
        "We expect currency to be a $20 million headwind to revenue this year.",
        "We expect gross margin to improve by 50 basis points this year.",
        "We expect second-half revenue of $400 million to $420 million.",
        "We still target a compound annual growth rate of 7% to 9% in EPS through 2027.",
        "Analysts expect full-year EPS of $3.00.",
        "We have no plans to withdraw our full-year guidance.",
        "We are suspending our dividend and reaffirming our full-year guidance.",
        "Last year we withdrew our guidance.",
        "We don't give guidance on that.",
        "We are not providing a reconciliation of our guidance.",
    ],
)
def test_what_is_no_guidance(text):
    assert read(text) == []


def test_an_analysts_numbers_are_no_guidance():
    assert read("We expect full-year revenue of $4.1 billion to $4.2 billion.", role="analyst", part="qa") == []


def test_basis_scope_and_further_metrics():
    rows = read(
        "For the full year, we expect GAAP EPS of $1.90 to $2.00 and adjusted EPS of $2.30 to $2.40.",
        "In the Lanterns segment, we expect sales of $300 million to $310 million for the year.",
        "We expect full-year interest expense of about €18 million.",
    )
    assert {(row.metric, row.metric_text, row.basis, row.scope, row.low, row.unit) for row in rows} == {
        ("eps", "GAAP EPS", "gaap", None, 1.9, "USD"),
        ("eps", "adjusted EPS", "adjusted", None, 2.3, "USD"),
        ("revenue", "sales", None, "Lanterns", 300e6, "USD"),
        ("other", "interest expense", None, None, 18e6, "EUR"),
    }


def test_a_metric_that_is_never_named_is_null():
    (row,) = read("We are reaffirming our full-year guidance of $880 million to $900 million.")
    assert (row.metric, row.target, row.low) == (None, YEAR, 880e6)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We are raising our 2023 EPS guidance from $2.10 to $2.30.", (2.3, 2.3, "raised", 2.1)),
        ("We are cutting our 2023 EPS guidance by $0.20 to $2.30.", (2.3, 2.3, "lowered", None)),
        ("We are raising 2023 EPS guidance from $2.00 to $2.10 to $2.20 to $2.30.", (2.2, 2.3, "raised", 2)),
        ("We now expect 2023 EPS of $2.20 to $2.30, against our prior $2.10 to $2.40.", (2.2, 2.3, "narrowed", 2.1)),
        ("We are reaffirming our 2023 EPS guidance of $2.20 to $2.30.", (2.2, 2.3, "reaffirmed", None)),
        ("We are introducing 2024 EPS guidance of $2.20 to $2.30.", (2.2, 2.3, "initiated", None)),
        ("We are not raising our 2023 EPS guidance of $2.20 to $2.30.", (2.2, 2.3, "reaffirmed", None)),
        ("We are widening our 2023 EPS guidance to $2.20 to $2.60.", (2.2, 2.6, "widened", None)),
        ("The plant has reopened. We now expect 2023 EPS of $2.20 to $2.30.", (2.2, 2.3, None, None)),
        ("We are revising our 2023 EPS guidance to $2.20 to $2.30.", (2.2, 2.3, None, None)),
        ("We are taking our 2023 sales growth guidance down to 3% to 5%.", (3, 5, "lowered", None)),
        ("We are reducing our 2023 net loss guidance to $6 million to $8 million.", (-8e6, -6e6, "raised", None)),
        ("We expect 2023 EPS to range from $2.20 to $2.30.", (2.2, 2.3, None, None)),
        (
            "We expect 2023 sales to decline 7% to 12%, an improvement on our previous outlook of 10% to 15%.",
            (-12, -7, "raised", -15),
        ),
    ],
)
def test_the_old_figure_gives_the_revision_and_no_row(text, expected):
    (row,) = read(text)
    final = vars(row) | compared(row, [])
    assert (final["low"], final["high"], final["revision"], final["prior_low"]) == expected


def test_the_earlier_calls_figure_counts_before_words_that_only_sound_like_a_revision():
    earlier = read("We expect 2023 EPS of $2.00 to $2.20.", quarter=1)
    (row,) = read("Orders continue to be strong, and we expect 2023 EPS of $2.30 to $2.40.")
    assert compared(row, [("WICK-2023Q1", earlier)])["revision"] == "raised"


def test_a_figure_is_not_compared_with_one_that_is_out_of_all_scale():
    earlier = read("We expect 2023 EPS of $200 to $220.", quarter=1)
    (row,) = read("We expect 2023 EPS of $2.30 to $2.40.")
    assert compared(row, [("WICK-2023Q1", earlier)])["prior_call_id"] is None


def test_a_call_with_absurdly_many_figures_is_refused(monkeypatch):
    monkeypatch.setattr(tagging, "_MOST_FIGURES", 20)
    with pytest.raises(Unreadable, match="over 20 figures"):
        read("We expect 2023 sales of $5 million. " * 21)


def test_a_figure_that_is_repeated_has_one_row():
    said = "We expect full-year adjusted EPS of $3.10 to $3.30."
    assert len(read(said, "Again, we expect EPS for the year to be between $3.10 and $3.30.")) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We are withdrawing our guidance.", [(None, None, None)]),
        ("We have suspended our previously issued full-year outlook.", [(None, *YEAR)]),
        ("Our 2023 guidance is hereby withdrawn.", [(None, *YEAR)]),
        ("We will not be providing sales or EPS guidance for the third quarter.", [("revenue", *Q3), ("eps", *Q3)]),
        ("We are withdrawing our 2023 EPS guidance of $3.00 to $3.20.", [("eps", *YEAR)]),
        ("Our 2023 EPS guidance of $3.00 to $3.20 is withdrawn.", [("eps", *YEAR)]),
        (
            "Like our peers, and given the risks and uncertainties, we are withdrawing our 2023 outlook.",
            [(None, *YEAR)],
        ),
        ("We do not plan to provide guidance for the third quarter.", [(None, *Q3)]),
        ("We are withdrawing our Q3 sales guidance and our 2023 EPS guidance.", [("revenue", *Q3), ("eps", *YEAR)]),
        ("It is prudent to withdraw our 2023 store opening guidance.", [("other", *YEAR)]),
    ],
)
def test_withdrawn_and_declined_guidance(text, expected):
    rows = read(text)
    assert [(row.metric, *row.target) for row in rows] == expected
    assert {(row.revision, row.low, row.high) for row in rows} == {("withdrawn", None, None)}


def test_an_answer_that_parries_a_question_withdraws_nothing():
    assert read("We're not going to give specific guidance on that.", part="qa") == []


WORDS = (
    "we expect revenue EPS of to from by and , . respectively raising loss down Q3 2023 $5 $7.25 million 4% ( "
    "İ ſecond quarter"
)


@settings(max_examples=60)
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=30))
def test_every_number_of_a_row_stands_in_its_words(words):
    for row in read("We expect " + " ".join(words)):
        said = {float(number) * scale for number in re.findall(r"\d+(?:\.\d+)?", row.text) for scale in (1, 1e6)}
        assert {abs(number) for number in (*row.bounds, *row.prior_bounds) if number is not None} <= said
