import itertools
from datetime import date

from finsig.calls.history import CallCopy, arrange, sketch
from finsig.calls.reading.facts import Facts
from finsig.text.periods import Period


def copy(period, day=None, layout="seeking_alpha", words=0, said=None, reason=None, length=5000):
    """Copies with the same `words` are transcripts of one call."""
    facts = Facts("WICK", None, Period(*period), day and date.fromisoformat(day))
    phrases = frozenset(sketch(f"w{words}x{number}" for number in range(5000)))
    return CallCopy(
        facts, period[0], f"{layout}-{day}", 0, layout, reason, said and Period(*said), 9, length, str(words), phrases
    )


def calls(*copies):
    """The same in any order."""
    (found,) = {
        tuple(
            sorted((call.key[:11], call.copy.layout, str(call.facts.held_on), call.reason) for call in arrange(order))
        )
        for order in itertools.permutations(copies)
    }
    return list(found)


def test_a_call_from_three_sources_counts_once_and_any_gives_its_date():
    copies = copy((2023, 2), layout="alpha_vantage", words=1), copy((2023, 2), layout="motley_fool")
    assert calls(*copies, copy((2023, 2), "2023-07-25", "table")) == [
        ("WICK-2023Q2", "motley_fool", "2023-07-25", None)
    ]


def test_one_call_under_a_fiscal_and_a_calendar_label_counts_once():
    assert len(calls(copy((2024, 1), "2023-07-25"), copy((2023, 2), layout="motley_fool"))) == 1


def test_a_copy_that_is_cut_short_gives_way_to_a_whole_one():
    assert calls(copy((2023, 2), length=900), copy((2023, 2), layout="table"))[0][1] == "table"


def test_a_stub_gives_way_to_the_transcript():
    assert [one[-1] for one in calls(copy((2023, 2), reason="a stub"), copy((2023, 2), layout="table"))] == [None]


def test_two_calls_under_one_label_are_both_accounted_for():
    first = copy((2023, 2), "2023-07-25", said=(2023, 2))
    assert [one[0] for one in calls(first, copy((2023, 2), "2023-10-25", words=1, said=(2023, 3)))] == [
        "WICK-2023Q2",
        "WICK-2023Q3",
    ]
    assert calls(first, copy((2023, 2), "2023-10-25", words=1))[1][-1] == "another call is also given as WICK-2023Q2"


def test_a_call_that_was_held_later_is_no_prior():
    days = {1: "2023-12-01", 2: "2023-07-25", 3: "2023-10-25", 4: None}
    found = arrange(copy((2023, quarter), day, words=quarter) for quarter, day in days.items())
    priors = {call.key[-1]: "".join(one.key[-1] for one in call.priors) for call in found}
    assert priors == {"1": "", "2": "", "3": "2", "4": "123"}
