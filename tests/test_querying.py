"""The query command, the Python API and the worked questions."""

import csv
import io
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import finsig as api
from finsig.errors import FinsigError
from finsig.tables import TABLES
from tests.lakes import files, new_lake, rows

QUESTIONS = re.findall(r"```sql\n(.*?)```", (Path(__file__).parents[1] / "docs/querying.md").read_text(), re.S)
ODD = """SELECT '=1+1' AS "@a", -2 AS n, 1.5 AS d, DATE '2024-01-02' AS day,
         ['é'] AS l, 'nan'::DOUBLE AS x, NULL::TEXT AS no"""


@pytest.mark.parametrize("number", range(11))
def test_each_worked_question_has_an_answer(demo_lake, number):
    answer = api.open_lake(demo_lake).sql(QUESTIONS[number])
    assert len(answer) > 0 and answer.columns[-1].null_count < len(answer)


def test_csv_keeps_text_from_being_a_formula_and_numbers_as_numbers(finsig, demo_lake):
    out = finsig("query", ODD, "--format", "CSV", "--lake", demo_lake)[1]
    assert list(csv.reader(io.StringIO(out))) == [
        ["'@a", "n", "d", "day", "l", "x", "no"],
        ["'=1+1", "-2", "1.5", "2024-01-02", '["é"]', "nan", ""],
    ]


def test_json_is_strict(finsig, demo_lake):
    out = finsig("query", ODD, "--format", "json", "--lake", demo_lake)[1]
    assert json.loads(out) == [
        {"@a": "=1+1", "n": -2, "d": 1.5, "day": "2024-01-02", "l": ["é"], "x": None, "no": None}
    ]
    assert json.loads(finsig("query", f"{ODD} LIMIT 0", "--format", "json", "--lake", demo_lake)[1]) == []


def test_a_file_takes_its_format_from_its_name_and_outlives_a_failed_query(finsig, demo_lake, tmp_path):
    options = ["--out", tmp_path / "a.parquet", "--lake", demo_lake]
    for sql, status in [("FROM signals", 0), ("SELECT 1 AS a, 2 AS a", 1), ("FROM nothing", 1)]:
        finsig("query", sql, *options, status=status)
    assert len(pq.read_table(tmp_path / "a.parquet")) == len(rows(demo_lake, "signals"))
    assert "choose from" in finsig("query", "SELECT 1", "--format", "xlsx", "--lake", demo_lake, status=1)[2]


def test_an_export_goes_through_a_link_keeps_the_files_mode_and_never_to_an_address(finsig, demo_lake, tmp_path):
    (private := tmp_path / "private.csv").touch(0o600)
    (tmp_path / "link.csv").symlink_to(private)
    finsig("query", "SELECT 1 AS a", "--out", tmp_path / "link.csv", "--lake", demo_lake)
    assert (private.read_text(), private.stat().st_mode & 0o777) == ("a\n1\n", 0o600)
    for command in (["query", "SELECT 1"], ["report"]):
        assert "not an address" in finsig(*command, "--out", "s3://b/a.csv", "--lake", demo_lake, status=2)[2]


def test_a_table_without_files_has_the_columns_of_one_with_them(demo_lake, tmp_path):
    new_lake(tmp_path)
    for name in TABLES:
        assert api.open_lake(tmp_path).arrow(name).schema == api.open_lake(demo_lake).arrow(name).schema
    assert len(api.open_lake(tmp_path).sql("SHOW TABLES")) == len(api.open_lake(tmp_path).tables) + 1


def test_the_api_gives_arrow_and_pandas(demo_lake):
    lake = api.open_lake(str(demo_lake))
    frame = lake.pandas("filing_changes", ["filing_year", "pairing"], years=range(2006, 2008))
    assert sorted(frame.itertuples(index=False, name=None)) == [(2006, "no_prior"), (2007, "paired")]
    assert lake.sql("SELECT count(*) AS n FROM calls WHERE ticker = $ticker", ticker="MRWF").to_pylist() == [{"n": 3}]
    assert [len(lake.arrow("sections", years=year)) for year in (2007, "2007", frame.filing_year.max())] == [1, 1, 1]
    with pytest.raises(FinsigError, match="no table named"):
        lake.arrow("signal")


@pytest.mark.parametrize("arguments", [["query", "FROM signals JOIN filing_changes USING (cik)"], ["report", "--all"]])
def test_query_and_report_import_no_engine(demo_lake, tmp_path, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "finsig", *arguments, "--lake", demo_lake]
    imported = set(subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr.split())
    assert imported & {"duckdb", "torch", "pyspark", "scipy", "great_expectations"} == {"duckdb"}


@pytest.mark.parametrize(
    "arguments",
    [
        ["query", "SELECT 1", "--out", "signals/filing_year=2007/new.parquet"],
        ["query", "SELECT 1", "--out", "_finsig/lake.json"],
        ["query", "SELECT 1", "--out", "../link.parquet"],
        ["report", "--out", "calls"],
        ["train", "planner", "--out", "_models/planner/mine"],
    ],
)
def test_no_command_writes_its_output_over_or_among_the_files_of_a_lake(
    finsig, demo_lake, tmp_path, monkeypatch, arguments
):
    monkeypatch.chdir(lake := shutil.copytree(demo_lake, tmp_path / "lake"))
    (tmp_path / "link.parquet").symlink_to(next(lake.glob("signals/*/*.parquet")))
    before = files(lake)
    assert "belongs to the lake" in finsig(*arguments, "--lake", demo_lake, status=1)[2]
    assert files(lake) == before
    finsig("query", "SELECT 1", "--out", "beside-the-tables.csv", "--lake", lake)
