"""A filing or call that raises, hangs or fails a check is set aside, and everything else is built."""

import shutil
import time
from dataclasses import replace

import pytest

from finsig import pipeline
from finsig.config.settings import load
from finsig.errors import CheckFailed
from tests.factory import MDNA_HEADING, Filing, save, yearly
from tests.lakes import contents, files, problems, rows
from tests.transcripts import Call

BAD, OTHER = 9100001, 9100002
ROWS = [f"Revenue from sales of wicks to the stores was as shown {n} 1,200 2,300 3,400" for n in range(150)]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    filings = save(
        folder / "in", *(yearly(year, cik=cik).sraf() for cik in (BAD, OTHER) for year in (2021, 2022, 2023))
    )
    calls = save(folder / "calls", *(Call(2023, quarter).seeking_alpha() for quarter in (1, 2, 3)))
    pipeline.run(load(lake=folder / "lake", filings=[filings], calls=[calls], buckets=2))
    return folder / "lake"


@pytest.fixture
def lake(built, tmp_path):
    """The sound lake's catalogues, without its tables."""
    return shutil.copytree(
        built,
        tmp_path / "lake",
        ignore=lambda folder, names: set(contents(built)) & set(names) if folder == str(built) else [],
    )


def spoiled(table, spoil, is_bad=lambda unit: unit.key == f"{BAD}/{yearly(2022).accession}/7"):
    """The pipeline, with a stage that goes wrong on some units."""

    def spoil_stage(stage):
        def build(unit, inputs):
            built = list(stage.build(unit, inputs))
            return spoil(built) if is_bad(unit) else built

        return replace(stage, build=build)

    return [spoil_stage(stage) if stage.table.name == table else stage for stage in pipeline.STAGES]


def spin(_):
    while True:
        try:  # noqa: SIM105  As a library might, it swallows every error.
            sum(range(1000))
        except Exception:
            pass


@pytest.mark.parametrize(
    ("table", "step", "spoil", "reason"),
    [
        ("sections", "extract", lambda found: [found[0] | {"sic": 0}], "break the rule “sic is at least 1"),
        ("segments", "segment", lambda found: 1 / 0, "finsig failed on its segments: ZeroDivisionError"),
        ("pairs", "align", lambda found: [*found, found[0]], "is unique"),
        ("changes", "align", spin, "building its changes took over 0.4 seconds (max_seconds)"),
        ("signals", "highlight", lambda found: [found[0] | {"heading": "\ud83d"}], "UnicodeEncodeError"),
        ("filing_changes", "summarise", lambda found: time.sleep(60), "took over 0.4 seconds"),
    ],
)
def test_one_bad_filing_is_set_aside_in_any_step(built, lake, table, step, spoil, reason):
    stages, settings = spoiled(table, spoil), load(lake=lake, max_seconds=0.4, years="2022-2024")
    stages = [stage for stage in stages if stage.subject is pipeline.FILINGS]
    pipeline.run(settings, stages)
    (listed,) = (
        row for row in problems(lake, "accession, step, outcome, cik, reason") if row[0] == yearly(2022).accession
    )
    assert (listed[1:4], reason in listed[4]) == ((step, "set_aside", BAD), True), listed
    assert rows(lake, table, where=f"accession = '{yearly(2022).accession}'") == []
    for name in (stage.table.name for stage in stages):
        assert rows(lake, name, where=f"cik = {OTHER}") == rows(built, name, where=f"cik = {OTHER}")

    before = files(lake)
    pipeline.run(settings, stages)
    assert files(lake) == before


def test_the_next_year_says_why_it_was_not_compared_and_a_retry_heals_both(finsig, built, lake):
    pipeline.run(load(lake=lake), spoiled("segments", lambda _: 1 / 0))
    unusable = rows(lake, "filing_changes", "filing_year, reason", "pairing = 'unusable'")
    cause = f"it needs the segments of {BAD}/{yearly(2022).accession}/7, which were set aside"
    assert unusable == [(2023, cause), (2024, cause)]
    assert problems(lake, "year, step") == [(2023, "segment"), (2024, "align")]
    assert "1 set aside" in finsig("status", "--lake", lake)[1]
    finsig("run", "--lake", lake, "--retry")
    assert (contents(lake), problems(lake)) == (contents(built), [])


