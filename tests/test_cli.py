import json
import subprocess
import sys

import pytest

from finsig import __version__
from finsig.demo import SAMPLE
from tests.factory import Filing, save
from tests.lakes import files

PAIR = {"id": "a", "wordsA": ["We", "are", "in", "compliance."], "wordsB": ["We", "are", "not", "in", "compliance."]}


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    from finsig import pipeline
    from finsig.config.settings import load

    path = tmp_path_factory.mktemp("it's a [lake]")
    pipeline.run(load(lake=path, filings=[SAMPLE]))
    return path


def test_the_demo_shows_the_planted_news(finsig, lake):
    code, out, _ = finsig("demo", "--lake", lake)
    assert code == 0
    assert all(
        news in out
        for news in ["$940.5", "were not in compliance", "going concern", "recall", "Guidance from the call"]
    )


def test_the_demo_ends_by_naming_its_report(finsig, lake):
    assert finsig("demo", "--lake", lake)[1].endswith(f"{lake}/_report/index.html\n")
    assert len(list((lake / "_report").iterdir())) == 3


def test_the_demo_keeps_out_of_a_lake_of_real_filings(finsig, tmp_path):
    finsig(
        "run", "--filings", save(tmp_path / "in", Filing().sraf()), "--lake", tmp_path / "lake", "--until", "sections"
    )
    assert finsig("demo", "--lake", tmp_path / "lake", status=1)[0] == 1


def test_a_run_reports_on_stdout_and_shows_progress_on_stderr(finsig, tmp_path):
    folder = save(tmp_path / "in", Filing().sraf(), Filing(form="10-Q").sraf(), ("[red]\x1b.txt", ""))
    code, out, err = finsig("run", "--filings", folder, "--lake", tmp_path / "lake", "--until", "sections")
    assert code == 0
    assert out.splitlines()[:4] == [
        "Item 7 in 2 files: 1 found, 1 error",
        "Skipped 1: form 10-Q (1)",
        "Failed 1:",
        "  [red] .txt: the file is empty",
    ]
    assert "2/2" in err


def test_a_dry_run_says_what_it_would_do_and_writes_nothing(finsig, lake, tmp_path):
    assert "Would read 6" in finsig("run", "--filings", SAMPLE, "--lake", tmp_path / "new", "--dry-run")[1]
    assert not (tmp_path / "new").exists()
    before = files(lake)
    out = finsig("run", "--lake", lake, "--rouge-threshold", "0.5", "--dry-run")[1]
    assert "pairs 0 5 0 the thresholds or the encoder (5) changes 0 5 0 the pairs (5)" in " ".join(out.split())
    assert files(lake) == before


def test_status_shows_rows_and_what_is_behind(finsig, lake, monkeypatch):
    monkeypatch.setenv("FINSIG_MAX_REFERENCES", "1")
    lines = {tuple(line.split()[:2]): line.split()[2:] for line in finsig("status", "--lake", lake)[1].splitlines()}
    assert lines["sections", "2008"][:-2] == ["1", "1", "0", "1", "found", "passed"]
    assert lines["filing_changes", "2008"][:-2] == ["1", "1", "1", "passed"]


def test_query_has_every_table_as_a_view(finsig, lake):
    sql = "SELECT filing_year, accepted_at FROM signals JOIN filing_changes USING (filing_year) ORDER BY 1"
    code, out, _ = finsig("query", sql, "--lake", lake)
    assert (code, out.splitlines()[2].split()) == (0, ["2007", "2007-03-12", "20:30:05+00:00"])


def test_bad_sql_gets_one_line(finsig, lake):
    code, _, err = finsig("query", "SELECT nothing FROM signals", "--lake", lake, status=1)
    assert (code, len(err.splitlines()), "nothing" in err) == (1, 1, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_highlight_prints_a_score_for_each_word(finsig, tmp_path, encoding):
    lines = [json.dumps(PAIR), "", json.dumps({"id": 2, "wordsA": [], "wordsB": []})]
    (tmp_path / "pairs.jsonl").write_text("\r\n".join(lines), encoding)
    first, second = map(json.loads, finsig("highlight", tmp_path / "pairs.jsonl")[1].splitlines())
    assert (first["id"], [score > 0.5 for score in first["scores"]]) == ("a", [False, False, True, False, False])
    assert second == {"id": 2, "scores": []}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not JSON"),
        (json.dumps(PAIR | {"wordsB": "We are"}), "wordsB must be a list"),
        (json.dumps({"wordsA": [], "wordsB": []}), "id is missing"),
        (json.dumps(PAIR | {"wordsA": ["a"] * 60_000}), "over the limit"),
    ],
    ids=["json", "type", "id", "limit"],
)
def test_highlight_names_a_bad_line_and_prints_no_partial_result(finsig, tmp_path, line, cause):
    (tmp_path / "pairs.jsonl").write_text(f"{json.dumps(PAIR)}\n{line}")
    code, out, err = finsig("highlight", tmp_path / "pairs.jsonl", status=1)
    assert (code, out) == (1, "")
    assert "line 2: " in err
    assert cause in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--filings", "missing"], "no file or folder at"),
        (["--filings", "nothing"], "holds no filing"),
        (["--years", "2020-2010"], "years cannot be"),
        (["--terms", "missing.txt"], "cannot read missing.txt"),
        (["--planner", "nothing"], "not a planner"),
        (["--items", "17"], "items cannot be"),
        (["--items", "all,7B"], "items cannot be"),
        (["--forms", "10-K,8-K"], "forms cannot be"),
        (["--until", "signal"], "no table named"),
        (["--model", "missing"], "no model at"),
        (["--model", "a-file"], "not a highlighter"),
        (["--rouge-threshold", "1.5"], "rouge_threshold cannot be"),
        (["--reset", "lake"], "does not remember"),
        (["--master", "locl"], "master cannot be"),
        (["--lake", "a-file"], "must be a folder"),
        (["--lake", "a-file/lake"], "a-file"),
        (["--lake", "gs://bucket"], "local disk"),
        (["--config", "missing.toml"], "cannot read missing.toml"),
    ],
)
def test_a_wrong_path_or_setting_gets_one_line_and_makes_no_lake(finsig, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(save(tmp_path, ("a-file", "{}")))
    monkeypatch.setenv("FINSIG_FILINGS", str(SAMPLE))
    (tmp_path / "nothing").mkdir()
    code, out, err = finsig("run", *arguments, status=1)
    assert (code, out, len(err.splitlines())) == (1, "", 1)
    assert cause in err
    assert not (tmp_path / "lake").exists()


def test_help_imports_nothing_heavy():
    script = "import sys, finsig.cli; print({'pyspark', 'torch', 'pyarrow', 'numpy'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_version_is_printed(finsig):
    assert finsig("--version")[1] == f"finsig {__version__}\n"


def test_a_lack_of_memory_asks_for_another_try(finsig, lake, monkeypatch):
    monkeypatch.setattr("finsig.tables.database", lambda _: bytearray(2**60))
    assert "memory ran out" in finsig("query", "FROM signals", "--lake", lake, status=75)[2]


def test_a_long_table_has_every_row(finsig, lake):
    lines = finsig("query", "FROM range(25000)", "--lake", lake)[1].splitlines()
    assert list(map(int, lines[2:])) == list(range(25000))
