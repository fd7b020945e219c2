"""Training, evaluating and promoting through the commands, on a small real encoder."""

import json
import re
import statistics

import pytest

from finsig.config.settings import load
from finsig.filings.compare.encoder import cosines
from finsig.filings.highlight.training.recipes import chosen
from tests.corpus import labelled_lines, write_lines
from tests.factory import save, yearly
from tests.lakes import files, rewritten, rows
from tests.servers import StandIn

NO_WARM_UP = ["--warm-up-steps", 0]


@pytest.fixture(autouse=True)
def quick(monkeypatch, small_encoder, training_lake):
    monkeypatch.setenv("FINSIG_BASE_MODEL", str(small_encoder))
    monkeypatch.setenv("FINSIG_LEARNING_RATE", "1e-3")
    monkeypatch.setenv("FINSIG_TRAIN_STEPS", "2")
    with StandIn() as server:
        monkeypatch.setenv("FINSIG_ESNLI_URL", server.url)
        yield server


@pytest.fixture
def causes(tmp_path):
    return write_lines(tmp_path / "causes.jsonl", labelled_lines())


@pytest.fixture
def regions(tmp_path):
    return write_lines(tmp_path / "regions.jsonl", labelled_lines(marked="region"))


def r_precision(out):
    return float(re.search(r"^all +\d+ +(\S+)", out, re.M)[1])


def card(lake, version):
    return json.loads((lake / f"_models/highlighter/{version}/model.json").read_text())


@pytest.mark.parametrize(
    ("condition", "warm_up", "in_domain", "soft"),
    [
        (None, True, True, True),
        ("zero-shot", True, False, False),
        ("pseudo", False, True, False),
        ("warm-up-pseudo", True, True, False),
        ("warm-up-pseudo-soft", True, True, True),
    ],
)
def test_the_conditions_of_table_3(condition, warm_up, in_domain, soft):
    recipe = chosen(load(recipe="paper", condition=condition).highlighter)
    assert (bool(recipe.warm_up_steps), bool(recipe.steps), recipe.soft_labels) == (warm_up, in_domain, soft)


def test_the_warm_up_teaches_and_soft_labels_keep_what_it_taught(finsig, regions):
    """The warm-up marks regions and the pseudo-labels mark causes, so a model's score shows which it learnt."""
    scores = {}
    for condition in ("zero-shot", "warm-up-pseudo", "warm-up-pseudo-soft"):
        paper = ["--recipe", "paper", "--condition", condition, "--warm-up-steps", 20, "--steps", 25]
        assert finsig("train", "highlighter", *paper, "--esnli", regions, "--name", condition)[0] == 0
        scores[condition] = r_precision(finsig("evaluate", "highlighter", "--model", condition, "--labels", regions)[1])
    assert min(scores["zero-shot"], scores["warm-up-pseudo-soft"]) > 0.9
    assert scores["warm-up-pseudo"] < 0.2


def test_pseudo_labels_alone_teach_what_changed(finsig, causes):
    scores = []
    for steps, rate in [(1, 1e-9), (25, 1e-3)]:
        paper = ["--recipe", "paper", "--condition", "pseudo", "--steps", steps, "--learning-rate", rate]
        finsig("train", "highlighter", *paper, "--name", steps)
        scores.append(r_precision(finsig("evaluate", "highlighter", "--model", steps, "--labels", causes)[1]))
    assert scores[0] < 0.5 < 0.9 < scores[1]


def test_a_winner_is_promoted_and_only_the_signals_are_redone(finsig, training_lake, regions, tmp_path):
    arguments = ["--labels", regions, "--name", "v1", "--folds", 2, "--predictions", tmp_path / "held-out.jsonl"]
    code, out, _ = finsig("train", "highlighter", *NO_WARM_UP, *arguments)
    assert (code, r_precision(out) > 0.9) == (0, True)
    scored = finsig("evaluate", "highlighter", "--model", tmp_path / "held-out.jsonl", "--labels", regions)[1]
    assert r_precision(scored) == r_precision(out)
    assert card(training_lake, "v1")["trained_through"] == "2024-03-01"
    assert list(training_lake.glob("_finsig/partial/*.part")) == []

    before = files(training_lake)
    assert "up to date" in finsig("run")[1]
    out = finsig("promote", "highlighter", "v1", "--labels", regions)[1]
    assert "v1 is now the lake's highlighter" in out
    assert f"{card(training_lake, 'v1')['data']['labelled_pairs']} pairs are left out" in out
    for shard, count in [("1/2", 2), ("2/2", 1)]:
        finsig("step", "highlight", "--shard", shard)
        assert len(rows(training_lake, "signals", "DISTINCT model")) == count
    assert rows(training_lake, "signals", "DISTINCT model") == [(card(training_lake, "v1")["name"],)]
    assert rewritten(training_lake, before) == {"highlights/2024", "signals/2024"}
    assert re.search(r"v1 +current", finsig("models")[1])


