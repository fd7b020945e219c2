"""The tables of filings, held to the lake's guarantees."""

import os
import shutil
import zipfile
from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest

from finsig import pipeline
from finsig.checks import check_log
from finsig.config.settings import load
from finsig.errors import CheckFailed
from finsig.filings.highlight.builtin import PARAMETERS
from finsig.filings.stages.segments import SEGMENTS
from finsig.filings.stages.signals import SIGNALS
from finsig.lake.lake import Lake
from finsig.tables import TABLES
from tests.factory import STEADY, Filing, long_mdna, save, yearly
from tests.lakes import contents, files, rewritten, rows

YEARS = [yearly(2020).sraf(), yearly(2021).submission(), yearly(2022).document(), yearly(2023).crawler()]
FILING_TABLES = {name: table for name, table in TABLES.items() if table.year == "filing_year"}
JUNK = [(f"junk-{number}.txt", b"") for number in range(12)]


def run(lake, *sources, stages=pipeline.STAGES, **settings):
    return pipeline.run(load(lake=lake, filings=sources, **settings), stages)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    run(folder / "lake", save(folder / "filings", *YEARS))
    return folder


@pytest.fixture
def lake(built, tmp_path):
    return shutil.copytree(built / "lake", tmp_path / "lake")


def test_each_year_gives_its_one_change(lake):
    assert rows(lake, "signals", "filing_year, change, relation, text[:20], prior_text[:20]") == [
        (year + 2001, "figures", "insignificant", f"Net sales were ${year}.5", f"Net sales were ${year - 1}.5")
        for year in (21, 22, 23)
    ]
    assert rows(lake, "filing_changes", "filing_year, pairing, n_unchanged, n_figures") == [
        (2021, "no_prior", None, None),
        *((year, "paired", 4, 1) for year in (2022, 2023, 2024)),
    ]


def test_pandas_reads_every_folder_as_it_is(lake):
    for name, table in FILING_TABLES.items():
        frame = pd.read_parquet(lake / name)
        assert list(frame.columns) == [*table.schema.names, "filing_year"]
        assert len(frame) == len(rows(lake, name)) > 0


def test_a_second_run_rewrites_no_file_and_starts_no_spark(built, lake, without_spark):
    before = files(lake)
    run(lake, built / "filings", master="local[1]")
    run(lake, master="local[1]")
    assert files(lake) == before


