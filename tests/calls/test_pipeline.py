"""The tables of calls, held to the lake's guarantees."""

import shutil
import zipfile
from dataclasses import replace

import pandas as pd
import pytest

from finsig import pipeline
from finsig.config.settings import load
from finsig.errors import CheckFailed
from tests.factory import save
from tests.lakes import contents, files, rewritten, rows
from tests.transcripts import CHIEF, REMARKS, Call, as_parquet

CALLS = [Call(2022, 4).streetevents(), Call(2023, 1).seeking_alpha(), Call(2023, 2).motley_fool()]


def run(lake, *sources, until=None, **settings):
    return pipeline.run(load(lake=lake, calls=sources, **settings), pipeline.until(until))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    run(folder / "lake", save(folder / "in", *CALLS))
    return folder


@pytest.fixture
def lake(built, tmp_path):
    return shutil.copytree(built / "lake", tmp_path / "lake")


def test_calls_give_paragraphs_claims_and_plans(lake):
    assert rows(lake, "calls", "call_id, fiscal_year, status") == [
        (f"WICK-{year}Q{quarter}", year, "found") for year, quarter in [(2022, 4), (2023, 1), (2023, 2)]
    ]
    latest = "call_id = 'WICK-2023Q2'"
    assert [
        row[1:] for row in rows(lake, "paragraphs", "paragraph_id, speaker, role, part, text", latest)
    ] == Call().paragraphs
    assert rows(lake, "claims", "paragraph_id, speaker, claim, terms, premise_terms, lead_in_terms", latest) == [
        (2, CHIEF, "We expect revenue to grow 5% next year.", ["revenue"], ["demand", "brand"], ["demand"]),
        (6, CHIEF, "We expect gross margin to improve.", ["gross margin"], [], []),
    ]
    assert rows(lake, "term_plans", "paragraph_id, predicted_terms[1]", latest) == [(2, "revenue"), (6, "gross margin")]
    assert len(pd.read_parquet(lake / "term_plans").query("fiscal_year == 2023")) == 4


def test_a_second_run_and_a_second_source_of_a_call_rewrite_no_table(built, lake, tmp_path):
    before = files(lake)
    run(lake, built / "in")
    assert files(lake) == before
    run(lake, save(tmp_path / "more", Call(2023, 1).alpha_vantage()))
    assert rewritten(lake, before) == set()


def test_the_order_of_arrival_changes_no_row_and_years_bring_their_earlier_calls(built, tmp_path):
    lake = tmp_path / "lake"
    run(lake, save(tmp_path / "first", CALLS[2]))
    with zipfile.ZipFile(tmp_path / "late.zip", "w") as archive:
        for name, content in CALLS[:2]:
            archive.writestr(name, content)
    run(lake, tmp_path / "late.zip", years="2023")
    assert rows(lake, "term_plans") == rows(built / "lake", "term_plans", where="fiscal_year = 2023")
    run(lake)
    assert contents(lake) == contents(built / "lake")


def test_a_plan_sees_neither_its_claim_nor_anything_after_it(lake, tmp_path):
    remarks = (REMARKS[0], "Demand for lanterns was strong. We expect debt to fall. Inventory is low.", "Loans rose.")
    later = Call(2023, 3, remarks=("Demand for lanterns was strong. We expect liquidity to improve.",))
    run(
        tmp_path / "other",
        save(tmp_path / "in", *CALLS[:2], Call(remarks=remarks).motley_fool(), later.seeking_alpha()),
    )
    where = "call_id < 'WICK-2023Q2' OR (call_id = 'WICK-2023Q2' AND paragraph_id = 2)"
    plans = [rows(one, "term_plans", "call_id, predicted_terms, scores", where) for one in (lake, tmp_path / "other")]
    assert (plans[0], len(plans[0])) == (plans[1], 5)


def test_the_papers_recipe_and_another_lexicon_redo_only_claims_and_plans(lake, tmp_path):
    before = files(lake)
    run(lake, claim_recipe="paper", terms=save(tmp_path, ("terms.txt", "Margin\nResult")) / "terms.txt")
    assert {name.partition("/")[0] for name in rewritten(lake, before)} == {"claims", "term_plans"}
    assert rows(lake, "claims", "DISTINCT role, terms") == [
        *(("analyst", ["margin"]), ("management", []), ("management", ["margin"]), ("management", ["result"])),
        ("operator", []),
    ]


def test_a_table_replaces_its_earlier_self_and_is_read_again_if_a_kill_left_it_half_catalogued(tmp_path):
    lake, calls = tmp_path / "lake", [Call(year).row() for year in (2021, 2022, 2023)]
    folder = save(tmp_path / "in", as_parquet(calls))
    run(lake, folder, until="calls")
    shutil.rmtree(lake / "_finsig/catalogue/calls/fiscal_year=2022")
    run(lake, folder, until="calls")
    assert rows(lake, "calls", "fiscal_year") == [(2021,), (2022,), (2023,)]
    run(
        lake,
        save(folder, as_parquet([*calls[:2], calls[2] | {"year": 2020}, calls[2] | {"content": "?"}])),
        until="calls",
    )
    assert rows(lake, "calls", "fiscal_year, reason") == [
        (0, "row 4: the layout is none that finsig knows"),
        *((year, None) for year in (2020, 2021, 2022)),
    ]


def test_an_unknown_layout_gets_an_error_row_and_many_stop_the_run(lake, tmp_path):
    junk = [(f"{number}.txt", "Boil the eggs.") for number in range(12)]
    with pytest.raises(CheckFailed, match="12 of 12"):
        run(lake, save(tmp_path / "junk", *junk))
    run(lake, save(tmp_path / "one", junk[0], ("logo.png", b"\x89PNG")))
    assert rows(lake, "calls", "source_name, reason", "status = 'error'") == [
        ("0.txt", "the layout is none that finsig knows")
    ]


def test_a_stage_that_loses_words_is_blocked(lake):
    stage = pipeline.CLAIMS
    shutil.rmtree(lake / "claims")
    faulty = replace(stage, build=lambda call, inputs: [row | {"premise": ""} for row in stage.build(call, inputs)])
    with pytest.raises(CheckFailed, match=r"claims/fiscal_year=202\d.*make up the paragraph"):
        pipeline.run(load(lake=lake, tolerated_failures=0), [faulty])
