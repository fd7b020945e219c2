"""Quarterly reports and brief items, from the files to the signals."""

from datetime import date

import pytest

from finsig import pipeline
from finsig.config.settings import load
from finsig.filings.compare.change import classify
from finsig.filings.compare.dates import Periods
from finsig.filings.compare.retelling import Retold, Telling, retold
from finsig.text.unchanged import only_points_back, says_no_change
from tests.factory import STEADY, Filing, Quarterly, save
from tests.lakes import contents, problems, rows

DEFAULT = "In May 2023 we defaulted on our credit line, and the lenders have not waived the breach of the covenant."
STORE = "We opened a store in Wickford that sells wicks by the yard."
SUIT = "On August 3, 2023, we were served with a class action complaint that alleges defects in our lanterns."
CONTROLS = "Our officers concluded that our disclosure controls and procedures were {}effective."
RISK = "We received a subpoena from the SEC in August 2023 about our sales to two stores."
LOAN = "The $52.4 million loan that is due on May 3, 2025"
QUIET = {"legal": "None.", "controls": CONTROLS.format("")}
EVENTFUL = {"legal": SUIT, "controls": CONTROLS.format("not ")}
SECOND = Quarterly(mdna=[*STEADY, DEFAULT], period="20230630", **QUIET)
THIRD = Quarterly(mdna=[*STEADY, DEFAULT], period="20230930", risks=f"{Quarterly.risks} {RISK}", **EVENTFUL)
YEAR = Filing(2023, [*STEADY, DEFAULT, STORE], **EVENTFUL)
OTHERS = [
    Quarterly(period="20220630", **QUIET),
    Quarterly(period="20220930", **QUIET),
    Filing(2022, **QUIET),
    THIRD,
    YEAR,
]
CHOICES = {"forms": "10-K,10-Q", "items": "7,1A,3,9A", "buckets": 1}


def run(folder, *filings, **settings):
    source = save(folder / "in", *(filing.submission() for filing in filings))
    pipeline.run(load(lake=folder / "lake", filings=[source], **settings))
    return folder / "lake"


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return run(tmp_path_factory.mktemp("quarters"), *OTHERS, SECOND, **CHOICES)


def signals(lake, filing, item, columns="change, events"):
    return rows(lake, "signals", columns, f"accession = '{filing.accession}' AND item = '{item}'")


def test_news_names_the_report_that_first_told_it_and_ranks_below_what_is_fresh(lake):
    assert signals(lake, SECOND, "7", "first_told") == [(None,)]
    assert signals(lake, THIRD, "7", "first_told") == [(SECOND.accession,)]
    told = rows(lake, "stories", "rank, text, first_told", f"accession = '{YEAR.accession}' AND item = '7'")
    assert told == [(1, STORE, None), (2, DEFAULT, SECOND.accession)]
    (_, lowest), _ = signals(lake, YEAR, "7", "importance, text")
    assert lowest == DEFAULT


@pytest.mark.parametrize("filing", [THIRD, YEAR])
def test_none_that_becomes_a_class_action_and_controls_that_fail_are_signals_with_their_events(lake, filing):
    assert signals(lake, filing, "3") == [("new", ["lawsuit"])]
    assert signals(lake, filing, "9A") == [("reworded", ["internal control"])]


def test_a_quarters_risk_factors_only_add_to_the_last_annual_reports(lake):
    assert signals(lake, SECOND, "1A") == []
    assert signals(lake, THIRD, "1A", "change, text, prior_accession") == [("new", RISK, Filing(2022).accession)]


def test_forms_and_a_late_quarter_may_come_later_and_give_the_same_rows(lake, tmp_path):
    later = run(tmp_path, *OTHERS, **CHOICES | {"forms": "10-K"})
    assert rows(later, "sections", "DISTINCT form") == [("10-K",)]
    assert problems(later, "reason") == [("form 10-Q",)] * 3
    assert signals(run(tmp_path, forms="10-K,10-Q"), YEAR, "7", "first_told") == [(THIRD.accession,), (None,)]
    assert contents(run(tmp_path, SECOND, years="2023")) == contents(lake)
    assert problems(later) == []


def segments(*texts):
    return [{"heading": None, "text": text} for text in texts]


def kinds(now, before, end="2024-06-29", prior_end="2023-07-01"):
    periods = Periods(date.fromisoformat(end), date.fromisoformat(prior_end), months=3)
    return classify(segments(*now), segments(*before), {}, periods)


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ("the three months ended July 1, 2023", "the three months ended June 29, 2024"),
        ("the fourteen weeks ended July 1, 2023", "the thirteen weeks ended June 29, 2024"),
        ("the 26 weeks ended July 1", "the 26 weeks ended June 29"),
        ("the period ended 7/1/2023", "the period ended 6/29/2024"),
        ("2Q23", "2Q24"),
        ("the time since November 28, 2022", "the time since December 31, 2023"),  # The year end has moved.
        ("the year ending December 31, 2023", "the year ending December 31, 2024"),
    ],
)
def test_periods_roll_by_the_quarters_calendar(before, now):
    (change,) = kinds([f"We have no debt in {now}."], [f"We have no debt in {before}."])
    assert change.change in ("rolled", "unchanged")


