from dataclasses import replace
from datetime import date, timedelta
from itertools import permutations

import pytest

from finsig.filings.history import FilingCopy, arrange
from finsig.filings.reading.identity import Identity


def copy(name, period, filed, form="10-K", layout="sraf", status="found", length=1000, accession=None, **more):
    filed = filed and date.fromisoformat(filed)
    who = Identity(1, accession or name, form=form, filed=filed, period_end=period and date.fromisoformat(period))
    found = {"status": status, "reason": None, "method": None, "location": None, "length": length, "digest": name}
    return FilingCopy(who, "7", who.filing_year, name, name, layout, **found, doubt=more.get("doubt"))


def last(*copies):
    return next(section for section in arrange(copies) if section.copy is copies[-1])


def pairing(*copies):
    section = last(*copies)
    return section.pairing, section.prior and section.prior.copy.source_name


A = copy("a", "2021-12-31", "2022-03-01")


@pytest.mark.parametrize(
    ("period", "expected"),
    [
        ("2022-12-31", ("paired", "a")),
        ("2023-01-01", ("paired", "a")),  # A year of 53 weeks.
        ("2022-06-30", ("paired", "a")),  # A transition period.
        ("2023-03-31", ("paired", "a")),
        ("2023-04-30", ("gap", None)),
        ("2021-12-31", ("no_prior", None)),
        (None, ("unusable", None)),
    ],
)
def test_reports_pair_by_period_end(period, expected):
    assert pairing(A, copy("b", period, "2024-03-01")) == expected


def test_a_late_filer_of_several_years_at_once_gets_each_years_own_prior():
    late = [copy(str(year), f"{year}-12-31", "2024-05-02") for year in (2020, 2021, 2022)]
    assert pairing(*late) == ("paired", "2021")


def test_a_report_that_became_public_later_is_no_prior():
    assert pairing(copy("a", "2021-12-31", "2023-06-01"), copy("b", "2022-12-31", "2023-03-01")) == ("no_prior", None)


def test_an_amendment_has_its_own_row_and_is_neither_target_nor_prior():
    amendment = copy("a2", "2021-12-31", "2022-05-01", form="10-K/A")
    assert pairing(A, amendment) == ("amendment", None)
    assert pairing(A, amendment, copy("b", "2022-12-31", "2023-03-01")) == ("paired", "a")


def test_a_prior_without_text_is_not_bridged():
    without = copy("b", "2022-12-31", "2023-03-01", status="elsewhere")
    assert pairing(A, without, copy("c", "2023-03-31", "2023-06-01")) == ("unusable", "b")


def test_a_text_past_the_limit_is_not_compared():
    assert "over the limit" in last(A, copy("b", "2022-12-31", "2023-03-01", length=6_000_000)).reason


def test_of_several_copies_the_whole_submission_is_kept_in_any_order():
    copies = [
        copy("sraf", "2021-12-31", "2022-03-01", accession="n"),
        copy("whole", "2021-12-31", "2022-03-01", accession="n", layout="submission"),
        copy("bare", "2021-12-31", None, accession="x-1", layout="document"),
    ]
    for order in permutations(copies):
        assert [(one.copy.source_name, one.identity.accession) for one in arrange(order)] == [("whole", "n")]


def test_a_copy_without_accession_gains_the_facts_of_its_twin():
    (section,) = arrange([copy("bare", "2021-12-31", None, accession="x-1", layout="document"), A])
    assert (section.copy.source_name, section.identity, section.filing_year) == ("bare", A.identity, 2022)


def test_a_damaged_copy_never_displaces_a_sound_one():
    damaged = copy("whole", None, None, accession="a", layout="submission", status="error")
    assert [section.copy for section in arrange([damaged, A])] == [A]


@pytest.mark.parametrize(("length", "suspect"), [(1500, False), (600, False), (2500, True), (300, True)])
def test_a_jump_in_length_is_suspect(length, suspect):
    section = last(A, copy("b", "2022-12-31", "2023-03-01", length=length))
    assert bool(section.suspect_reason) == section.comparison_is_suspect == suspect


def test_doubt_about_the_prior_marks_the_comparison_but_not_the_section():
    section = last(copy("a", "2021-12-31", "2022-03-01", doubt="cut"), copy("b", "2022-12-31", "2023-03-01"))
    assert (section.suspect_reason, section.comparison_is_suspect) == (None, True)


@pytest.mark.parametrize(("pointing", "kept"), [("submission", "points"), ("document", "a")])
def test_only_a_whole_submission_can_tell_that_the_text_is_elsewhere(pointing, kept):
    points = copy("points", "2021-12-31", "2022-03-01", accession="a", layout=pointing, status="elsewhere")
    assert [section.copy.source_name for section in arrange([A, points])] == [kept]


def quarter(period, **more):
    return copy(period, period, f"{date.fromisoformat(period) + timedelta(days=40)}", form="10-Q", **more)


@pytest.mark.parametrize(
    ("earlier", "period", "expected"),
    [
        (["2022-03-31", "2022-06-30", "2022-09-30", "2023-03-31"], "2023-06-30", ("paired", "2022-06-30")),
        (["2022-03-26", "2022-06-25", "2022-09-24"], "2023-07-01", ("paired", "2022-06-25")),  # After 53 weeks.
        (["2008-02-29", "2008-05-30", "2008-08-29"], "2009-03-27", ("paired", "2008-02-29")),  # A moved year end.
        (["2022-03-31", "2022-09-30"], "2023-06-30", ("gap", None)),
        (["2022-09-30", "2023-03-31"], "2023-06-30", ("no_prior", None)),
    ],
)
def test_a_quarter_pairs_with_the_same_quarter_a_year_before(earlier, period, expected):
    assert pairing(copy("year", "2022-12-31", "2023-03-01"), *map(quarter, earlier), quarter(period)) == expected


def test_quarters_are_no_priors_of_an_annual_report_but_stand_between():
    late = copy("late", "2022-09-30", "2023-04-01", form="10-Q")
    section = last(A, quarter("2022-03-31"), quarter("2022-06-30"), late, copy("b", "2022-12-31", "2023-03-01"))
    assert [one.copy.source_name for one in section.priors] == ["a", "2022-03-31", "2022-06-30"]


def test_bare_filings_of_two_companies_in_one_numbered_folder_are_neither_merged_nor_paired():
    def bare(name, period):
        found = copy(name, period, None, accession=f"x-{period}")
        return replace(found, identity=replace(found.identity, company=f"{name} Inc."))

    sections = arrange([bare("Wick", "2023-12-31"), bare("Flame", "2023-12-31"), bare("Glass", "2022-12-31")])
    assert len({section.key for section in sections}) == 3
    assert {section.pairing for section in sections} == {"no_prior"}
