"""A file that is damaged, vanishes or moves never costs the last good text."""

import json
import os
import shutil
import warnings
import zipfile
from dataclasses import replace

import pytest

from finsig.filings import subject
from finsig.filings.subject import FILINGS
from tests.factory import MDNA_HEADING, STEADY, Filing, save, yearly
from tests.lakes import contents, files, problems, rewritten, rows
from tests.transcripts import REMARKS, Call, as_parquet

ERROR_PAGE = "<html><body><h1>Too many requests</h1></body></html>"
NEXT_HEADING = "Item 8. Financial Statements and Supplementary Data"
NAME, GOOD = yearly(2022).submission()


@pytest.fixture
def run(finsig, tmp_path, monkeypatch):
    """Run up to the first table on the folder `in`, and give what was printed."""
    monkeypatch.chdir(tmp_path)
    return lambda kind="filings", status=0: "".join(
        finsig("run", f"--{kind}", "in", "--until", "sections" if kind == "filings" else "paragraphs", status=status)[
            1:
        ]
    )


@pytest.fixture
def lake(tmp_path):
    return tmp_path / "lake"


@pytest.fixture
def inbox(tmp_path):
    return tmp_path / "in"


def write_zip(path, *members):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive, warnings.catch_warnings(action="ignore"):  # Of a repeated name.
        for name, text in members:
            archive.writestr(name, text)


def test_a_damaged_file_costs_neither_its_text_nor_next_years_signals(finsig, lake, inbox):
    command = ["run", "--filings", save(inbox, (NAME, GOOD), yearly(2023).sraf()), "--lake", lake]
    finsig(*command)
    before = contents(lake)
    save(inbox, (NAME, ERROR_PAGE))
    assert "Kept the last good text of 1 files" in finsig(*command)[1]
    assert contents(lake) == before and before["signals"]
    assert problems(lake, "outcome, cik, accession, reason") == [
        ("kept", 9100001, yearly(2022).accession, "the file has changed (not a filing)")
    ]


@pytest.mark.parametrize(
    "damage",
    [b"", bytes(range(256)) * 9, GOOD[: GOOD.index("Our glass")], Filing(form="10-Q").submission()[1], "x" * 50],
    ids=["empty", "binary", "cut off", "a 10-Q", "unrelated"],
)
def test_the_last_good_text_stays_until_a_good_file_is_back(run, lake, inbox, damage):
    save(inbox, (NAME, GOOD))
    run()
    before = contents(lake)
    for content in (damage, b" "):
        save(inbox, (NAME, content))
        assert ("Kept the last good text" in run(), contents(lake)) == (True, before)
    written = files(lake)
    assert ("Kept the last good text" in run(), files(lake)) == (True, written)

    save(inbox, Filing(2022, STEADY).submission())
    assert "Kept" not in run()
    assert (rows(lake, "sections", "contains(text, 'Net sales')"), problems(lake)) == ([(False,)], [])


def test_a_file_that_turns_into_another_filing_leaves_the_first_in_the_lake(run, lake, inbox):
    for filing in (yearly(2021), yearly(2023, cik=9100002)):
        save(inbox, ("latest.txt", filing.submission()[1]))
        run()
    assert rows(lake, "sections", "cik, filing_year") == [(9100001, 2022), (9100002, 2024)]
    assert problems(lake, "cik, reason") == [(9100001, "the file no longer holds it")]


def test_a_file_whose_identity_is_corrected_takes_its_rows_along(finsig, lake, inbox):
    for cik in (9100001, 9100002):
        save(inbox, ("a.txt", Filing(cik=cik).submission()[1]))
        finsig("run", "--filings", inbox, "--lake", lake, "--until", "sections", "--items", "7,1A")
    assert (rows(lake, "sections", "cik"), problems(lake)) == ([(9100002,)] * 2, [])


def test_a_value_that_no_table_can_hold_does_not_displace_a_good_reading(run, lake, inbox):
    save(inbox, Filing().crawler())
    run()
    before = contents(lake)
    save(inbox, Filing().crawler(sic="511210"))
    assert ("sic is 511210" in run(), contents(lake)) == (True, before)


@pytest.mark.parametrize("share", [0.55, 0.7, 0.9, 1])
def test_a_transcript_that_is_cut_off_does_not_replace_the_whole_one(run, lake, inbox, share):
    name, text = Call().seeking_alpha()
    save(inbox, (name, text))
    run("calls")
    before = contents(lake)
    save(inbox, (name, text[: int(share * text.index(b"to improve."))]))
    assert ("Kept the last good text" in run("calls"), contents(lake)) == (True, before)


def test_a_transcript_that_is_corrected_to_a_shorter_one_replaces_itself(run, lake, inbox):
    for call in (Call(), shorter := Call(remarks=REMARKS[1:])):
        save(inbox, call.seeking_alpha())
        run("calls")
    assert (len(rows(lake, "paragraphs")), problems(lake)) == (len(shorter.paragraphs), [])


