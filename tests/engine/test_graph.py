"""What follows from the inputs that a stage names."""

from dataclasses import replace

import pytest

from finsig import pipeline
from finsig.config.settings import load
from finsig.engine.stage import Rows, Stage, in_order
from finsig.filings import tables
from finsig.lake.columns import FINGERPRINT, count
from finsig.lake.schema import Table
from tests.factory import save, yearly
from tests.lakes import problems, rows

KEY = (tables.CIK, tables.ACCESSION, tables.ITEM)
STREAKS = Table("streaks", "filing", ("cik", "accession", "item"), (*KEY, count("before", "A count."), FINGERPRINT))
LAST_YEARS_CHANGES = Stage(
    pipeline.FILINGS,
    STREAKS,
    step="streak",
    version=1,
    inputs={"last year's changes": Rows(pipeline.CHANGES, of=lambda section: section.compared_with)},
    covers=lambda section: bool(section.compared_with and section.compared_with.compared_with),
    build=lambda section, inputs: [{"before": len(inputs.rows(tables.CHANGES, section.prior))}],
    row_count=lambda *_: (1, 1),
)


@pytest.fixture
def run_with(tmp_path, monkeypatch):
    def run(stage, periods, **settings):
        monkeypatch.setattr(pipeline, "STAGES", in_order([stage, *pipeline.STAGES[:4]]))
        folder = save(tmp_path / "in", *((f"{year}.txt", yearly(year).submission()[1]) for year in periods))
        return pipeline.run(load(lake=tmp_path / "lake", filings=[folder], **settings))

    return run


def test_a_stage_may_read_a_priors_rows_of_a_table_that_itself_needs_a_prior(run_with, tmp_path):
    run_with(LAST_YEARS_CHANGES, range(2019, 2024), years=2024)
    assert rows(tmp_path / "lake", "streaks", "filing_year, before") == [(2024, 5)]
    assert rows(tmp_path / "lake", "segments", "DISTINCT filing_year") == [(2022,), (2023,), (2024,)]


def test_a_late_filing_refreshes_everything_that_is_built_from_it(run_with, tmp_path):
    run_with(LAST_YEARS_CHANGES, [2022, 2023])
    run_with(LAST_YEARS_CHANGES, [2021], years=2022)
    assert rows(tmp_path / "lake", "streaks", "filing_year") == [(2024,)]


def test_a_stage_cannot_read_what_it_does_not_name(run_with, tmp_path):
    run_with(
        replace(LAST_YEARS_CHANGES, build=lambda section, inputs: inputs.rows(tables.CHANGES, section)),
        range(2021, 2024),
    )
    ((reason,),) = problems(tmp_path / "lake", "reason")
    assert "does not name the changes of 9100001/0009100001-24" in reason


def test_the_order_follows_from_the_inputs_whatever_the_order_of_the_list():
    ordered = in_order(reversed(pipeline.STAGES))
    assert all(ordered.index(source.stage) < ordered.index(stage) for stage in ordered for source in stage.reads)
    assert set(ordered) == set(pipeline.STAGES)
