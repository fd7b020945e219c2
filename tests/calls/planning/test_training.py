import json
import re
import shutil

import pytest
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from finsig import pipeline
from finsig.calls.planning.training import examples as claim_examples
from finsig.config.settings import load
from finsig.lake.lake import Lake
from finsig.neural.hub import download
from finsig.neural.judging import is_held_out
from tests.factory import save
from tests.lakes import files, rewritten, rows
from tests.transcripts import Call, as_parquet, scripted_calls


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("claims")
    pipeline.run(
        load(lake=folder / "lake", calls=[save(folder / "in", as_parquet([call.row() for call in scripted_calls()]))])
    )
    return folder / "lake"


@pytest.fixture
def lake(built, tmp_path, monkeypatch):
    monkeypatch.setenv("FINSIG_LAKE", str(tmp_path / "lake"))
    return shutil.copytree(built, tmp_path / "lake")


def scores(out, setting="whole premise"):
    """Return each method's measures on all held-out claims, as the command printed them."""
    rows_printed = re.findall(rf"^{setting} +([\w-]+)\S* +all +\d+ +(.*)", out, re.M)
    return {method: list(map(float, numbers.split())) for method, numbers in rows_printed}


def card(lake, kind, version):
    return json.loads((lake / f"_models/{kind}/{version}/model.json").read_text())


def test_no_company_is_on_both_sides_unless_the_split_is_random(built):
    def companies(split):
        examples = claim_examples.load(Lake.open(built), "paper", [split], None)
        parts = examples.train, examples.validation, examples.test
        assert sum(map(len, parts)) == len(rows(built, "claims"))
        return [{example.claim["ticker"] for example in part} for part in parts]

    train, validation, test = companies("company")
    assert all(map(is_held_out, test)) and not (train & validation or (train | validation) & test)
    assert set.intersection(*companies("random"))


def test_a_trained_planner_wins_is_promoted_and_redoes_only_the_plans(finsig, lake):
    code, out, _ = finsig("train", "planner", "--name", "v1", "--label-set", "6")
    by_method = scores(out)
    assert (code, by_method["copy"][0], by_method["v1"][0] > 0.95, "TF-IDF" in by_method) == (0, 0, True, True)
    assert set(card(lake, "planner", "v1")["labels"]) == {
        "revenue",
        "debt",
        "inventory",
        "marketing",
        "demand",
        "gross margin",
    }
    assert finsig("plan", "--planner", "v1", "Our forges did well.")[1].splitlines()[2].split()[0] == "inventory"

    assert "v1 is now the lake's planner" in finsig("promote", "planner", "v1")[1]
    assert "does not beat" in finsig("promote", "planner", "builtin")[1]
    before = files(lake)
    finsig("run")
    assert rewritten(lake, before) == {"term_plans/2023"}
    assert rows(lake, "term_plans", "DISTINCT model") == [(card(lake, "planner", "v1")["name"],)]
    assert "has seen that test set" in finsig("evaluate", "planner", "--split", "random", status=1)[2]


def test_a_scheduled_promotion_leaves_the_plans_of_earlier_calls(finsig, lake):
    finsig("train", "planner", "--name", "v1", "--label-set", "6")
    assert "for what became public after" in finsig("promote", "planner", "v1", "--scheduled")[1]
    assert "up to date" in finsig("run")[1]


def test_nothing_of_the_test_set_reaches_the_weights_or_the_thresholds(finsig, lake, tmp_path):
    def digest_after_a_call_of(ticker, name):
        claims = len(rows(lake, "claims"))
        finsig("run", "--calls", save(tmp_path / name, Call(2024, 1, ticker).seeking_alpha()))
        assert len(rows(lake, "claims")) > claims
        finsig("train", "planner", "--name", name)
        return card(lake, "planner", name)["name"].partition("@")[2]

    finsig("train", "planner", "--name", "v1")
    first, tickers = card(lake, "planner", "v1")["name"].partition("@")[2], [call.ticker for call in scripted_calls()]
    assert digest_after_a_call_of(next(filter(is_held_out, tickers)), "v2") == first
    assert digest_after_a_call_of(next(ticker for ticker in tickers if not is_held_out(ticker)), "v3") != first