@pytest.mark.parametrize("change", ["a higher limit", "another release"])
def test_what_was_set_aside_is_tried_again_after(built, lake, monkeypatch, change):
    pipeline.run(load(lake=lake, max_seconds=200), spoiled("signals", lambda _: []))
    assert (pipeline.run(load(lake=lake)).units.total(), len(problems(lake))) == (0, 1)
    if change == "another release":
        monkeypatch.setattr("finsig.engine.plan.__version__", "99")
    pipeline.run(load(lake=lake, max_seconds=300 if change == "a higher limit" else None))
    assert contents(lake) == contents(built)


def test_one_bad_call_does_not_cost_the_plans_of_the_calls_after_it(built, lake):
    stages = spoiled("claims", lambda _: 1 / 0, lambda call: call.key == "WICK-2023Q1")
    pipeline.run(load(lake=lake), stages)
    assert rows(lake, "term_plans", "DISTINCT call_id") == [("WICK-2023Q2",), ("WICK-2023Q3",)]
    assert problems(lake, "step, call_id") == [("find_claims", "WICK-2023Q1")]
    prepared, opened = pipeline.prepare(load(lake=lake), retry=True)
    prepared.execute(opened)
    assert contents(lake) == contents(built)


def test_a_fault_that_hits_many_stops_the_run_and_sets_nothing_aside(lake):
    stages = spoiled("segments", lambda _: 1 / 0, lambda section: section.owner == BAD)
    with pytest.raises(CheckFailed, match=r"segments: 3 of 6 .*failure rate.*ZeroDivisionError"):
        pipeline.run(load(lake=lake, tolerated_failures=2), stages)
    assert (rows(lake, "segments"), rows(lake, "filing_changes"), problems(lake)) == ([], [], [])
    assert len(rows(lake, "term_plans", "DISTINCT call_id")) == 3


def test_a_model_that_cannot_load_is_not_blamed_on_the_filings(lake):
    stages = [
        replace(stage, load=lambda _: 1 / 0) if stage.table.name == "segments" else stage for stage in pipeline.STAGES
    ]
    with pytest.raises(ZeroDivisionError):
        pipeline.run(load(lake=lake), stages)
    assert problems(lake) == []


def test_odd_filings_are_listed_with_their_reasons_and_the_others_are_built(finsig, tmp_path):
    odd = [
        Filing(cik=1).crawler(sic="511210"),
        Filing(cik=2).crawler(company="Wick \ud83d Co"),
        Filing(cik=3).crawler(item_7=".\n".join([MDNA_HEADING, *ROWS, ""])),
        Filing(cik=4).crawler(item_7=f"{MDNA_HEADING}\n{' '.join(ROWS)}."),
        ("empty.txt", ""),
        ("logo.png", "x"),
        ("quarter.txt", Filing(form="10-Q").submission()[1]),
    ]
    folder, lake = save(tmp_path / "in", *odd, yearly(2022).sraf(), yearly(2023).sraf()), tmp_path / "lake"
    out = finsig("run", "--filings", folder, "--lake", lake)[1]
    assert "Set aside 1:\n  3/0000000003-24-000001/7: its segments break the rule “row count" in out
    assert problems(lake, "step, outcome, cik, reason") == [
        ("extract", "failed", 1, "sic is 511210, but must be at most 9999"),
        ("extract", "failed", 2, "company is not valid text"),
        ("extract", "failed", 4, "there is no prose under the heading of the MD&A"),
        ("extract", "failed", None, "the file is empty"),
        ("extract", "skipped", None, ".png suffix"),
        ("extract", "skipped", None, "form 10-Q"),
        ("segment", "set_aside", 3, "its segments break the rule “row count fits the step before”"),
    ]
    assert len(rows(lake, "signals")) == 1
    assert "up to date" in finsig("run", "--filings", folder, "--lake", lake)[1]
