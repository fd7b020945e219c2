"""Lakes and models that commit 4860520 wrote. Their sources are gone. `make.py` says how they were made."""

import json
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import finsig as api
from finsig.lake.lake import Lake
from finsig.lake.remembered import recall_all
from tests.corpus import labelled_lines, write_lines
from tests.factory import save, yearly
from tests.lakes import contents, problems, rows
from tests.released.make import PREMISE, TERMS
from tests.transcripts import Call

KILLED_AT_A_WRITE = """
import os, signal, sys
from finsig.cli import main
from finsig.lake.disk import DiskStore

replace, left = DiskStore.replace, iter(range(int(sys.argv[1]), -1, -1))
DiskStore.replace = lambda *given: replace(*given) if next(left) else os.kill(os.getpid(), signal.SIGKILL)
main(sys.argv[2:])
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).with_name("4860520.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(params=["disk", "s3"])
def place(request, released, tmp_path):
    """The lake's address, and a function that gives a folder with its present files."""
    if request.param == "disk":
        return (lake := shutil.copytree(released / "lake", tmp_path / "lake")), lambda: lake
    bucket = request.getfixturevalue("bucket")
    return bucket.upload("lake", released / "lake"), lambda: bucket.download("lake", tmp_path / "copy")


def format_of(lake):
    return json.loads((lake / "_finsig/lake.json").read_text())["format_version"]


def lasting(lake):
    """What an upgrade leaves as it was. Most tables are rebuilt, and find the same sentences and claims."""
    whole = {"paragraphs": rows(lake, "paragraphs")}
    whole["sections"] = rows(lake, "sections", "COLUMNS(lambda name: name NOT IN ('fingerprint', 'lost_prose'))")
    whole["calls"] = rows(lake, "calls", "COLUMNS(lambda name: name NOT IN ('fingerprint', 'cik'))")
    tables = ("segments", "pairs", "filing_changes", "claims", "term_plans")
    rebuilt = {table: rows(lake, table, "* EXCLUDE fingerprint") for table in tables}
    return whole | rebuilt | {"signals": rows(lake, "signals", "accession, item, segment_id, text, model")}


def test_it_is_queried_as_it_is_and_the_first_run_migrates_it_and_adds_the_new_tables(
    finsig, released, place, tmp_path
):
    (lake, fetch), before = place, lasting(released / "lake")
    assert all(before.values())
    assert {name: len(api.open_lake(lake).arrow(name)) for name in before} == {n: len(before[n]) for n in before}
    finsig("status", "--lake", lake)
    finsig("report", "--all", "--lake", lake, "--out", tmp_path / "report")
    assert (problems(lake), format_of(fetch())) == ([], 1)

    finsig("run", "--lake", lake)
    assert (lasting(fetch()), format_of(fetch())) == (before, 2)
    assert rows(fetch(), "guidance")
    assert rows(fetch(), "stories", "story_id") == rows(fetch(), "signals", "DISTINCT story_id")
    assert recall_all(Lake.open(fetch())) == {"items": ("1A", "7"), "planner": "network"}


def test_it_takes_new_filings_and_knows_its_fetched_files_at_their_new_place(finsig, place, tmp_path):
    lake, fetch = place
    finsig("run", "--lake", lake, "--filings", save(tmp_path / "in", yearly(2023, cik=9100200).sraf()))
    assert rows(fetch(), "signals", "filing_year, model[:2]", "cik = 9100200") == [(2023, "h@"), (2024, "h@")]
    addresses = rows(fetch(), "_finsig/catalogue/filings", "address[:10]", "cik = 9100200 AND filing_year < 2024")
    assert addresses == [("_raw/edgar",)] * 2 + [("_raw/sraf/",)] * 2


def test_every_kind_of_model_gives_what_it_gave(finsig, released, place, tmp_path, monkeypatch):
    (lake, fetch), expected = place, json.loads((released / "expected.json").read_text())
    out = finsig("highlight", write_lines(tmp_path / "pairs.jsonl", labelled_lines(count=3)), "--lake", lake)[1]
    now, then = (
        [score for line in text.splitlines() for score in json.loads(line)["scores"]]
        for text in (out, expected["highlight"])
    )
    assert now == pytest.approx(then, abs=0.01)
    for planner, plan in expected["plans"].items():
        assert "Generated draft, by w@" in plan
        out = finsig("plan", PREMISE, "--planner", planner, "--lake", lake)[1]
        assert re.sub(r"\nThe premise.*\n", "", out) == plan
    monkeypatch.setenv("FINSIG_SEGMENTER", expected["segmenter"])
    finsig("run", "--until", "segments", "--lake", lake)
    assert list(map(list, rows(fetch(), "segments", 'accession, item, start, "end"'))) == expected["segments"]
    assert len(expected["segments"]) < len(rows(released / "lake", "segments"))


@pytest.mark.parametrize("writes", [0, 1, 2, 3])
def test_a_kill_at_any_write_of_the_migration_loses_nothing(finsig, released, tmp_path, writes):
    lake = shutil.copytree(released / "lake", tmp_path / "lake")
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_A_WRITE, str(writes), "step", "fetch", "--lake", lake])
    assert (killed.returncode, format_of(lake)) == ((-9, 1) if writes < 3 else (0, 2))
    assert contents(lake) == contents(released / "lake")
    finsig("run", "--lake", lake)
    assert (lasting(lake), format_of(lake), problems(lake)) == (lasting(released / "lake"), 2, [])


@pytest.mark.parametrize(
    "command", [["checks"], ["promote", "planner", "encoder", "--force"], ["forget", "--cik", 9100200]]
)
def test_any_command_that_writes_migrates(finsig, released, tmp_path, command):
    finsig(*command, "--lake", lake := shutil.copytree(released / "lake", tmp_path / "lake"))
    assert format_of(lake) == 2


def test_rows_that_rest_on_settings_that_the_release_did_not_record_are_kept(finsig, released, tmp_path, monkeypatch):
    monkeypatch.chdir(save(tmp_path, ("terms.txt", TERMS)))
    lake = shutil.copytree(released / "tuned", tmp_path / "lake")
    out = finsig("run")[1]
    assert "claims, term_plans rest on a value of terms that an earlier finsig did not record" in out
    assert "signals, filing_changes rest on a value of encoder or rouge_threshold" in out
    assert (lasting(lake), recall_all(Lake.open(lake))) == (lasting(released / "tuned"), {"claim_recipe": "paper"})
    assert rows(lake, "changes") == rows(released / "tuned", "changes")

    assert (
        "Give that value once" in finsig("run", "--calls", save(tmp_path / "in", Call(2024).motley_fool()), status=1)[2]
    )
    out = finsig("run", "--terms", "terms.txt", "--reset", "rouge_threshold")[1]
    assert "Warning" not in out + finsig("run")[1]
    assert rows(lake, "claims", said := "* EXCLUDE fingerprint", "fiscal_year = 2023") == rows(
        released / "tuned", "claims", said
    )
    assert rows(lake, "claims", where="fiscal_year = 2024")
    assert rows(lake, "signals", "DISTINCT relation") == [("insignificant",)]


def test_held_rows_go_when_what_they_were_built_from_changes(finsig, released, tmp_path):
    lake = shutil.copytree(released / "tuned", tmp_path / "lake")
    ((prior,),) = rows(lake, "filing_changes", "min(prior_accession)")
    finsig("forget", "--accession", prior, "--lake", lake, status=1)
    assert rows(lake, "filing_changes", where=f"prior_accession = '{prior}'") == []
    assert rows(lake, "claims") == rows(released / "tuned", "claims")
