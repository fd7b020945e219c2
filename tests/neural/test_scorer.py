import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer, DistilBertConfig, RobertaConfig

from finsig.highlight.highlighter import WordPair
from finsig.highlight.piecewise import word_logits
from finsig.neural.scorer import PieceScorer

PAIR = WordPair(["Sales", "rose."], ["Sales", "fell", "5%,", "unexpectedly."])


@pytest.fixture(scope="module")
def scorer(small_encoder):
    scorer = PieceScorer.pretrained(str(small_encoder), seed=0)
    torch.nn.init.normal_(scorer.marks.weight, std=0.05)
    return scorer


def test_a_pair_is_encoded_as_the_tokenizer_itself_does(scorer):
    expected = scorer.tokenizer(*map(" ".join, PAIR), return_token_type_ids=True)
    pieces = scorer.tokenize(*PAIR)
    assert (pieces.ids.tolist(), pieces.types.tolist()) == (expected["input_ids"], expected["token_type_ids"])


def test_every_word_is_scored_however_many_pieces_it_has(scorer):
    odd = ["", "\u200b", *["1,2.3-4/5" * 30] * 120]
    (logits,) = word_logits(scorer, [WordPair(odd, odd)], with_diff=True)
    assert np.isfinite(logits).sum() == len(odd)


def test_a_score_does_not_depend_on_its_batch_and_survives_saving_and_compiling(scorer, tmp_path, monkeypatch):
    monkeypatch.setattr("finsig.neural.device._AHEAD", 2)
    (alone,) = word_logits(scorer, [PAIR], with_diff=True)
    scorer.save(tmp_path)
    for model in (scorer, PieceScorer.load(tmp_path)):
        _, among, last = word_logits(model, [WordPair(["long"] * 60, ["pair"]), PAIR, PAIR], with_diff=True)
        assert [*among, *last] == pytest.approx([*alone, *alone], abs=1e-4)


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
    (logits,) = word_logits(PieceScorer.pretrained(str(tmp_path), seed=0), [PAIR], with_diff=True)
    assert np.isfinite(logits).sum() == len(PAIR.target)
