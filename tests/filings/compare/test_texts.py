from datetime import date, timedelta

import pytest

from finsig import compare_texts
from finsig.filings.compare import change, dates, origins
from tests.factory import STEADY, as_html, wrap

PERIODS = {"prior_period_end": date(2022, 12, 31), "period_end": date(2023, 12, 31)}


def signals(before, now, **periods):
    return compare_texts(wrap([*STEADY, before]), wrap([*STEADY, now]), **periods).signals


def best(text, words, count=1):
    return {text[word["start"] : word["end"]] for word in sorted(words, key=lambda word: -word["score"])[:count]}


@pytest.mark.parametrize(
    "template",
    [
        "We recorded an impairment charge of {} million.",
        "During fiscal {year}, we recorded a goodwill impairment charge of {} million in our lamp business.",
        "Impairment was {} million in {year}, and related to the plant that we closed in the spring.",
    ],
)
def test_a_changed_amount_is_a_signal_and_scores_highest_on_both_sides(template):
    (signal,) = signals(template.format("$2.1", year=2022), template.format("$940.5", year=2023), **PERIODS)
    assert signal.change == "figures"
    assert (best(signal.text, signal.words), best(signal.prior_text, signal.prior_words)) == ({"$940.5"}, {"$2.1"})


@pytest.mark.parametrize(
    "template",
    [
        "We are {}in compliance with the covenants of our credit line.",
        "As of December 31, {year}, management believes that our cash will {}be sufficient for the next twelve months.",
        "We do {}expect to pay a dividend.",
    ],
)
def test_an_inserted_or_dropped_not_is_a_signal_and_scores_highest(template):
    (signal,) = signals(template.format("", year=2022), template.format("not ", year=2023), **PERIODS)
    assert (signal.change, best(signal.text, signal.words)) == ("reworded", {"not"})
    (signal,) = signals(template.format("not ", year=2022), template.format("", year=2023), **PERIODS)
    assert best(signal.prior_text, signal.prior_words) == {"not"}


def test_a_new_and_a_deleted_sentence_are_signals_with_their_content_on_top():
    new, old = "A jury awarded damages against us for patent infringement.", "It is our policy to pay a dividend."
    added, removed = sorted(signals(old, new), key=lambda signal: signal.change)
    assert (added.change, added.text) == ("new", new)
    assert (removed.change, removed.text, removed.words, removed.prior_text) == ("removed", None, None, old)
    assert best(new, added.words, 3) <= {"jury", "awarded", "damages", "patent", "infringement."}
    assert best(old, removed.prior_words) <= {"policy", "pay", "dividend."}


def test_deleting_one_of_several_similar_sentences_is_noticed():
    regions = [f"Sales in {region} rose because of higher prices." for region in ("Europe", "Asia", "Africa")]
    (signal,) = signals(" ".join(regions), " ".join(regions[:2]))
    assert (signal.change, signal.prior_text) == ("removed", regions[2])


def test_two_sentences_that_became_one_are_not_removed():
    parts = "We sold the old works in the spring", "we moved all of our production to the coast"
    assert [one.change for one in signals("{}. Then {}.".format(*parts), "{}, and then {}.".format(*parts))] == [
        "reworded"
    ]


def test_moving_and_rewrapping_are_no_change():
    assert compare_texts(wrap(STEADY, 50), wrap(STEADY[3:] + STEADY[:3], 90)).signals == []


@pytest.mark.parametrize("periods", [PERIODS, {}])
@pytest.mark.parametrize(
    ("before", "now"),
    [
        ("The company’s “best” lamps don't rust.", "The company s best lamps don t rust."),
        ("The company's lamps don't rust.", "The companys lamps dont rust."),
        ("R&D costs were $1,200.5 million, or (4%).", "R D costs were 1200.5 million, or (4 )."),
        ("Our long-term debt was repaid.", "OUR LONG TERM DEBT WAS REPAID."),
        ("Our debt was repaid; our cash was spent.", "Our debt was repaid. Our cash was spent."),
        ("Sales rose in 2022 compared to 2021.", "Sales rose in 2023 compared to 2022."),
        ("We had no debt on September 24, 2022.", "We had no debt on September 30, 2023."),
        ("In FY22 we kept the plant that we built in 1998.", "In FY23 we kept the plant that we built in 1998."),
        ("We expect our cash to meet our needs in 2023.", "We expect our cash to meet our needs in 2024."),
        ("Costs rose due to 2022 wage awards.", "Costs rose due to 2023 wage awards."),
        ("Rent was $4.5 million at a rate of 3.1% in 2022.", "Rent was million at a rate of in 2023."),
        ("Our debt was $8.0 billion at the end.", "Our debt was $8 billion at the end."),
        ("Our leases are described in Note 1.", "Our leases are described in Note 17."),
        ("Adjusted earnings (1) were steady.", "Adjusted earnings (2) were steady."),
        ("The loan is for €500 million.", "The loan is for 500 million."),
        ("Our leases had a discount rate of .", "Our leases had a discount rate of 3.1%."),
    ],
)
def test_what_only_the_layout_the_source_or_the_calendar_changed_is_no_signal(before, now, periods):
    assert signals(before, now, **periods) == []


