"""The lake remembers the settings that shape its rows."""

import json
import os
import shutil
from dataclasses import replace

import pytest

from finsig import pipeline
from finsig.config.settings import load
from finsig.filings.highlight.builtin import PARAMETERS
from finsig.filings.resources import DEFAULT_ENCODER
from finsig.lake.lake import Lake
from finsig.lake.remembered import recall_all, store_settings
from finsig.neural import hub
from tests.factory import save, yearly
from tests.lakes import contents, files, rows
from tests.transcripts import Call

FILES = {
    "terms.txt": "Margin\nResult",
    "lm.csv": "Word,Negative,Positive\nLOSS,2009,0\nLANTERNS,0,2009\n",
    "model.json": PARAMETERS.read_text().replace('"output_bias": ', '"output_bias": 9, "was": '),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("remembering")
    sources = (
        save(folder / "in", yearly(2022).sraf(), yearly(2023).sraf()),
        save(folder / "calls", Call().motley_fool()),
    )
    pipeline.run(load(lake=folder / "lake", filings=sources[:1], calls=sources[1:]))
    return folder / "lake"


@pytest.fixture
def lake(built, tmp_path, monkeypatch):
    monkeypatch.chdir(save(tmp_path, *FILES.items()))
    return shutil.copytree(built, tmp_path / "lake")


@pytest.mark.parametrize(
    ("flag", "value", "name"),
    [
        ("--terms", "terms.txt", "terms"),
        ("--tone-lexicon", "lm.csv", "tone_lexicon"),
        ("--model", "model.json", "model"),
        ("--rouge-threshold", "0.99", "rouge_threshold"),
        ("--recipe", "paper", "claim_recipe"),
    ],
)
def test_a_run_without_a_setting_keeps_it_until_it_is_reset(finsig, built, lake, tmp_path, flag, value, name):
    assert f"setting {name} would change from" in finsig("run", flag, value, "--dry-run")[1]
    assert recall_all(Lake.open(lake)) == {}
    assert f"The lake's setting {name} changes from" in finsig("run", flag, value)[1]
    tuned, before = contents(lake), files(lake)
    assert tuned != contents(built)
    assert finsig("run", flag, value)[1] == "The lake is up to date.\n"

    for file in FILES:  # Another user does not have the files.
        (tmp_path / file).unlink()
    assert (finsig("run")[1], files(lake)) == ("The lake is up to date.\n", before)
    assert f"The lake remembers {name} = {value}" in finsig("status")[1]
    for table in tuned:
        shutil.rmtree(lake / table)
    finsig("run")
    assert contents(lake) == tuned
    finsig("run", "--reset", name)
    assert (contents(lake), recall_all(Lake.open(lake))) == (contents(built), {})


def test_a_file_that_is_edited_counts_as_a_change_when_it_is_given(finsig, lake, tmp_path):
    finsig("run", "--terms", "terms.txt")
    save(tmp_path, ("terms.txt", "Demand"))
    finsig("run", "--terms", "terms.txt")
    assert rows(lake, "claims", "DISTINCT unnest(terms || premise_terms)") == [("demand",)]


def test_a_wrong_setting_is_not_remembered_and_neither_are_the_others_of_its_run(finsig, lake):
    before = files(lake)
    finsig("run", "--rouge-threshold", "0.9", "--model", "terms.txt", status=1)
    assert files(lake) == before


def test_the_items_are_remembered_for_files_that_arrive_later(finsig, lake, tmp_path):
    finsig("run", "--items", "7,1a", "--until", "sections")
    finsig("run", "--filings", save(tmp_path / "more", yearly(2024).sraf()), "--until", "sections")
    assert rows(lake, "sections", "item", "filing_year = 2025") == [("1A",), ("7",)]


def test_a_promotion_takes_the_place_of_a_remembered_model(finsig, built, lake):
    finsig("run", "--model", "model.json")
    assert "model.json (" in finsig("models")[1]
    finsig("promote", "highlighter", "builtin", "--force")
    finsig("run")
    assert contents(lake) == contents(built)


def test_a_step_that_runs_no_model_does_not_look_for_it(finsig, lake, monkeypatch):
    monkeypatch.setenv("FINSIG_MODEL", "/only/on/the/gpu/worker")
    finsig("step", "align")
    assert "no model at" in finsig("step", "highlight", status=1)[2]


def test_a_long_run_follows_a_setting_that_another_run_changes_under_it(lake):
    def build_while_another_user_runs(call, inputs):
        store_settings(Lake.open(lake), {"claim_recipe": "paper"})
        return pipeline.CLAIMS.build(call, inputs)

    shutil.rmtree(lake / "claims")
    pipeline.run(load(lake=lake), [replace(pipeline.CLAIMS, build=build_while_another_user_runs)])
    assert ("analyst",) in rows(lake, "claims", "role")


def test_an_encoder_on_the_hub_keeps_the_revision_that_the_lake_first_used(finsig, lake, monkeypatch, tmp_path):
    snapshots = [shutil.copytree(hub.download(DEFAULT_ENCODER), tmp_path / commit) for commit in ("aaa", "bbb")]
    asked = []

    def hub_at(main):
        def snapshot(name):
            asked.append(name)
            return str(tmp_path / (name.partition("@")[2] or main.name))

        hub.download.cache_clear()
        monkeypatch.setattr(hub, "_from_hub", snapshot)

    monkeypatch.setenv("FINSIG_ENCODER", "wick/encoder")
    hub_at(snapshots[0])
    assert "to wick/encoder@aaa" in finsig("run")[1]
    hub_at(snapshots[1])
    assert finsig("run")[1] == "The lake is up to date.\n"
    monkeypatch.setenv("FINSIG_ENCODER", "wick/encoder@bbb")
    assert "pairs 0 1 0 the thresholds or the encoder" in " ".join(finsig("run", "--dry-run")[1].split())
    hub.download.cache_clear()


def test_an_encoder_in_a_folder_is_known_by_its_files_and_kept_in_the_lake_on_s3(
    finsig, lake, bucket, tmp_path, monkeypatch
):
    folder, remote = shutil.copytree(hub.download(DEFAULT_ENCODER), tmp_path / "encoder"), bucket.upload("lake", lake)
    monkeypatch.setenv("FINSIG_ENCODER", "encoder")
    finsig("run", "--lake", remote, "--until", "sections")
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 100}))
    assert "setting encoder would change" in finsig("run", "--lake", remote, "--dry-run")[1]
    monkeypatch.delenv("FINSIG_ENCODER")
    shutil.rmtree(folder)
    finsig("run", "--lake", remote, "--until", "pairs")
    copy = bucket.download("lake", tmp_path / "copy")
    assert rows(copy, "pairs", "* EXCLUDE fingerprint") == rows(lake, "pairs", "* EXCLUDE fingerprint")
    assert rows(copy, "pairs", "fingerprint") != rows(lake, "pairs", "fingerprint")


def test_a_given_setting_outlasts_a_reset_of_all(finsig, lake):
    finsig("run", "--reset", "all", "--terms", "terms.txt", "--until", "calls")
    assert list(recall_all(Lake.open(lake))) == ["terms"]


def test_a_pipe_is_refused_because_the_lake_could_not_copy_it(finsig, lake):
    os.mkfifo("pipe")
    assert "no regular file" in finsig("run", "--terms", "pipe", status=1)[2]
