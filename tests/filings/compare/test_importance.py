from datetime import date

import pytest

from finsig import compare_texts
from finsig.filings.compare.amounts import amounts

ROUTINE = {
    "Net sales were $410.2 million in 2022.": "Net sales were $431.0 million in 2023.",
    "We sell through agents in most northern states.": "We sell through our agents in many northern states.",
    "We paid dividends of $12 million during 2022.": "We paid dividends of $13 million during 2023.",
}


def ranked(before, now):
    texts = ("\n\n".join(filter(None, [*own, one])) for own, one in [(ROUTINE, before), (ROUTINE.values(), now)])
    return compare_texts(*texts, prior_period_end=date(2022, 12, 31), period_end=date(2023, 12, 31)).signals


@pytest.mark.parametrize(
    ("before", "now", "reason"),
    [
        ("We expect demand for lamps to increase.", "We expect demand for lamps to decrease.", "direction reversed"),
        (
            "The ruling will have a large effect on us.",
            "The ruling will not have a large effect on us.",
            "negation added",
        ),
        ("We don't expect to close any of our stores.", "We expect to close some of our stores.", "negation dropped"),
        (
            "We are able to pass these costs on to buyers.",
            "We are unable to pass these costs on to buyers.",
            "negation added",
        ),
        ("Our glass works will reopen in the spring.", "Our glass works may reopen in the spring.", "less certain"),
        ("Legal costs were $2.1 million in 2022.", "Legal costs were $94.5 million in 2023.", "amount moved unusually"),
        ("Our profit was $50.0 million in 2022.", "Our profit was $(48.0) million in 2023.", "direction reversed"),
        ("Our margin on lamps was 2.5% in 2022.", "Our margin on lamps was (2.5%) in 2023.", "direction reversed"),
        ("The kiln will be completed in May 2024.", "The kiln will be completed in October 2026.", "deadline moved"),
        (None, "There is substantial doubt that we remain a going concern.", "new topic: going concern"),
        (None, "We have restated our results for 2021 and 2022.", "new topic: restatement"),
        (None, "Our largest customer has cancelled its orders.", "new topic: lost customer"),
        (None, "We breached a covenant of our loan in March.", "new topic: covenant breach"),
        ("We received a subpoena from a federal court.", None, "vanished topic: investigation"),
        ("We were in compliance with all covenants.", None, "assurance dropped: covenant compliance"),
    ],
)
def test_news_comes_first_and_says_why(before, now, reason):
    first, second, *_ = ranked(before, now)
    assert (first.reasons[0], first.importance > 2 * second.importance) == (reason, True)
    assert first.text == now and (first.prior_text == before or not before)


@pytest.mark.parametrize(
    ("now", "reason"),
    [
        ("In May 2023 the FASB issued ASU 2023-07, which changes how segments are disclosed.", "boilerplate"),
        ("Freight costs in 2022 were higher than in 2021 because of the storms.", "an earlier year's account"),
    ],
)
def test_routine_ranks_below_a_plain_rewording(now, reason):
    signals = {one.reasons[0]: one.importance for one in ranked(None, now)}
    assert max(signals[reason], signals["routine figures"]) < signals["reworded"]


def test_last_years_amount_as_the_older_figure_is_no_unusual_move():
    signals = ranked(
        "Sales in Asia fell by $20.4 billion and fell by $1.2 billion in 2022 and 2021.",
        "Sales in Asia were flat and fell by $20.4 billion in 2023 and 2022.",
    )
    assert "amount moved unusually" not in [reason for one in signals for reason in one.reasons]


def test_news_that_is_said_twice_ranks_high_once():
    first, *others = ranked(None, "We breached a covenant of our loan in March. " * 2)
    (again,) = (one for one in others if one.text == first.text)
    assert (again.reasons[-1], again.importance < first.importance / 2) == ("said twice", True)


@pytest.mark.parametrize(
    ("now", "is_news"),
    [
        ("The carrying value of our kilns exceeded their fair value.", True),
        ("The fair value of our kilns exceeded their carrying value.", False),
        ("Impairment charges on our kilns were immaterial.", False),
    ],
)
def test_a_passed_test_for_impairment_is_no_news(now, is_news):
    assert (ranked(None, now)[0].importance > 0.6) == is_news


def test_a_topic_that_is_denied_or_only_possible_counts_for_less():
    stated = [
        "We recorded an impairment of our kilns.",
        "We may record an impairment of our kilns.",
        "We recorded no impairment of our kilns.",
    ]
    fact, possible, denied = (ranked(None, sentence)[0].importance for sentence in stated)
    assert fact > possible > denied


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("It cost $940.5 million, or €1,200.", [(940_500_000, "USD"), (1200, "EUR")]),
        ("A rise of 50 basis points, or 3.5%, to 12 cents.", [(0.5, "percent"), (3.5, "percent"), (0.12, "USD")]),
        ("We expect $2 to $3 billion, and a loss of $(4.5) million.", [(2e9, "USD"), (3e9, "USD"), (-4.5e6, "USD")]),
        (
            "Between 10 and 12 percent of 431 million, or $1.2B.",
            [(10, "percent"), (12, "percent"), (431e6, None), (1.2e9, "USD")],
        ),
        ("It is $20-30 million, or 5–7%.", [(2e7, "USD"), (3e7, "USD"), (5, "percent"), (7, "percent")]),
        (
            "Sales--$5 million - $6 million under ASU 2023-07--fell by -2%.",
            [(5e6, "USD"), (6e6, "USD"), (-2, "percent")],
        ),
        ("It was ($6.1 million) on HK$500 million ($64 million).", [(-6.1e6, "USD"), (5e8, "HKD"), (64e6, "USD")]),
        (
            "From $900 to $1.2 million, or $0.50 to 60 cents.",
            [(900, "USD"), (1.2e6, "USD"), (0.5, "USD"), (0.6, "USD")],
        ),
        ("On December 31, 2023, Note 7 listed twelve stores and 2,019 staff.", [(12, None), (2019, None)]),
    ],
)
def test_amounts_have_their_units_resolved(text, found):
    assert [(one.value, one.unit) for one in amounts(text)] == found


@pytest.mark.parametrize(
    ("before", "now", "values"),
    [
        ("Our debt was $800 million in 2022.", "Our debt was $1.2 billion in 2023.", (8e8, 1.2e9, 1.5, "USD")),
        (
            "Fees were $9 million, against $3 million.",
            "Fees were $18 million, against $9 million.",
            (9e6, 18e6, 2, "USD"),
        ),
        (
            "We have debt of $500 million and cash of $50 million.",
            "We have debt of $50 million and cash of $55 million.",
            (5e8, 5e7, 0.1, "USD"),
        ),
        ("The rate of returns was 0% of sales.", "The rate of returns was 4% of sales.", (0, 4, None, "percent")),
        ("Our debt was $5.2 at the year's end.", "Our debt was $5.3 million at the year's end.", (None,) * 4),
    ],
)
def test_a_changed_amount_has_its_old_and_new_value(before, now, values):
    (signal,) = compare_texts(before, now).signals
    assert (signal.old_value, signal.new_value, signal.value_ratio, signal.unit) == values
