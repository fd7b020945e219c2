import shutil
import zipfile
from datetime import date

import pytest

from finsig import pipeline
from finsig.config.settings import load
from tests.factory import save, yearly
from tests.lakes import contents, problems, rows
from tests.transcripts import Call, as_parquet

FIRST, SECOND = 9100001, 9100002
FILINGS = {(cik, year): yearly(year, cik=cik) for cik in (FIRST, SECOND) for year in (2021, 2022, 2023)}
CALLS = {quarter: Call(2023, quarter) for quarter in (1, 2, 3)}


def build(folder, filings=FILINGS, calls=CALLS):
    """Each company has a folder, and each filing two copies. The calls lie in one table."""
    for cik, year in filings:
        save(folder / "in" / f"of-{cik}", FILINGS[cik, year].sraf(), FILINGS[cik, year].crawler())
    sources = (
        {"calls": [save(folder / "calls", as_parquet([CALLS[quarter].row() for quarter in calls]))]} if calls else {}
    )
    pipeline.run(load(lake=folder / "lake", filings=[folder / "in"], buckets=2, **sources))
    return folder / "lake"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("whole"))


@pytest.fixture
def lake(built, tmp_path, monkeypatch):
    monkeypatch.setenv("FINSIG_LAKE", str(tmp_path / "copy"))
    return shutil.copytree(built, tmp_path / "copy")


@pytest.mark.parametrize(
    ("arguments", "filings", "calls"),
    [
        (["--accession", FILINGS[FIRST, 2022].accession], FILINGS.keys() - {(FIRST, 2022)}, CALLS),
        (["--cik", SECOND, "--call", "WICK-2023Q2"], [key for key in FILINGS if key[0] == FIRST], [1, 3]),
        ([f"in/of-{FIRST}", "--ticker", "wick"], [key for key in FILINGS if key[0] == SECOND], []),
    ],
)
def test_the_lake_becomes_one_that_never_had_what_is_forgotten(
    finsig, built, lake, tmp_path, monkeypatch, arguments, filings, calls
):
    monkeypatch.chdir(built.parent)
    finsig("forget", *arguments)
    assert contents(lake) == contents(build(tmp_path, filings, calls))
    assert "up to date" in finsig("run")[1]
    finsig("run", "--filings", "in", "--calls", "calls")
    assert contents(lake) == contents(built)


def test_a_fetched_filing_stays_forgotten_and_its_neighbours_in_a_zip_stay(finsig, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with zipfile.ZipFile("10-X_C.zip", "w") as archive:
        for year in (2021, 2022):
            archive.writestr(*FILINGS[FIRST, year].sraf())
    finsig("fetch", "sraf", "10-X_C.zip")
    save(tmp_path / "lake/_raw/edgar", FILINGS[FIRST, 2022].submission())
    finsig("run", "--until", "sections")
    finsig("forget", "--accession", FILINGS[FIRST, 2022].accession)
    finsig("run", "--until", "sections", "--items", "7,1A")  # Another item has the zip read again.
    assert rows(tmp_path / "lake", "sections", "filing_year") == [(2022,)] * 2
    assert (list(tmp_path.glob("lake/_raw/edgar/*/*")), (tmp_path / "lake/segments").exists()) == ([], False)
    finsig("forget", "lake/_raw/sraf")
    finsig("run", "--until", "sections")
    assert (rows(tmp_path / "lake", "sections"), list(tmp_path.glob("lake/_raw/sraf/*"))) == ([], [])


def test_a_source_that_is_gone_can_be_forgotten_with_its_problems(finsig, lake, built, tmp_path):
    finsig("run", "--filings", junk := save(tmp_path / "junk", ("a.txt", ""), ("b.png", ""), ("c.txt", "Hello.")))
    assert len(problems(lake)) == 3
    shutil.rmtree(junk)
    finsig("forget", junk)
    assert (problems(lake), contents(lake)) == ([], contents(built))


@pytest.mark.parametrize("arguments", [[], ["--cik", 5], ["--call", "NONE-2020Q1"], ["/no/such/source"]])
def test_forgetting_nothing_is_an_error(finsig, lake, built, arguments):
    assert len(finsig("forget", *arguments, status=1)[2].splitlines()) == 1
    assert contents(lake) == contents(built)


def test_a_call_that_shares_its_label_with_another_is_forgotten_alone(finsig, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    other = Call(remarks=[f"We opened shop {n} with {3 * n} lamps." for n in range(900)], day=date(2023, 9, 25))
    first = Call(remarks=[f"Mill {n} made {7 * n} wicks." for n in range(900)])
    finsig("run", "--calls", save(tmp_path / "in", as_parquet([first.row(), other.row()])), "--until", "calls")
    ((doubtful,),) = rows(tmp_path / "lake", "calls", "call_id", "status = 'error'")
    finsig("forget", "--call", doubtful)
    assert rows(tmp_path / "lake", "calls", "status") == [("found",)]


def test_a_forget_that_was_stopped_can_be_repeated(finsig, lake, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(pipeline.Run, "execute", lambda *_: 1 / 0)
        pipeline.forget(load(lake=lake), [], [{"cik": SECOND}])
    finsig("forget", "--cik", SECOND)
    assert rows(lake, "signals", "DISTINCT cik") == [(FIRST,)]
