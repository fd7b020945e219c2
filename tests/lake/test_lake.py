import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from finsig.demo import SAMPLE
from finsig.errors import FinsigError
from finsig.filings.tables import SEGMENTS
from finsig.lake.lake import Lake, Partition
from tests.lakes import files, new_lake, rows

PLACE = Partition(2024, 3)


@pytest.fixture
def lake(tmp_path):
    return new_lake(tmp_path, buckets=4)


def put(lake, name, mark, count=1, version=1):
    new = SEGMENTS.from_rows({"accession": name, "segment_id": at, "fingerprint": mark} for at in range(count))
    lake.publish(SEGMENTS, PLACE, new, {name: mark}, version)


def held(lake):
    return rows(lake.store.root, "segments", "fingerprint")


def test_a_filing_replaces_its_own_rows_and_no_others(lake):
    put(lake, "a", "a1", 3)
    put(lake, "b", "b1")
    put(lake, "a", "a2")
    assert held(lake) == [("a2",), ("b1",)]
    assert list(files(lake.store.root / "segments")) == ["filing_year=2024/part-03.parquet"]


def test_a_filing_without_rows_is_still_in_the_ledger(lake):
    put(lake, "a", "a1", 0)
    assert (held(lake), lake.read(SEGMENTS, PLACE).ledger) == ([], {"a": "a1"})


def test_a_dropped_filing_leaves_a_readable_file(lake):
    put(lake, "a", "a1")
    lake.drop(SEGMENTS, PLACE, {"a"}, 1)
    assert (held(lake), lake.read(SEGMENTS, PLACE).ledger) == ([], {})


def test_publishing_what_is_there_rewrites_nothing(lake):
    put(lake, "a", "a1")
    before = files(lake.store.root)
    put(lake, "a", "a1")
    assert files(lake.store.root) == before


def test_writers_that_race_lose_nothing_and_leave_nothing_in_staging(lake):
    names = [f"filing-{number:02}" for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: put(lake, name, name), names))
    assert held(lake) == [(name,) for name in names]
    assert lake.store.keys("_finsig/staging/*") == []


def test_a_dead_writers_staging_file_is_removed_and_a_live_ones_is_not(lake):
    with lake.store._staged() as (live, _):
        live.with_name("abandoned").write_bytes(b"PAR1")
        lake.store.tidy()
        assert list(live.parent.iterdir()) == [live]


def test_the_number_of_buckets_is_the_lakes_own(lake):
    assert new_lake(lake.store.root, buckets=99).buckets == 4


def test_a_newer_lake_is_refused(lake):
    (lake.store.root / "_finsig/lake.json").write_text(json.dumps({"format_version": 99, "buckets": 4}))
    with pytest.raises(FinsigError, match="upgrade finsig"):
        Lake.open(lake.store.root)


@pytest.mark.parametrize("command", [["run", "--filings", SAMPLE], ["step", "fetch"]])
def test_someone_elses_tables_are_not_taken_over(finsig, tmp_path, command):
    (tmp_path / "signals").mkdir()
    assert "is no lake" in finsig(*command, "--lake", tmp_path, status=1)[2]
    assert [path.name for path in tmp_path.iterdir()] == ["signals"]


def test_an_older_stage_that_is_still_running_does_not_overwrite_a_newer_ones_file(lake):
    put(lake, "a", "new", version=2)
    with pytest.raises(FinsigError, match="a newer finsig has written segments"):
        put(lake, "a", "old", version=1)
    assert held(lake) == [("new",)]


def test_a_damaged_file_is_named(lake):
    put(lake, "a", "a1")
    (lake.store.root / PLACE.path(SEGMENTS)).write_bytes(b"PAR1")
    with pytest.raises(FinsigError, match=r"part-03\.parquet is damaged"):
        lake.read(SEGMENTS, PLACE)
