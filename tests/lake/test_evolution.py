"""A table gains a column, and an older finsig meets the lake afterwards."""

import shutil
from dataclasses import replace

import pandas as pd
import pytest

from finsig import pipeline
from finsig.config.settings import load
from finsig.lake.columns import TEXT
from finsig.lake.disk import DiskStore
from finsig.lake.lake import Lake
from finsig.lake.query import Database
from finsig.lake.schema import Column
from tests.lakes import files, rows

TABLE = pipeline.FILING_CHANGES.table
WIDER = replace(TABLE, columns=(*TABLE.columns[:3], Column("mood", TEXT, "A new column."), *TABLE.columns[3:]))
LATER = replace(
    pipeline.FILING_CHANGES,
    table=WIDER,
    version=pipeline.FILING_CHANGES.version + 1,
    build=lambda *given: [{**row, "mood": "calm"} for row in pipeline.FILING_CHANGES.build(*given)],
)


@pytest.fixture
def lake(demo_lake, tmp_path):
    return shutil.copytree(demo_lake, tmp_path / "lake")


def test_a_new_column_can_be_queried_at_once_and_is_filled_by_the_next_run(lake):
    before = rows(lake, TABLE.name, "* EXCLUDE fingerprint")
    moods = Database(Lake.open(lake), [WIDER]).query("FROM filing_changes")
    assert (moods.column_names, moods["mood"].null_count) == ([*WIDER.schema.names, "filing_year"], 8)
    pipeline.run(load(lake=lake, years=2024), [LATER])
    assert rows(lake, TABLE.name, "* EXCLUDE (fingerprint, mood)") == before
    assert rows(lake, TABLE.name, "DISTINCT mood, filing_year = 2024") == [("calm", True), (None, False)]
    assert pd.read_parquet(lake / TABLE.name)["mood"].count() == 2


@pytest.mark.parametrize("writes", [1, 3, 6])
def test_plain_readers_read_the_table_after_a_kill_between_two_files(lake, monkeypatch, writes):
    replace_file, left = DiskStore.replace, iter(range(writes, -1, -1))
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(DiskStore, "replace", lambda *given: replace_file(*given) if next(left) else exit())
        pipeline.run(load(lake=lake), [LATER])
    assert len(rows(lake, TABLE.name)) == len(pd.read_parquet(lake / TABLE.name)) == 8
    pipeline.run(load(lake=lake), [LATER])
    assert rows(lake, TABLE.name, "DISTINCT mood") == [("calm",)]


@pytest.mark.parametrize("later", [LATER, replace(LATER, table=TABLE), replace(pipeline.FILING_CHANGES, table=WIDER)])
def test_an_older_finsig_reads_the_lake_and_refuses_to_write_to_it(finsig, lake, later):
    pipeline.run(load(lake=lake), [later])
    before = files(lake)
    for command in (["run"], ["forget", "--cik", 9900001]):
        assert "a newer finsig has written filing_changes" in finsig(*command, "--lake", lake, status=1)[2]
    assert finsig("query", "SELECT count(*) FROM filing_changes", "--lake", lake)[1].split()[-1] == "8"
    assert files(lake) == before
