import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer, DistilBertConfig, RobertaConfig

from finsig.filings.highlight.highlighter import WordPair, logistic
from finsig.filings.highlight.word_tokens import to_input, word_logits
from finsig.neural.device import half_precision
from finsig.neural.scorer import TokenScorer

PAIR = WordPair(["Sales", "rose."], ["Sales", "fell", "5%,", "unexpectedly."])


@pytest.fixture(scope="module")
def scorer(small_encoder):
    scorer = TokenScorer.pretrained(str(small_encoder), seed=0)
    torch.nn.init.normal_(scorer.marks.weight, std=0.05)
    return scorer


def test_a_pair_is_encoded_as_the_tokenizer_itself_does(scorer):
    expected = scorer.tokenizer(*map(" ".join, PAIR), return_token_type_ids=True)
    tokens = scorer.tokenize(*PAIR)
    assert (tokens.ids.tolist(), tokens.types.tolist()) == (expected["input_ids"], expected["token_type_ids"])


def test_every_word_is_scored_however_many_tokens_it_has(scorer):
    odd = ["", "\u200b", *["1,2.3-4/5" * 30] * 120]
    (logits,) = word_logits(scorer, [WordPair(odd, odd)], with_diff=True)
    assert np.isfinite(logits).sum() == len(odd)


@pytest.fixture(scope="module")
def stored(scorer, tmp_path_factory):
    scorer.save(folder := tmp_path_factory.mktemp("scorer"))
    return folder


def test_a_score_does_not_depend_on_its_batch(scorer, stored, monkeypatch):
    monkeypatch.setattr("finsig.neural.device._CHUNK_SIZE", 3)
    others = [WordPair(["long"] * 60, ["pair"]), WordPair(PAIR.target, PAIR.reference)]
    rounding = 0.01 if half_precision() else 1e-4
    for model in (scorer, TokenScorer.load(stored)):
        (alone,) = word_logits(model, [PAIR], with_diff=True)
        *_, among, last = word_logits(model, [*others, PAIR, PAIR], with_diff=True)
        assert [*among, *last] == pytest.approx([*alone, *alone], abs=rounding)


def test_a_stored_model_scores_alike_in_int8_and_as_a_gpu_runs_it(stored):
    loaded = TokenScorer.load(stored).eval()
    encoded = to_input(loaded, PAIR, with_diff=True)
    with torch.inference_mode():
        in_torch = loaded([encoded])[0].sigmoid().cpu().numpy()
    assert np.ptp(in_torch) > 0.05
    assert logistic(loaded.predict([encoded])[0]) == pytest.approx(in_torch, abs=0.01)


def test_a_model_that_is_not_compiled_survives_saving_exactly(scorer, stored, monkeypatch):
    monkeypatch.setattr("finsig.neural.scorer.can_compile", lambda _: False)
    before, after = (word_logits(model, [PAIR], with_diff=True)[0] for model in (scorer, TokenScorer.load(stored)))
    assert after == pytest.approx(before, abs=1e-4)


def test_an_encoder_can_be_cut_to_its_first_layers():
    name = "sentence-transformers/all-MiniLM-L6-v2"
    whole, cut = (TokenScorer.pretrained(name, seed=0, layers=layers).encoder.encoder.layer for layers in (None, 2))
    assert (len(whole), len(cut)) == (6, 2)
    torch.testing.assert_close(cut.state_dict(), whole[:2].state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize(
    "config",
    [
        DistilBertConfig(dim=16, hidden_dim=16, n_layers=1, n_heads=2),
        RobertaConfig(vocab_size=30522, hidden_size=16, num_hidden_layers=1, num_attention_heads=2, type_vocab_size=1),
    ],
    ids=["distilbert", "roberta"],
)
def test_encoders_without_token_types_work_too(config, small_encoder, tmp_path):
    AutoModel.from_config(config).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(small_encoder).save_pretrained(tmp_path)
    (logits,) = word_logits(TokenScorer.pretrained(str(tmp_path), seed=0), [PAIR], with_diff=True)
    assert np.isfinite(logits).sum() == len(PAIR.target)