def test_a_table_that_loses_a_row_keeps_its_call_and_takes_in_the_new_one(run, lake, inbox):
    for years in ((2021, 2022), (2022, 2023)):
        save(inbox, as_parquet([Call(year, remarks=(f"We sold {year} lanterns.",)).row() for year in years]))
        run("calls")
    assert rows(lake, "calls", "fiscal_year") == [(2021,), (2022,), (2023,)]
    assert problems(lake, "outcome, call_id") == [("kept", "WICK-2021Q2")]
    written = files(lake)
    run("calls")
    assert files(lake) == written


def test_a_zip_that_loses_a_member_or_is_damaged_loses_no_filing(run, lake, inbox):
    save(inbox, ("a.zip", b"PK\x03\x04"))
    run()
    write_zip(inbox / "a.zip", yearly(2021).sraf(), yearly(2022).sraf())
    run()
    before = contents(lake)
    assert (rows(lake, "sections", "status"), problems(lake)) == ([("found",)] * 2, [])
    write_zip(inbox / "a.zip", yearly(2021).sraf())
    assert (f"{yearly(2022).accession}.txt: the file is gone" in run(), contents(lake)) == (True, before)
    save(inbox, ("a.zip", b"PK\x03\x04"))
    assert ("the zip is damaged" in run(), contents(lake)) == (True, before)


def test_two_members_of_one_name_are_both_read(run, lake, inbox):
    write_zip(inbox / "a.zip", *(("report.txt", yearly(year).submission()[1]) for year in (2021, 2022)))
    assert "Item 7 in 2 files: 2 found" in run()
    assert rows(lake, "sections", "filing_year") == [(2022,), (2023,)]


def test_a_source_that_has_become_empty_is_an_error_that_names_it(run, lake, inbox):
    save(inbox, (NAME, GOOD))
    run()
    before = files(lake)
    shutil.rmtree(inbox)
    inbox.mkdir()
    assert (f"{inbox} gave 1 files before, and is empty now" in run(status=1), files(lake)) == (True, before)


def test_a_dangling_link_is_counted_costs_no_rows_and_leaves_later_runs_idle(
    run, lake, inbox, tmp_path, monkeypatch, without_spark
):
    share = save(tmp_path / "share", ("a.txt", GOOD))
    inbox.mkdir()
    (inbox / "a.txt").symlink_to(share / "a.txt")
    (inbox / "b.txt").symlink_to(tmp_path / "nothing")
    run()
    before = files(lake)
    share.rename(tmp_path / "unmounted")
    assert ("Failed 2" in run(), rewritten(lake, before)) == (True, set())
    with monkeypatch.context() as patch:
        patch.setenv("FINSIG_MASTER", "local[1]")
        before = files(lake)
        assert ("Failed 2" in run(), files(lake)) == (True, before)
    (tmp_path / "unmounted").rename(share)
    assert "Failed 1" in run()


def test_another_lake_inside_a_source_is_skipped(finsig, run, lake, inbox):
    save(inbox, (NAME, GOOD), ("other/_raw/edgar/" + yearly(2023).submission()[0], yearly(2023).submission()[1]))
    finsig("run", "--filings", inbox / NAME, "--lake", inbox / "other", "--until", "sections")
    assert "Item 7 in 1 files: 1 found\nSkipped 1: another lake (1)" in run()
    assert problems(lake) == [("extract", "skipped", "other", "another lake")]


def improve_extraction(monkeypatch, read):
    """Stand in for a later release, whose reader gives other rows."""
    better = replace(FILINGS.cataloguer, version=FILINGS.cataloguer.version + 1, read=read)
    monkeypatch.setitem(vars(FILINGS), "cataloguer", better)


def in_capitals(*given):
    for document in subject._read(*given):
        yield [row | {"text": row["text"].upper(), "digest": row["digest"][::-1]} for row in document]


@pytest.mark.parametrize("runs_after_the_move", [0, 1])
def test_after_a_source_has_moved_the_newest_reading_wins(finsig, lake, tmp_path, monkeypatch, runs_after_the_move):
    options = ["--lake", lake, "--until", "sections"]
    finsig(
        "run",
        "--filings",
        save(tmp_path / "m", *(Filing(2022, yearly(2000 + cik).mdna, cik).sraf() for cik in range(1, 13))),
        *options,
    )
    moved = (tmp_path / "m").rename(tmp_path / "z")
    for _ in range(runs_after_the_move):
        finsig("run", "--filings", moved, *options)
    improve_extraction(monkeypatch, in_capitals)
    finsig("run", "--filings", moved, *options)
    assert rows(lake, "sections", "text = upper(text)") == [(True,)] * 12


def test_a_file_that_is_moved_and_then_corrected_replaces_its_reading_at_the_old_place(finsig, lake, tmp_path):
    options, years = ["--lake", lake, "--until", "sections"], range(1, 9)
    finsig("run", "--filings", save(tmp_path / "a", *(yearly(2022, cik=cik).sraf() for cik in years)), *options)
    finsig("run", "--filings", (tmp_path / "a").rename(tmp_path / "b"), *options)
    corrected = [Filing(2022, [*STEADY, f"We have {cik} mills."], cik).sraf() for cik in years]
    finsig("run", "--filings", save(tmp_path / "b", *corrected), *options)
    assert rows(lake, "sections", "contains(text, 'mills')") == [(True,)] * 8


