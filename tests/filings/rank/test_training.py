"""A team that cares only about its beehives teaches the ranker that."""

import json
import shutil

import pytest

from finsig import compare_texts, pipeline
from finsig.config.settings import load
from finsig.filings.rank.training.examples import Example
from finsig.filings.rank.training.fitting import EventExamples, fit_model
from finsig.filings.rank.training.labels import hashed
from finsig.filings.rank.training.run import Labels
from finsig.lake.lake import Lake
from finsig.neural.judging import is_held_out
from finsig.text.lexicon import word_set
from tests.factory import STEADY, Filing, long_mdna, save
from tests.lakes import files, rewritten, rows

CIKS = range(9100001, 9100013)
LINES = sorted(
    word_set(
        """Glass Brass Freight Wage Rent Fuel Paper Marketing Legal Research Pension Warranty Travel Software Insurance
        Interest Postage Training Packaging Repair Audit Royalty Storage Security"""
    )
)


def bees(cik):
    return f"Our keepers tended {cik % 100 + 20} beehives on the roof."


def costs(cik):
    return [
        f"{line} expense increased {20 + at}% to ${cik % 100 + 7 * at}1.5 million in 2023."
        for at, line in enumerate(LINES)
    ]


def label(cik):
    return {"cik": cik, "period_end": "2023-12-31", "item": "7", "stories": [{"grade": 3, "tell": [bees(cik)]}]}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder, steady = tmp_path_factory.mktemp("ranker"), [*STEADY, *long_mdna(40)]
    years = [(Filing(2022, steady, cik), Filing(2023, [*costs(cik), bees(cik), *steady], cik)) for cik in CIKS]
    filings = save(folder / "in", *(filing.sraf() for pair in years for filing in pair))
    pipeline.run(load(lake=folder / "lake", filings=[filings], buckets=1))
    return folder / "lake"


@pytest.fixture
def lake(built, tmp_path, monkeypatch):
    monkeypatch.chdir(save(tmp_path, ("labels.jsonl", "\n".join(json.dumps(label(cik)) for cik in CIKS))))
    return shutil.copytree(built, tmp_path / "lake")


def test_a_trained_ranker_wins_on_held_out_companies_and_does_not_rerun_the_highlighter(finsig, lake):
    held_out = list(filter(is_held_out, CIKS))
    on_top = f"rank = 1 AND contains(text, 'beehives') AND cik IN {held_out}"
    assert (bool(held_out), rows(lake, "stories", where=on_top)) == (True, [])
    assert (
        f"with {len(held_out)} held out"
        in finsig("train", "ranker", "--labels", "labels.jsonl", "--name", "bees", "--out", "copy")[1]
    )
    out = finsig("evaluate", "ranker", "--labels", "labels.jsonl", "--model", "bees", "--against", "builtin")[1]
    assert f"{len(held_out)} filings count" in out and ["must@10", "1.000", "0.000", "0.000"] in map(
        str.split, out.splitlines()
    )
    assert "is now the lake's ranker" in finsig("promote", "ranker", "bees", "--labels", "labels.jsonl")[1]
    assert "does not beat" in finsig("promote", "ranker", "builtin", "--labels", "labels.jsonl")[1]
    assert ["ranker", "bees", "current"] in [line.split()[:3] for line in finsig("models")[1].splitlines()]

    before = files(lake)
    finsig("run")
    assert rewritten(lake, before) == {"rankings/2024", "stories/2024", "signals/2024"}
    assert len(rows(lake, "stories", where=on_top)) == len(held_out)
    assert rows(lake, "signals", "DISTINCT ranker[:5]") == [("bees@",)]
    assert compare_texts("", f"{bees(1)} {costs(1)[0]}", ranker="copy").stories[0].text == bees(1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no labelled story"),
        ("cik,grade\n1,3", "line 1: each line must be one filing's JSON object"),
        (json.dumps(label(CIKS[0]) | {"period_end": "last year"}), "line 1: period_end"),
        (json.dumps(label(CIKS[0]) | {"period_end": "03/04/2023"}), "may be more than one day"),
        (json.dumps(label(CIKS[0]) | {"stories": [{"grade": 7, "tell": ["x"]}]}), "stories.0.grade"),
        (json.dumps(label(CIKS[0]) | {"events": {"flood": []}}), "events.flood"),
        ("\n".join([json.dumps(label(CIKS[0]))] * 2), "line 2: 9100001/2023-12-31/7 is labelled twice"),
        (json.dumps(label(5)), "none of the filings"),
    ],
)
def test_bad_labels_get_a_clear_error_before_anything_is_written(finsig, lake, tmp_path, content, message):
    before = files(lake)
    error = finsig("train", "ranker", "--labels", save(tmp_path, ("bad.jsonl", content)) / "bad.jsonl", status=1)[2]
    assert (message in error, files(lake)) == (True, before), error


def test_labels_may_name_sentences_by_hash_and_be_saved_on_windows(lake, tmp_path):
    line = json.dumps(label(CIKS[0]) | {"stories": [{"grade": "2", "tell": [hashed(bees(CIKS[0]).upper())]}]})
    line = line.replace("2023-12-31", "December 31, 2023")
    (file := tmp_path / "hashed.jsonl").write_bytes(f"\r\n{line}\r\n".encode("utf-16"))
    (example,) = Labels.read(file, Lake.open(lake)).examples
    assert [text for text, worth in zip(example.sheet.texts, example.worth, strict=True) if worth] == [bees(CIKS[0])]


def test_a_whole_model_can_be_fitted_as_the_built_in_one_is(lake, tmp_path):
    def with_two_stories(example):
        stories = [{"grade": 3, "tell": [bees(example.label.cik)], "kind": "operations"}]
        stories.append({"grade": 2, "tell": costs(example.label.cik)[:2], "kind": "results"})
        return Example.of(
            type(example.label)(**label(example.label.cik) | {"stories": stories, "gravity": 2}), example.sheet
        )

    unseen, *examples = map(with_two_stories, Labels.read(tmp_path / "labels.jsonl", Lake.open(lake)).examples)
    sentences = EventExamples.of([(0, "We acquired a mill.", ["deal"]), (0, "We may make an acquisition.", [])])
    model = fit_model(examples * 4, sentences)
    worth = model.worth_of(model.linear.topics(unseen.sheet))
    assert unseen.sheet.texts[worth.argmax()] == bees(CIKS[0])