def test_a_deadline_does_not_roll_with_the_quarter():
    assert kinds(["The loan matures on June 30, 2026."], ["The loan matures on June 30, 2025."])[0].change == "figures"


def test_the_quarter_is_compared_with_the_quarter_and_not_with_the_year_to_date():
    sales = "Net sales were ${} million in the {} months ended {}.".format
    before = [sales(10, "three", "July 1, 2023"), sales(30, "six", "July 1, 2023")]
    now = [sales(70, "six", "June 29, 2024"), sales(30, "three", "June 29, 2024")]
    assert [(change.prior_segment_id, change.change) for change in kinds(now, before)] == [
        (1, "figures"),
        (0, "figures"),
    ]


@pytest.mark.parametrize(
    ("earlier", "now", "expected"),
    [
        ("As of March 31, 2023, we were in default.", "As of June 30, 2023, we were in default.", Retold("q1")),
        ("We stopped our dividend in May.", "As previously disclosed, we stopped our dividend in May.", Retold("q1")),
        (
            "We plan to build a large new plant for wicks in Wickford.",
            "We plan to build a large new plant for wicks.",
            Retold(None),
        ),
        (
            "We plan to close the plant that we own in Wickford.",
            "We plan to close the plant that we own in Flameby.",
            None,
        ),
        (
            "Our officers found that our controls were effective.",
            "Our officers found that our controls were not effective.",
            None,
        ),
        (f"{LOAN} is in good standing.", f"{LOAN} is in default.", None),
        (f"{LOAN} will be repaid.", f"{LOAN} will not be repaid.", None),
        (f"{LOAN} was signed.", f"{LOAN} was signed, but has since been cancelled.", None),
        (f"{LOAN} was signed by a bank.", f"{LOAN} was granted to us.", Retold(None)),
        (
            "We lost a customer in the quarter ended March 31, 2023.",
            "We lost a customer in the quarter ended June 30, 2023.",
            None,
        ),
    ],
)
def test_only_the_same_news_counts_as_told_before(earlier, now, expected):
    report, first = Telling("q2", date(2023, 6, 30), segments(now)), Telling("q1", date(2023, 3, 31), segments(earlier))
    assert retold(report, [first]).get(0) == expected


@pytest.mark.parametrize(
    ("sentence", "is_notice"),
    [
        (
            "Except as set forth below, there have been no material changes from our Form 10-K filed on March 1, 2024.",
            True,
        ),
        ("Our risk factors are unchanged from our Annual Report.", True),
        ("Our market risk has not changed materially since December 31, 2023.", True),
        ("Except for the class action brought in May, there have been no material developments.", False),
        ("Our controls were not effective, and there were no significant changes in them.", False),
        ("There have been no material changes to Brightwick Lantern, Inc.'s risk factors.", True),
        ("There have been no material changes, except that we filed for Chapter 11.", False),
        ("Net sales decreased 45% with no significant change in prices.", False),
    ],
)
def test_a_notice_of_no_change_has_no_news_in_it(sentence, is_notice):
    assert says_no_change(sentence) == is_notice


@pytest.mark.parametrize(
    ("sentence", "points_back"),
    [
        ("You should carefully consider the risk factors in Part I, Item 1A of Brightwick's 2023 Form 10-K.", True),
        ("The Company filed for Chapter 11 on May 3, 2024.", False),
        ("On June 3, 2024, the SEC filed proceedings against the Company.", False),
        ("We face new risks from the Department of Justice.", False),
    ],
)
def test_an_update_that_only_points_back_has_no_news_in_it(sentence, points_back):
    assert only_points_back(sentence) == points_back


def test_rows_follow_an_empty_prior_that_gets_another_accession(tmp_path):
    quiet, loud = Filing(2022, **QUIET), Filing(2023, **EVENTFUL)
    _, submission = quiet.submission()
    bare = tmp_path / "in" / str(quiet.cik) / "report.txt"
    bare.parent.mkdir(parents=True)
    bare.write_text(submission.partition("<TEXT>")[2].partition("</TEXT>")[0])
    assert signals(run(tmp_path, loud, items="3"), loud, "3", "prior_accession LIKE 'x-%'") == [(True,)]
    assert signals(run(tmp_path, quiet), loud, "3", "prior_accession") == [(quiet.accession,)]
