"""The figures in the docs, on real filings and labels, by scorers that are not finsig's."""

import csv
import json
import re
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

from finsig import compare_texts, pipeline, read_filing
from finsig.calls.reading.files import read_calls
from finsig.config.settings import load
from finsig.neural.judging import is_held_out
from tests.factory import save
from tests.lakes import files, rows

ROOT = Path(__file__).parents[1]


def python(*arguments):
    return subprocess.check_output([sys.executable, "-B", *arguments], text=True)


@pytest.fixture(scope="module")
def lake(real_data, tmp_path_factory):
    path = tmp_path_factory.mktemp("real")
    pipeline.run(load(lake=path, filings=[real_data / "filings", real_data / "mdna-panel"]), pipeline.until("segments"))
    return path


def test_every_annual_report_has_one_row_with_its_identity(real_data, lake):
    with (real_data / "filings.tsv").open() as listing:
        annual = [row for row in csv.DictReader(listing, delimiter="\t") if row["form"] != "10-Q"]
    # The listing has the first of several filers. The registrant is the one that the file is named for.
    ciks = (re.search(r"(?:edgar_data_|full/|primary/)(\d+)", row["file"])[1] for row in annual)
    expected = {(int(cik), row["form"], row["period_end"]) for cik, row in zip(ciks, annual, strict=True)}
    from_filings = "layout != 'json'"
    assert set(rows(lake, "sections", "cik, form, strftime(period_end, '%Y%m%d')", from_filings)) == expected
    assert len(rows(lake, "sections", "cik", "layout = 'json' AND status = 'found'")) == 240


def test_the_mdna_is_right_in_every_era(real_data, lake):
    report = python(
        real_data / "tools/score_item7.py", real_data / "filings", real_data / "item7_labels.tsv", lake / "sections"
    )
    right = {name: int(count) for name, count in re.findall(r"(\w+) (\d+)/\d+", report.splitlines()[-1])}
    assert right["right"] == 216, report
    assert len(rows(lake, "sections", "cik", "lost_prose > 50")) <= 8


def test_the_mdna_and_the_period_of_quarterly_reports_are_right(real_data, tmp_path):
    folder, labels = real_data / "quarterly/labelled", real_data / "quarterly/labels.tsv"
    pipeline.run(load(lake=tmp_path, filings=[folder], forms="10-Q"), pipeline.until("sections"))
    report = python(real_data / "tools/score_item7.py", folder, labels, tmp_path / "sections")
    assert report.startswith("right 85/85"), report
    with labels.open() as listing:
        periods = {(Path(row["file"]).name, row["period_end"]) for row in csv.DictReader(listing, delimiter="\t")}
    assert set(rows(tmp_path, "sections", "source_name, period_end::VARCHAR")) == periods


@pytest.mark.parametrize("accession", ["0000320193-24-000123", "0001045810-24-000029", "0001403161-24-000058"])
@pytest.mark.parametrize("item", ["7", "1A"])
def test_a_filing_from_sraf_and_from_edgar_is_unchanged(real_data, accession, item):
    one, other = (read_filing(path, [item]).findings[item].text for path in real_data.rglob(f"*{accession}*"))
    for comparison in (compare_texts(one, other), compare_texts(other, one)):
        assert len(comparison.signals) <= 0.03 * len(comparison.segments)


def test_real_pairs_pass_every_check_and_a_second_run_rewrites_nothing(lake):
    settings = load(lake=lake, years="2025")
    pipeline.run(settings)
    paired = rows(lake, "filing_changes", "accession", "pairing = 'paired'")
    assert len(paired) >= 7
    assert rows(lake, "signals", "DISTINCT accession") == paired
    before = files(lake)
    pipeline.run(settings)
    assert files(lake) == before


def test_the_builtin_highlighter_holds_its_figures_on_companies_that_it_was_not_fitted_on(real_data, tmp_path):
    labels, held_out = real_data / "highlights/final.jsonl", tmp_path / "held-out.jsonl"
    fit = [ROOT / "scripts/fit_builtin_highlighter.py", labels, real_data / "mdna-panel"]
    python(*fit, "--out", tmp_path / "model.json", "--predictions", held_out)
    *_, r_precision, _, pcc = python(real_data / "tools/score_highlights.py", labels, held_out).split()
    assert float(r_precision) >= 0.79
    assert float(pcc) >= 0.75


def test_the_evaluator_agrees_with_the_independent_scorer(real_data, finsig):
    labels, scores = (real_data / f"highlights/{name}.jsonl" for name in ("final", "final.paper-predictions"))
    expected = re.findall(
        r"(\w+) pairs (\d+) r_precision (\S+) pcc (\S+)",
        python(real_data / "tools/score_highlights.py", labels, scores),
    )
    out = finsig("evaluate", "highlighter", "--labels", labels, "--model", scores)[1]
    assert re.findall(r"^(\w+) +(\d+) +(\S+) \[.*?\] +(\S+)", out, re.M) == expected
    assert len(expected) == 3


def test_the_real_calls_get_their_identity_and_speakers_and_no_character_is_garbled(real_data):
    paths = sorted((real_data / "calls/seekingalpha").iterdir())
    whole = 0
    for path in paths:
        (call,) = read_calls(path.name, path.read_bytes())
        named = re.search(r"\(([A-Z.]+)\)[^()]* Q(\d),? (\d{4})", path.name)
        assert (
            call.reason
            or not named
            or (call.facts.ticker, call.facts.period) == (named[1], (int(named[3]), int(named[2])))
        )
        assert {sign for one in call.paragraphs for sign in one.text} <= set(path.read_text("cp1252"))
        unknown = re.search(
            r"(?im)^(?:[QA] ?- ?)?(?:unidentified|unknown|unverified|speaker)", path.read_text("cp1252")
        )
        is_named = all(one.speaker for one in call.paragraphs[: 1 if unknown else None])
        whole += bool(call.paragraphs and call.facts.held_on and is_named)
    assert whole >= 0.99 * len(paths) > 1800