def test_the_settings_of_the_highlighters_training_change_neither_the_claims_nor_the_planner(finsig, lake, monkeypatch):
    for name, value in {"RECIPE": "paper", "BASE_MODEL": "none/such", "TRAIN_PAIRS": "1", "TRAIN_STEPS": "0"}.items():
        monkeypatch.setenv(f"FINSIG_{name}", value)
    monkeypatch.setenv("FINSIG_WRITER_PREPROCESSING", "attach")
    assert "up to date" in finsig("run")[1]
    finsig("train", "planner", "--name", "v1")
    recipe = card(lake, "planner", "v1")["recipe"]
    assert (recipe["encoder"], recipe["claims"], recipe["whole_premise"]) == (None, None, False)
    monkeypatch.setenv("FINSIG_PLANNER_TRAIN_PAIRS", "20")
    finsig("train", "planner", "--name", "v2")
    assert card(lake, "planner", "v2")["data"]["training_claims"] == 20


def test_an_encoder_saved_as_finbert_is_learns_to_plan(finsig, lake, small_encoder, tmp_path):
    folder = shutil.copytree(small_encoder, tmp_path / "encoder", ignore=shutil.ignore_patterns("tokenizer*"))
    vocabulary = AutoTokenizer.from_pretrained(small_encoder).get_vocab()
    (folder / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)))
    config = json.loads((folder / "config.json").read_text()) | {"id2label": {"0": "a", "1": "b", "2": "c"}}
    (folder / "config.json").write_text(
        json.dumps({name: value for name, value in config.items() if name != "model_type"})
    )
    options = ["--preprocessing", "Sci-1 + Attach", "--steps", 40, "--learning-rate", 2e-3, "--out", tmp_path / "out"]
    code, out, _ = finsig("train", "planner", "--encoder", folder, "--name", "v1", *options)
    assert (code, scores(out)["v1"][0] > 0.9) == (0, True)
    finsig("run", "--planner", tmp_path / "out")
    assert {terms[0] for (terms,) in rows(lake, "term_plans", "predicted_terms", "paragraph_id = 8")} == {
        "gross margin"
    }


def test_a_writer_learns_to_draft_and_its_draft_is_marked(finsig, lake, tmp_path):
    source, folder = download("google-t5/t5-small"), tmp_path / "t5"
    AutoModelForSeq2SeqLM.from_pretrained(source, num_layers=1, num_decoder_layers=1).save_pretrained(folder)
    AutoTokenizer.from_pretrained(source).save_pretrained(folder)
    code, out, _ = finsig(
        "train", "writer", "--encoder", folder, "--name", "v1", "--steps", 50, "--learning-rate", 3e-3
    )
    by_method = scores(out, "before the claim")
    assert (code, by_method["copy"][:2], by_method["v1"][2] > 0.6) == (0, [0, 0], True)
    assert "draft" not in finsig("plan", "Our wells did well.")[1]
    finsig("promote", "writer", "v1")
    assert re.search(
        r"Generated draft, by v1@.*\nWe expect .* \[generated: 5%\]", finsig("plan", "Our wells did well.")[1]
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "planner", "--years", "1999"], "has 0 claims"),
        (["train", "planner", "--preprocessing", "none"], "no preprocessing named"),
        (["train", "planner", "--label-set", "many"], "label_set cannot be"),
        (["train", "writer", "--encoder", "sentence-transformers/all-MiniLM-L6-v2"], "not an encoder-decoder"),
        (["evaluate", "writer"], "no writer is promoted"),
        (["promote", "planner", "v9"], "no planner of that name"),
        (["plan", " "], "give a premise"),
    ],
)
def test_a_wrong_request_gets_one_line(finsig, lake, arguments, cause):
    code, _, err = finsig(*arguments, status=1)
    assert (code, len(err.splitlines()), cause in err) == (1, 1, True)


def test_the_built_in_planner_needs_no_lake(finsig, tmp_path):
    out = finsig("plan", "--lake", tmp_path / "none", "Our inventories rose.", "--top", 50)[1]
    assert ["inventory", "yes", "yes"] in [line.split()[:1] + line.split()[2:] for line in out.splitlines()]


def test_the_built_in_planner_reads_the_premise_and_says_when_it_tells_nothing(finsig, tmp_path):
    lake = ("--lake", tmp_path / "none")
    assert "point at: debt, liquidity" in finsig("plan", *lake, "We have amended our covenants.")[1]
    assert "tells the planner nothing" in finsig("plan", *lake, "I had a sandwich.")[1]