def test_a_new_reader_that_fails_keeps_the_text_and_stops_the_run_if_it_fails_often(run, lake, inbox, monkeypatch):
    save(inbox, *(Filing(cik=cik).sraf() for cik in range(1, 13)))
    run()
    before = contents(lake)
    improve_extraction(monkeypatch, lambda *_: 1 / 0)
    assert ("12 of 12" in run(status=4), contents(lake)) == (True, before)
    monkeypatch.setenv("FINSIG_MAX_FAILURE_RATE", "1")
    assert ("Kept the last good text of 12" in run(), contents(lake)) == (True, before)


@pytest.mark.parametrize("carry", [shutil.copytree, os.rename], ids=["copied", "moved"])
def test_a_lake_that_is_copied_or_moved_is_the_same_lake(finsig, lake, tmp_path, monkeypatch, carry):
    write_zip(tmp_path / "10-X_C_2022.zip", yearly(2021).sraf())
    finsig("fetch", "sraf", tmp_path / "10-X_C_2022.zip", "--lake", lake)
    save(lake / "_raw/edgar", (NAME, GOOD))
    tickers = save(tmp_path, ("t.json", json.dumps({"0": {"cik_str": 9100001, "ticker": "LMP"}}))) / "t.json"
    monkeypatch.setenv("FINSIG_TICKERS", str(tickers))
    finsig("run", "--lake", lake)
    monkeypatch.delenv("FINSIG_TICKERS")
    tickers.unlink()
    carry(lake, moved := tmp_path / "elsewhere")
    shutil.rmtree(lake, ignore_errors=True)
    before = files(moved)
    assert ("up to date" in finsig("run", "--lake", moved)[1], files(moved)) == (True, before)

    improve_extraction(monkeypatch, in_capitals)
    finsig("run", "--lake", moved, "--until", "sections")
    assert rows(moved, "sections", "text = upper(text)") == [(True,)] * 2


def test_a_filing_that_shares_one_item_with_its_replacement_stays(finsig, lake, inbox):
    for year in (2022, 2023):
        save(inbox, ("latest.txt", yearly(year).submission()[1]))
        finsig("run", "--filings", inbox, "--lake", lake, "--until", "sections", "--items", "7,1A")
    assert rows(lake, "sections", "count(DISTINCT text)", "item = '1A'") == [(1,)]
    assert rows(lake, "sections", "filing_year", "item = '7'") == [(2023,), (2024,)]


def test_a_filing_that_names_no_company_is_replaced_by_its_correction(run, lake, inbox):
    for mills in (3, 4):
        body = "".join(f"<p>{line}</p>" for line in [MDNA_HEADING, *STEADY, f"We have {mills} mills.", NEXT_HEADING])
        save(inbox, ("bare.htm", f"<html><body>{body}</body></html>"))
        run()
    assert rows(lake, "sections", "cik, contains(text, '4 mills')") == [(None, True)]


def test_of_two_files_with_one_name_the_later_counts_whichever_is_read_last(finsig, lake, tmp_path):
    options, ciks = ["--lake", lake, "--until", "sections"], range(1, 9)
    original = save(tmp_path / "a", *(yearly(2022, cik=cik).sraf() for cik in ciks))
    for file in original.iterdir():
        os.utime(file, (0, 1e9))
    corrected = save(tmp_path / "b", *(Filing(2022, [*STEADY, f"We have {cik} mills."], cik).sraf() for cik in ciks))
    for folder in (original, corrected, original):
        finsig("run", "--filings", folder, *options)
    assert rows(lake, "sections", "contains(text, 'mills')") == [(True,)] * 8
    assert "8 other files gave it too" in finsig("forget", corrected, "--lake", lake)[1]


def test_one_odd_row_does_not_cost_the_calls_after_it(run, lake, inbox):
    table = [Call(year).row() | ({"date": float("inf")} if year == 2022 else {}) for year in (2021, 2022, 2023)]
    save(inbox, ("calls.jsonl", "\n".join(json.dumps(row, default=str) for row in table)))
    assert "2 found, 1 error" in run("calls")


def test_a_time_limit_of_any_size_works(run, lake, inbox, monkeypatch):
    monkeypatch.setenv("FINSIG_MAX_SECONDS", "1e15")
    save(inbox, (NAME, GOOD))
    assert "1 found" in run()


def test_nobody_is_told_just_to_remove_a_damaged_catalogue(run, lake, inbox):
    save(inbox, (NAME, GOOD))
    run()
    next(lake.glob("_finsig/catalogue/filings/*/*.parquet")).write_bytes(b"PAR1")
    assert "restore it from a backup" in run(status=1)
