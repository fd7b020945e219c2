"""Files that are compressed, or that hold many filings."""

import gzip
import io
import json
import tarfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from finsig import pipeline
from finsig.config.settings import load
from finsig.engine.opening import Reader
from finsig.engine.sources import list_files
from finsig.errors import Unreadable
from tests.factory import MDNA_HEADING, Filing, Quarterly, save, yearly
from tests.lakes import problems, rows


def run(folder, *files, **settings):
    settings = load(lake=folder / "lake", filings=[save(folder / "in", *files)], buckets=1, **settings)
    return pipeline.run(settings, pipeline.until("sections"))


def tar(*files, mode="w"):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode, format=tarfile.USTAR_FORMAT) as archive:
        for name, text in files:
            info = tarfile.TarInfo(name)
            info.size = len(text.encode())
            archive.addfile(info, io.BytesIO(text.encode()))
    return buffer.getvalue()


def of_corpus(cik, year):
    text = "\n".join([MDNA_HEADING, *yearly(year).mdna, f"As of June 30, {year}, we had no debt to any bank."])
    return {"filename": f"{cik}_{year}.htm", "cik": str(cik), "year": str(year), "section_7": text}


def test_every_packing_is_read_once_and_each_skip_is_listed(tmp_path):
    name, text = Filing(cik=1).submission()
    pq.write_table(pa.Table.from_pylist([of_corpus(5, 2020)]), table := io.BytesIO())
    lines = "\n".join([json.dumps(of_corpus(6, 2019)), "", '{"cik": "6", "sec', json.dumps(of_corpus(6, 2020))])
    quarter = Quarterly(cik=3, period="20230630")
    files = [
        (f"{name}.gz", gzip.compress(text.encode())),
        ("a.tar", tar(Filing(cik=2).sraf(), ("logo.png", "x"), ("empty.txt", ""))),
        ("b.tgz", tar(Filing(cik=3).sraf_2024(), quarter.submission(), mode="w:gz")),
        ("list.json", f"[{Filing(cik=4).crawler()[1]}, {Filing(cik=4, form='8-K').crawler()[1]}]"),
        ("corpus.parquet", table.getvalue()),
        ("corpus.jsonl.gz", gzip.compress(lines.encode("utf-16"))),
        ("calls.jsonl", '{"ticker": "WICK"}\n{"ticker": "LAMP"}'),
    ]
    run(tmp_path, *files)
    found = rows(tmp_path / "lake", "sections", "cik, period_end::VARCHAR, filing_year", "status = 'found'")
    assert found == [
        *((cik, "2023-12-31", 2024) for cik in (1, 2, 3, 4)),
        *((cik, f"{year}-06-30", year) for cik, year in ((5, 2020), (6, 2019), (6, 2020))),
    ]
    assert [(name, reason[:20]) for name, reason in problems(tmp_path / "lake", "source_name, reason")] == [
        (f"{quarter.accession}.txt", "form 10-Q"),
        ("calls.jsonl", "not a filing"),
        ("corpus.jsonl.gz", "record 2: the JSON i"),
        ("empty.txt", "the file is empty"),
        ("list.json", "form 8-K"),
        ("logo.png", ".png suffix"),
    ]
    assert run(tmp_path).intakes["filings"].unread == []
    assert [task.source.name for task in run(tmp_path, forms="10-K,10-Q").intakes["filings"].unread] == ["b.tgz"]
    assert rows(tmp_path / "lake", "sections", "source_name", "form = '10-Q'") == [(f"{quarter.accession}.txt",)]


@pytest.mark.parametrize("bytes_of_second", [0, 100, 1000])
def test_a_tar_that_is_cut_off_loses_nothing_even_if_two_members_have_one_text(tmp_path, bytes_of_second):
    first, second = Filing(cik=1).submission(), Filing(cik=2).submission()
    run(tmp_path, ("a.tar", whole := tar(first, second)))
    run(tmp_path, ("a.tar", whole[: whole.index(second[0].encode()) + bytes_of_second]))
    assert rows(tmp_path / "lake", "sections", "cik", "status = 'found'") == [(1,), (2,)]
    assert ("kept", 2) in problems(tmp_path / "lake", "outcome, cik")


def test_a_file_that_unpacks_to_more_than_the_limit_is_refused(tmp_path):
    (source,) = list_files(save(tmp_path, ("a.txt.gz", gzip.compress(bytes(3_000_000)))))
    with Reader(max_megabytes=1) as reader, pytest.raises(Unreadable, match="once it is unpacked"):
        reader.read(source)