def test_a_scheduled_promotion_leaves_history_alone_and_scores_later_filings(finsig, training_lake, regions, tmp_path):
    finsig("train", "highlighter", *NO_WARM_UP, "--labels", regions, "--name", "v1")
    assert "after 2024-03-01" in finsig("promote", "highlighter", "v1", "--labels", regions, "--scheduled")[1]
    assert "up to date" in finsig("run")[1]
    finsig("run", "--filings", save(tmp_path / "more", *(yearly(year, cik=5).sraf() for year in (2022, 2023, 2024))))
    models = rows(training_lake, "signals", "filing_year, model LIKE 'v1@%'", "cik = 5")
    assert models == [(2024, False), (2025, True)]
    assert "does not clearly beat" in finsig("promote", "highlighter", "builtin", "--labels", regions, "--scheduled")[1]


def test_a_scheduled_promotion_leaves_a_model_that_the_lake_was_given(finsig, training_lake, regions):
    finsig("train", "highlighter", *NO_WARM_UP, "--labels", regions, "--name", "v1")
    finsig("run", "--model", "builtin")
    assert "was given its highlighter" in finsig("promote", "highlighter", "v1", "--labels", regions, "--scheduled")[1]
    assert "up to date" in finsig("run")[1]


def test_a_model_that_does_not_win_is_promoted_only_by_force(finsig, training_lake, causes, regions):
    finsig("train", "highlighter", *NO_WARM_UP, "--labels", regions, "--name", "v1")
    assert "does not beat" in finsig("promote", "highlighter", "v1", "--labels", causes)[1]
    assert finsig("promote", "highlighter", "v1", status=3)[0] == 3
    assert re.search(r"builtin +current", finsig("models")[1])
    finsig("promote", "highlighter", "v1", "--force")
    assert finsig("highlight", causes)[1] == finsig("highlight", causes, "--model", "v1")[1]
    finsig("promote", "highlighter", "builtin", "--force")
    assert finsig("highlight", causes)[1] != finsig("highlight", causes, "--model", "v1")[1]


def test_a_copy_works_without_the_lake_and_the_same_run_is_not_trained_twice(finsig, training_lake, causes, tmp_path):
    finsig("train", "highlighter", *NO_WARM_UP)
    before = files(training_lake)
    assert finsig("train", "highlighter", *NO_WARM_UP, "--out", tmp_path / "copy")[0] == 0
    assert files(training_lake) == before
    out = finsig("highlight", causes, "--model", tmp_path / "copy", "--lake", tmp_path / "none")[1]
    scores = json.loads(out.splitlines()[0])["scores"]
    assert [score > 0.5 for score in scores] == [index == 8 for index in range(len(scores))]
    (tmp_path / "copy/model.safetensors").unlink()
    assert "is incomplete" in finsig("highlight", causes, "--model", tmp_path / "copy", status=1)[2]


def test_esnli_is_downloaded_once(finsig, quick, training_lake):
    csv = b"gold_label,Sentence1,Sentence2_marked_1\ncontradiction,A man rows.,A *girl* rows.\n"
    quick.files |= {"/esnli_train_1.csv": csv, "/esnli_train_2.csv": csv}
    for seed in (1, 2):
        assert finsig("train", "highlighter", "--warm-up-steps", 1, "--seed", seed, "--name", seed)[0] == 0
    assert (len(quick.asked()), card(training_lake, 2)["data"]["esnli_pairs"]) == (2, 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--years", "2001"], "0 suitable pairs"),
        (["--labels", "broken.jsonl"], "line 1: wordsA must be"),
        (["--labels", "few.jsonl"], "training needs 20"),
        (["--encoder", "no such/model name"], "is no folder, and the model hub"),
        (["--encoder", "."], "not a text encoder"),
        (["--recipe", "best"], "recipe cannot be"),
        (["--recipe", "paper"], "soft labels come from the warm-up"),
        (["--warm-up-steps", 1], "give a copy with --esnli"),
        (["--name", "../up"], "cannot be named"),
        (["--out", "."], "already exists"),
        (["--folds", 5], "--folds needs --labels"),
    ],
)
def test_bad_input_gets_one_line_before_training_starts(finsig, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.setattr("finsig.filings.highlight.training.phases.train", lambda *_: pytest.fail("training started"))
    monkeypatch.chdir(tmp_path)
    write_lines(tmp_path / "broken.jsonl", [{"id": 1}])
    write_lines(tmp_path / "few.jsonl", labelled_lines(count=5))
    (tmp_path / "model.safetensors").touch()
    code, _, err = finsig("train", "highlighter", *NO_WARM_UP, *arguments, status=1)
    assert (code, len(err.splitlines()), cause in err) == (1, 1, True), err


def test_thresholds_are_calibrated_to_the_medians(finsig, training_lake, tmp_path, monkeypatch):
    monkeypatch.delenv("FINSIG_COSINE_THRESHOLD")  # It would override the file.
    (tmp_path / "finsig.toml").write_text(finsig("calibrate")[1])
    calibrated = load(tmp_path / "finsig.toml").filings
    ((median,),) = rows(training_lake, "pairs", "median(rouge2)")
    assert calibrated.rouge_threshold == pytest.approx(median, abs=1e-4)
    texts = {key[:2]: key[2] for key in rows(training_lake, "segments", "accession, segment_id, text")}
    keys = rows(training_lake, "pairs", "accession, segment_id, prior_accession, prior_segment_id")
    fresh = cosines(calibrated.encoder, [(texts[key[:2]], texts[key[2:]]) for key in keys])
    assert calibrated.cosine_threshold == pytest.approx(statistics.median(fresh), abs=1e-3)