@pytest.mark.parametrize("periods", [PERIODS, {}])
@pytest.mark.parametrize(
    ("before", "now", "change"),
    [
        ("We expect to open the plant in 2023.", "We expect to open the plant in 2024.", "figures"),
        ("Our credit line matures in June 2025.", "Our credit line matures in June 2026.", "figures"),
        ("The work will be done by 2024.", "The work will be done by 2025.", "figures"),
        ("We anticipate approval in 2023.", "We anticipate approval in 2024.", "figures"),
        ("We expect to be profitable in 2023.", "We expect to be profitable in 2024.", "figures"),
        ("The trial is set for March 2023.", "The trial is set for March 2024.", "figures"),
        ("The notes mature on January 5, 2023.", "The notes mature on January 5, 2024.", "figures"),
        ("The notes of $500 million mature in 2025.", "The notes of million mature in 2031.", "figures"),
        ("Net income was $5.0 million.", "Net income was ($5.0 million).", "figures"),
        ("Growth in the year was +5%.", "Growth in the year was –5%.", "figures"),
        ("Our debt is rated BBB+ by one agency.", "Our debt is rated BBB- by one agency.", "reworded"),
        ("We will ship it in the first quarter.", "We will ship it in the third quarter.", "figures"),
        ("We bought the works in 2015.", "We bought the works in 2019.", "figures"),
        ("Our debt was $1.5 million.", "Our debt was $15 million.", "figures"),
        ("Our debt was $2 million.", "Our debt was $2 billion.", "figures"),
        ("The loan is for $500 million.", "The loan is for €500 million.", "figures"),
        ("The ratio must be < 3.5 at all times.", "The ratio must be > 3.5 at all times.", "figures"),
        ("Other income was $2.1 million.", "Other income was $(2.1) million.", "figures"),
        ("Growth in the year was 5%.", "Growth in the year was -5%.", "figures"),
        ("We sold $2022 of wicks in all.", "We sold $2023 of wicks in all.", "figures"),
        ("Our sales increased in the year.", "Our sales increased 40% in the year.", "reworded"),
        ("No impairment was found in the year.", "Impairment was found in the year.", "reworded"),
    ],
)
def test_small_changes_that_matter_are_signals(before, now, change, periods):
    assert [signal.change for signal in signals(before, now, **periods)] == [change]


@pytest.mark.parametrize(
    "addition",
    [
        "• Net loss was $940.5 million, or $3.20 per share, compared to $12.1 million, or $0.04 per share",
        "(The company is in default on all of its notes.)",
        "Substantial doubt exists.",
        "The company faces a criminal investigation by the Department of Justice",
        "<table><tr><td>Wicks</td><td>(45)%</td><td>Sales fell because we lost our largest customer.</td></tr></table>",
        "<table><tr><td>w</td><td>We lost our largest customer</td></tr></table>",
    ],
)
def test_news_that_looks_like_a_heading_or_a_table_is_a_signal(addition):
    (signal,) = compare_texts(as_html(STEADY), as_html([*STEADY, addition])).signals
    assert signal.change == "new"


def test_news_ranks_above_routine():
    routine = "Freight was ${} million. Wages {} because of the season. The FASB issued ASU {}."
    news = "We were {}in compliance with our covenants. Impairment of goodwill was ${} million."
    found = signals(
        f"{routine.format(4.1, 'changed', '2021-01 on leases')} {news.format('', 2.1)}",
        f"{routine.format(4.3, 'varied', '2023-09 on taxes')} {news.format('not ', 940.5)}",
    )
    assert len(found) == 5
    assert {signal.text[:10] for signal in found[:2]} == {"We were no", "Impairment"}


@pytest.mark.parametrize("paid", ["the dividend", "a dividend of million"])
def test_sentences_that_differ_only_in_a_date_are_not_all_compared_with_each_other(monkeypatch, paid):
    def report(year):
        days = (date(year, 1, 1) + timedelta(days=3 * step) for step in range(1000))
        texts = (f"On {day:%B} {day.day}, {day.year}, we paid {paid} that our board had declared." for day in days)
        return [{"heading": None, "text": text} for text in texts]

    looks, rolled, lost_values = [], dates.rolled, origins._lost_values
    monkeypatch.setattr(dates, "rolled", lambda *given: looks.append(1) or rolled(*given))
    monkeypatch.setattr(origins, "_lost_values", lambda *given: looks.append(1) or lost_values(*given))
    changes = change.classify(report(2001), report(2000), {}, dates.Periods(date(2023, 12, 31), date(2022, 12, 31)))
    assert {found.change for found in changes} == {"rolled", "unchanged"}
    assert len(looks) < 30 * len(changes)
