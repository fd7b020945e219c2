from datetime import date

import pytest

from finsig import compare_texts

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
def test_routine_is_named_and_ranks_far_below_the_years_sales(now, reason):
    signals = {one.text: one for one in ranked(None, now)}
    sales = signals["Net sales were $431.0 million in 2023."]
    assert (signals[now].reasons[0], 2 * signals[now].importance < sales.importance) == (reason, True)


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
    assert (ranked(None, now)[0].text == now) == is_news


def test_a_topic_that_is_denied_or_only_possible_counts_for_less():
    stated = [
        "We recorded an impairment of our kilns.",
        "We may record an impairment of our kilns.",
        "We recorded no impairment of our kilns.",
    ]
    fact, possible, denied = (ranked(None, sentence)[0].importance for sentence in stated)
    assert fact > 2 * max(possible, denied)


@pytest.mark.parametrize(
    ("sentence", "events"),
    [
        (
            "These conditions raise substantial doubt about our ability to continue as a going concern.",
            ["going concern"],
        ),
        ("In March 2023, we suspended our quarterly dividend.", ["payout cut"]),
        ("In June 2023, Moody's downgraded our credit rating to Ba1.", ["downgrade"]),
        ("In May 2023, we completed the acquisition of a maker of wicks for $40 million.", ["deal"]),
        ("One of our tenants has disclosed substantial doubt about its ability to continue as a going concern.", []),
        ("There is no substantial doubt about our ability to continue as a going concern.", []),
        ("We value each reporting unit as a going concern.", []),
        ("If we were downgraded, our cost of borrowing could rise.", []),
        ("We test goodwill for impairment every year.", []),
        ("We began recalling furloughed staff in June 2023.", []),
        ("We entered into an amended and restated credit agreement in June 2023.", []),
    ],
)
def test_an_event_is_named_only_where_it_is_a_fact_about_the_filer(sentence, events):
    (signal,) = (one for one in ranked(None, sentence) if one.text == sentence)
    topics = [reason.partition(": ")[2] for reason in signal.reasons if "topic" in reason]
    assert ([event for event in signal.events if event != "job cuts"], topics) == (events, signal.events)


def test_a_doubt_that_has_ended_is_said_to_have_ended():
    first = ranked(None, "The substantial doubt about our ability to continue as a going concern has been alleviated.")[
        0
    ]
    assert (first.reasons[0], first.events, "bad news" in first.reasons) == ("ended: going concern", [], False)


def test_the_number_of_a_standard_is_no_negation():
    signals = ranked("We account for leases under Statement 13.", "We account for leases under Statement No. 13.")
    assert not [reason for one in signals for reason in one.reasons if "negation" in reason]


def test_a_changed_footnote_is_no_silent_edit():
    signals = ranked("Includes interest payments of $4 million.", "Includes interest payments of $110 million.")
    assert [one.reasons[0] for one in signals[1:] if one.text.startswith("Includes")] == ["a footnote to a table"]


def test_an_assurance_that_is_edited_out_of_a_sentence_is_dropped():
    line = "Our credit line of $40 million with the northern banks is secured by our inventory"
    signals = ranked(f"{line}, and we were in compliance with its covenants.", f"{line}.")
    assert signals[0].reasons[0] == "assurance dropped: covenant compliance"