def test_the_same_files_from_another_place_rewrite_no_table(lake, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, text in YEARS:
            archive.writestr(name, text)
    before = files(lake)
    assert len(run(lake, tmp_path / "all.zip").intakes["filings"].entries) == len(YEARS)
    assert rewritten(lake, before) == set()


def test_the_order_of_arrival_changes_no_row(built, tmp_path):
    lake = tmp_path / "lake"
    run(lake, save(tmp_path / "first", YEARS[3], YEARS[1], yearly(2021).crawler()))
    assert rows(lake, "filing_changes", "pairing") == [("gap",), ("no_prior",)]
    run(lake, save(tmp_path / "late", YEARS[2], YEARS[0]))
    assert contents(lake) == contents(built / "lake")


def test_years_bring_their_priors_and_may_come_in_any_order(built, tmp_path):
    lake = tmp_path / "lake"
    run(lake, built / "filings", years="2024")
    assert rows(lake, "sections", "filing_year") == [(2023,), (2024,)]
    assert rows(lake, "signals", "filing_year") == [(2024,)]
    run(lake, built / "filings", years="2021-2022")
    assert contents(lake) == contents(built / "lake")


def test_a_corrected_file_replaces_itself_and_refreshes_only_its_follower(tmp_path):
    lake, folder = tmp_path / "lake", save(tmp_path / "filings", *YEARS)
    run(lake, folder)
    before = files(lake)
    run(lake, save(folder, Filing(2021, yearly(2022).mdna).submission()))
    assert rows(lake, "signals", "filing_year") == [(2022,), (2024,)]
    assert {name[-4:] for name in rewritten(lake, before)} == {"2022", "2023"}
    run(tmp_path / "clean", folder)
    assert contents(lake) == contents(tmp_path / "clean")


def test_a_threshold_redoes_only_what_depends_on_it(lake):
    before = files(lake)
    run(lake, rouge_threshold=0.99)
    assert rows(lake, "signals", "DISTINCT relation") == [("mismatched",)]
    assert {name.partition("/")[0] for name in rewritten(lake, before)}.isdisjoint({"sections", "segments"})


def test_another_model_redoes_only_the_signals_and_needs_no_spark(lake, tmp_path, without_spark):
    model = tmp_path / "model.json"
    model.write_text(PARAMETERS.read_text().replace('"output_bias": ', '"output_bias": 9, "was": '))
    before, names = files(lake), rows(lake, "signals", "DISTINCT model")
    run(lake, model=model, master="local[1]")
    assert rewritten(lake, before) == {
        f"{table}/{year}" for table in ("highlights", "signals") for year in (2022, 2023, 2024)
    }
    assert rows(lake, "signals", "DISTINCT model") != names


def test_a_new_version_of_a_stage_redoes_its_table_and_no_earlier_one(lake, without_spark):
    stages = [replace(stage, version=99) if stage is SIGNALS else stage for stage in pipeline.STAGES]
    prepared, opened = pipeline.prepare(load(lake=lake), stages)
    (work, *_) = prepared.preview(opened).pending["signals"]
    before, expected = files(lake), rows(lake, "signals", "* EXCLUDE fingerprint")
    run(lake, stages=stages)
    assert rewritten(lake, before) == {"signals/2022", "signals/2023", "signals/2024"}
    assert (rows(lake, "signals", "* EXCLUDE fingerprint"), work.causes) == (
        expected,
        {"finsig's version of the step": 1},
    )


def test_years_in_reverse_and_files_one_by_one_give_the_rows_of_one_run(built, tmp_path):
    for year in range(2024, 2020, -1):
        run(tmp_path / "reverse", built / "filings", years=year)
    for at in (2, 0, 3, 1):
        run(tmp_path / "singly", save(tmp_path / "in", YEARS[at]))
    assert contents(tmp_path / "reverse") == contents(tmp_path / "singly") == contents(built / "lake")


def test_a_step_whose_input_is_behind_publishes_nothing_and_fails_so_that_no_dag_announces_it(
    finsig, lake, monkeypatch
):
    before = files(lake)
    monkeypatch.setenv("FINSIG_ROUGE_THRESHOLD", "0.99")
    assert "wait for an earlier table (3 of signals)" in finsig("step", "highlight", "--lake", lake, status=75)[2]
    assert rewritten(lake, before) == set()


def test_risk_factors_go_through_the_same_steps_when_asked_for(tmp_path):
    lake, risk = tmp_path / "lake", "A strike at our works could stop all deliveries."
    folder = save(tmp_path / "filings", Filing(2022).sraf(), Filing(2023, risks=f"{Filing().risks} {risk}").sraf())
    run(lake, folder, stages=pipeline.until("sections"))
    assert (rows(lake, "sections", "DISTINCT item"), rows(lake, "segments")) == ([("7",)], [])
    run(lake, folder, items="7,1a")
    assert rows(lake, "signals", "item, change, text") == [("1A", "new", risk)]
    assert not run(lake, folder).intakes["filings"].unread


def test_a_jump_in_length_marks_the_section_its_signals_and_its_summary(lake, tmp_path):
    run(lake, save(tmp_path / "more", Filing(2024, STEADY + long_mdna(9)).sraf()))
    for table in ("sections", "signals", "filing_changes"):
        assert rows(lake, table, "DISTINCT filing_year", where="suspect") == [(2025,)]


def test_bad_files_get_a_row_or_a_counted_skip_and_the_run_goes_on(lake, tmp_path):
    name, text = Filing(cik=9100002).submission()
    bad = [
        ("empty.txt", b""),
        (os.fsdecode(b"caf\xe9.txt"), b""),
        ("binary.htm", bytes(range(256)) * 9),
        ("broken.zip", b"PK\x03\x04"),
        (name, text[: text.index("Our glass")]),
        ("recipe.txt", "Boil the eggs for five minutes."),
        ("logo.png", b"\x89PNG"),
        Filing(form="10-Q").submission(),
    ]
    folder = save(tmp_path / "mixed", *bad, yearly(2024).sraf())
    intake = run(lake, folder).intakes["filings"]
    assert intake.skipped() == {"not a filing": 1, ".png suffix": 1, "form 10-Q": 1}
    assert rows(lake, "sections", "filing_year, source_name, reason", where="status = 'error'") == [
        (0, "binary.htm", "the file is binary, not text"),
        (0, "broken.zip", "the zip is damaged: File is not a zip file"),
        (0, "caf\\xe9.txt", "the file is empty"),
        (0, "empty.txt", "the file is empty"),
        (2024, name.partition("/")[2], "the file is cut off"),
    ]
    assert len(rows(lake, "signals", where="filing_year = 2025")) == 1
    assert not run(lake, folder).intakes["filings"].unread


@pytest.mark.parametrize("limit", ["max_megabytes", "max_seconds"])
def test_a_file_past_a_limit_gets_an_error_row_until_the_limit_is_raised(tmp_path, limit):
    lake, folder = tmp_path / "lake", save(tmp_path / "filings", Filing(mdna=long_mdna(20_000)).document())
    run(lake, folder, stages=pipeline.until("sections"), **{limit: 0.02})
    assert rows(lake, "sections", f"status, contains(reason, '{limit}')") == [("error", True)]
    run(lake, folder, stages=pipeline.until("sections"))
    assert rows(lake, "sections", "status") == [("found",)]


def test_a_high_failure_rate_stops_the_run_and_leaves_the_lake_as_it_was(lake, tmp_path):
    before = files(lake, leave_out="_checks")
    with pytest.raises(CheckFailed, match=r"12 of 13 .*failure rate is at most 30%.*junk-0\.txt \(the file is empty"):
        run(lake, save(tmp_path / "junk", *JUNK, yearly(2024).sraf()))
    assert files(lake, leave_out="_checks") == before
    run(lake, tmp_path / "junk", stages=pipeline.until("sections"), max_failure_rate=0.95)
    assert len(rows(lake, "sections", where="status = 'error'")) == 12
    assert (
        len(run(lake, tmp_path / "junk", stages=pipeline.until("sections"), max_seconds=300).intakes["filings"].unread)
        == 12
    )


def test_the_waves_after_one_that_fails_are_still_read_and_built(tmp_path, monkeypatch):
    monkeypatch.setattr("finsig.engine.ingest.WAVE", len(JUNK))
    folder = save(tmp_path / "in", *((f"1/{name}", text) for name, text in JUNK), YEARS[0])
    for _ in range(2):
        with pytest.raises(CheckFailed, match=r"12 of 1[23]"):
            run(tmp_path / "lake", folder, stages=pipeline.until("sections"))
        assert rows(tmp_path / "lake", "sections", "status") == [("found",)]


def test_failures_that_crowd_into_one_wave_stop_no_run_that_is_sound_as_a_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("finsig.engine.ingest.WAVE", len(JUNK))
    sound = [Filing(cik=cik).sraf() for cik in range(1, 41)]
    run(tmp_path / "lake", save(tmp_path / "in", *JUNK, *sound), stages=pipeline.until("sections"))
    assert Counter(rows(tmp_path / "lake", "sections", "status")) == {("found",): 40, ("error",): 12}


@pytest.mark.parametrize(
    ("stage", "spoil", "rule"),
    [
        (SEGMENTS, lambda found: [row | {"start": row["start"] + 1} for row in found], "offsets reproduce the text"),
        (SEGMENTS, lambda found: [*found, found[0]], "is unique"),
        (SIGNALS, lambda found: [], "row count fits the step before"),
        (SIGNALS, lambda found: [row | {"words": row["words"][:-1]} for row in found], "words reproduce text"),
    ],
)
def test_a_faulty_stage_is_blocked_by_its_checks(lake, stage, spoil, rule):
    shutil.rmtree(lake / stage.table.name)
    build, before = stage.build, files(lake, leave_out="_checks")
    faulty = replace(stage, build=lambda section, inputs: spoil(list(build(section, inputs))))
    where = rf"{stage.table.name}/filing_year=202\d/part-\d\d\.parquet: .*0009100001-2"
    with pytest.raises(CheckFailed, match=f"{where}.*{rule}"):
        run(lake, stages=[faulty], tolerated_failures=1)
    assert files(lake, leave_out="_checks") == before
    assert check_log.history(Lake.open(lake))[0].verdict == "failed"