def test_every_real_layout_is_read_or_refused(real_data, tmp_path):
    pipeline.run(load(lake=tmp_path, calls=[real_data / "call-formats"]))
    # These are the text of PDFs from FactSet, S&P and the companies themselves.
    refused = [name.partition("_")[0] for (name,) in rows(tmp_path, "calls", "source_name", "status = 'error'")]
    assert refused == ["GOOGL", "MAR", "NFLX", "PYPL", "QCOM", "SBUX"]
    found = rows(tmp_path, "calls", "call_id", "status = 'found'")
    assert rows(tmp_path, "paragraphs", "DISTINCT call_id", "role = 'analyst' AND part = 'qa'") == found
    assert rows(tmp_path, "term_plans", "DISTINCT call_id") == found
    assert rows(tmp_path, "calls", "held_on::VARCHAR", "call_id = 'BIDU-2018Q4'") == [("2019-02-21",)]


def test_claim_detection_beats_the_seed_words_on_the_held_out_half(real_data, finsig):
    out = finsig("evaluate", "claims", "--labels", real_data / "claims/FinNum-3_ConCall_dev.json")[1]
    ours, seed_words = map(float, re.findall(r"^held out .* (\S+)$", out, re.M))
    assert ours >= seed_words + 0.1 > 0.6


def test_guidance_of_companies_that_nothing_was_fitted_on(real_data, finsig, tmp_path):
    def held_out(path):
        lines = [(line, json.loads(line)["call_id"]) for line in path.read_text().splitlines()]
        return {line: call for line, call in lines if zlib.crc32(call.rpartition("-")[0].encode()) % 3 == 0}

    labels = {name: held_out(real_data / "guidance" / name) for name in ("reuters.jsonl", "whole-calls.jsonl")}
    labels["whole-calls.jsonl"] |= held_out(ROOT / "scripts/labels/held-out/whole-calls.jsonl")
    wanted = {call for lines in labels.values() for call in lines.values()}
    calls = [
        line
        for line in (real_data / "guidance/calls/calls.jsonl").read_text().splitlines()
        if "{ticker}-{fiscal_year}Q{fiscal_quarter}".format(**json.loads(line)) in wanted
    ]
    save(tmp_path, ("calls.jsonl", "\n".join(calls)), *((name, "\n".join(lines)) for name, lines in labels.items()))
    stages = [pipeline.CALLS, pipeline.PARAGRAPHS, pipeline.STATED_GUIDANCE, pipeline.GUIDANCE]
    pipeline.run(load(lake=tmp_path / "lake", calls=[tmp_path / "calls.jsonl"]), stages)
    figures = json.loads(python(real_data / "tools/score_guidance.py", tmp_path, tmp_path / "lake/guidance"))
    out = finsig("evaluate", "guidance", "--labels", tmp_path, "--lake", tmp_path / "lake")[1]
    assert {name: float(score) for name, score, *_ in map(str.split, out.splitlines()[2:6])} == figures
    floors = {"reuters": 0.9, "precision": 0.81, "recall": 0.72, "revision": 0.88}
    assert all(figures[name] >= floor for name, floor in floors.items()), figures


def test_planted_changes_rank_in_their_filings_top_twenty(real_data):
    report = python(ROOT / "scripts/measure_plants.py", real_data / "mdna-panel", "--each", "6")
    found, planted = map(int, re.search(r"^all: (\d+) of (\d+)", report, re.M).groups())
    assert found >= 0.85 * planted > 70, report


def test_the_top_ten_of_companies_that_the_ranker_never_saw_tell_most_of_the_news(real_data, tmp_path):
    lines = (real_data / "ranking/item-7.jsonl").read_text().splitlines()
    held_out = {line: cik for line in lines if is_held_out(cik := json.loads(line)["cik"])}
    (labels := tmp_path / "labels.jsonl").write_text("\n".join(held_out))
    filings = [file for cik in set(held_out.values()) for file in real_data.glob(f"ranking/item-7/{cik}_*")]
    pipeline.run(load(lake=tmp_path / "lake", filings=filings, rouge_threshold=1), pipeline.until("signals"))
    figures = json.loads(python(real_data / "tools/score_ranking.py", labels, tmp_path / "lake/signals"))
    floors = {"useful@10": 0.62, "must@10": 0.72, "all events precision": 0.82, "all events recall": 0.7}
    assert all(figures[name] >= floor for name, floor in floors.items()), figures


def test_the_top_ten_of_quarterly_reports_tell_more_than_the_baseline(real_data, finsig, tmp_path):
    filings = sorted(real_data.glob("quarterly/runs/1318605/201[345]*"))
    pipeline.run(load(lake=tmp_path, filings=filings, forms="10-K,10-Q", rouge_threshold=1))
    out = finsig("evaluate", "ranker", "--labels", ROOT / "scripts/labels/held-out/quarters.jsonl", "--lake", tmp_path)[
        1
    ]
    ours, baseline = map(float, re.search(r"useful@10 +(\S+) +(\S+)", out).groups())
    assert ours >= baseline + 0.1
