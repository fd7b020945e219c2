"""A run's cost follows what has changed, and not the size of the lake."""

import shutil

import duckdb
import pandas as pd
import pytest

from finsig import pipeline
from finsig.config.settings import load
from finsig.engine import batch, receipts, settled
from finsig.engine.plan import Work
from finsig.filings.compare import align
from finsig.lake import arrivals, s3
from finsig.lake.disk import DiskStore
from finsig.lake.lake import Lake, Partition
from tests.factory import save, yearly
from tests.lakes import contents, files, problems, rewritten, rows

CIKS = (9100001, 9100002, 9100003)
HISTORY = [yearly(year, cik=cik) for cik in CIKS for year in range(2016, 2023)]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("settled")
    save(folder / "lake/_raw/edgar", *(filing.submission() for filing in HISTORY))
    pipeline.run(load(lake=folder / "lake", filings=[save(folder / "in", yearly(2016, cik=5).sraf())], buckets=1))
    return folder / "lake"


@pytest.fixture
def lake(built, tmp_path, monkeypatch):
    """A copy, which one run has looked through."""
    monkeypatch.setattr(receipts, "FEWEST_FILES", 2)
    monkeypatch.setattr(settled, "WORTH_NOTING", 0)
    monkeypatch.setenv("FINSIG_LAKE", str(copy := shutil.copytree(built, tmp_path / "lake")))
    pipeline.run(load())
    return copy


@pytest.fixture
def opened(monkeypatch):
    """The parquet files that are opened."""
    keys, real = [], DiskStore.open
    monkeypatch.setattr(
        DiskStore, "open", lambda store, key: keys.extend([key] * key.endswith(".parquet")) or real(store, key)
    )
    return keys


def fetch(lake, filing):
    with arrivals.announced(Lake.open(lake).store, [f"{arrivals.FOLDER}/{filing.cik}"]):
        save(lake / arrivals.FOLDER, filing.submission())


def after_a_full_look(lake, **settings):
    shutil.rmtree(lake / "_finsig/settled")
    assert not pipeline.run(load(**settings)).progress
    return contents(lake)


def test_a_run_with_nothing_to_do_opens_no_table_and_lists_no_fetched_file(lake, opened, monkeypatch):
    monkeypatch.setattr(receipts, "list_files", lambda *_: pytest.fail("the fetched files were listed"))
    before = files(lake)
    pipeline.run(load())
    assert (opened, files(lake)) == ([], before)


def test_a_new_filing_opens_only_the_last_years_of_the_tables(lake, opened):
    fetch(lake, yearly(2023))
    assert pipeline.run(load()).units["signals"] == 1
    assert {key.split("=")[1][:4] for key in opened if not key.startswith("_")} == {"2023", "2024"}
    assert contents(lake) == after_a_full_look(lake)


def test_a_late_filing_a_lost_file_and_a_new_ticker_are_all_noticed(lake):
    fetch(lake, yearly(2015))
    (lake / "stories/filing_year=2019/part-00.parquet").unlink()
    pipeline.run(load())
    assert rows(lake, "stories", "count(*)", "filing_year IN (2017, 2019)") == [(4,)]
    save(lake, ("_raw/company_tickers.json", '{"0": {"cik_str": 9100002, "ticker": "LMP"}}'))
    pipeline.run(load())
    assert rows(lake, "filing_changes", "count(*)", "ticker = 'LMP'") == [(7,)]
    assert contents(lake) == after_a_full_look(lake)


def test_of_a_large_folder_only_what_has_changed_is_looked_at(finsig, lake, tmp_path):
    folder = save(tmp_path / "in", ("notes.pdf", "x"), *(yearly(year, cik=7).sraf() for year in (2020, 2021)))
    finsig("run", "--filings", folder)
    save(folder, yearly(2022, cik=7).sraf(), ("more.pdf", "x"))
    assert "Item 7 in 1 files" in finsig("run", "--filings", folder)[1]
    assert problems(lake, "source_name") == [("more.pdf",), ("notes.pdf",)]
    (folder / yearly(2020, cik=7).sraf()[0]).unlink()
    for _ in range(2):
        assert "the file is gone" in finsig("run", "--filings", folder)[1]
    finsig("forget", "--cik", 7)
    finsig("run", "--filings", folder)
    assert rows(lake, "sections", "filing_year", "cik = 7") == [(2022,), (2023,)]


def test_rows_that_are_added_to_a_file_leave_its_pages_alone_and_every_reader_sees_them(lake):
    fetch(lake, yearly(2021, cik=4))
    pipeline.run(load())
    path = lake / "signals/filing_year=2023/part-00.parquet"
    before = path.read_bytes()
    fetch(lake, yearly(2022, cik=4))
    pipeline.run(load())
    pages = len(before) - 8 - int.from_bytes(before[-8:-4], "little")
    assert path.read_bytes()[:pages] == before[:pages]
    assert sorted(pd.read_parquet(path)["cik"]) == [4, *CIKS]
    assert duckdb.sql(f"SELECT count(*) FROM '{path}' WHERE cik = 4").fetchall() == [(1,)]


def test_a_new_threshold_relabels_the_pairs_and_runs_no_model(lake, monkeypatch):
    monkeypatch.setattr(align, "cosines", lambda _, pairs: pairs and pytest.fail("a sentence was encoded again"))
    before, cosines = files(lake), rows(lake, "pairs", "accession, segment_id, rank, cosine")
    pipeline.run(load(cosine_threshold=0.999, rouge_threshold=0.6296))
    assert rows(lake, "pairs", "accession, segment_id, rank, cosine") == cosines
    assert rows(lake, "signals", "DISTINCT relation") == [("revised",)]
    assert {name.partition("/")[0] for name in rewritten(lake, before)} == {
        "pairs",
        "changes",
        "signals",
        "filing_changes",
    }


def test_a_years_backfill_has_tasks_for_a_hundred_cores():
    keys = [f"{cik}/a/7" for cik in range(470)]
    work = [Work(Partition(2024, bucket), keys, owners=dict.fromkeys(keys, "")) for bucket in range(16)]
    for slots, fewest in ((2, 100), (100, 400)):
        tasks = list(batch.batches(work, slots))
        assert (len(tasks) >= fewest, sum(map(batch.size_of, tasks))) == (True, 16 * 470)


@pytest.mark.parametrize("master", [None, "local[1]"])
def test_a_partition_that_is_split_into_tasks_is_written_once(tmp_path, monkeypatch, master):
    monkeypatch.setattr(batch, "_MOST_UNITS", 2)
    folder = save(tmp_path / "in", *(yearly(2023, cik=cik).sraf() for cik in range(1, 6)))
    stages = pipeline.until("sections")
    pipeline.run(load(lake=tmp_path / "lake", filings=[folder], buckets=1, master=master), stages)
    file = Lake.open(tmp_path / "lake").read(stages[0].table, Partition(2024, 0))
    assert (file.rows["cik"].to_pylist(), len(file.log)) == ([1, 2, 3, 4, 5], 1)


def test_a_check_says_whether_a_step_has_work_and_starts_no_spark(finsig, lake, without_spark, monkeypatch):
    monkeypatch.setenv("FINSIG_MASTER", "local[1]")
    finsig("step", "extract", "--check", "--years=")
    fetch(lake, yearly(2023))
    finsig("step", "extract", "--check", status=5)


def test_a_run_with_nothing_to_do_sends_s3_few_requests(built, bucket, monkeypatch):
    monkeypatch.setattr(receipts, "FEWEST_FILES", 2)
    monkeypatch.setattr(settled, "WORTH_NOTING", 0)
    settings, sent = load(lake=bucket.upload("lake", built)), []
    for _ in range(2):
        pipeline.run(settings)
    events = s3.client(settings.storage.lake).meta.events
    events.register("before-send.s3", count := lambda request, **_: sent.append(request.url))
    pipeline.run(settings)
    events.unregister("before-send.s3", count)
    assert 0 < len(sent) <= 50
