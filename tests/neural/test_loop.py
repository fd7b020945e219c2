from dataclasses import replace

import numpy as np
import pytest
import torch

from finsig.filings.highlight.highlighter import WordPair
from finsig.filings.highlight.word_tokens import to_input, to_token_labels, word_logits
from finsig.neural import loop
from finsig.neural.loop import Schedule
from finsig.neural.scorer import TokenScorer
from finsig.neural.scorer_training import TokenExample, divergence, train
from tests.corpus import labelled_lines

SCHEDULE = Schedule(steps=6, batch_size=8, learning_rate=1e-3)
LINES = labelled_lines(count=40)
PAIRS = [WordPair(line["wordsA"], line["wordsB"]) for line in LINES]


def trained(encoder, checkpoint, schedule=SCHEDULE, advance=lambda _: None, prepare=lambda _: None):
    scorer = TokenScorer.pretrained(str(encoder), schedule.seed)
    prepare(scorer)
    examples = []
    for pair, line in zip(PAIRS, LINES, strict=True):
        encoded = to_input(scorer, pair, with_diff=True)
        examples.append(TokenExample(encoded, to_token_labels(encoded, pair, np.isin(pair.target, line["keywordsB"]))))
    train(scorer, examples, schedule, checkpoint, advance)
    return np.concatenate(word_logits(scorer, PAIRS, with_diff=True))


def test_a_run_that_is_killed_resumes_and_ends_as_one_that_was_not(small_encoder, tmp_path, monkeypatch):
    whole = trained(small_encoder, tmp_path / "whole")
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    steps = []

    def die_in_fourth_step(done):
        steps.append(done)
        if sum(steps) == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(small_encoder, tmp_path / "killed", advance=die_in_fourth_step)
    resumed = []
    assert np.array_equal(trained(small_encoder, tmp_path / "killed", advance=resumed.append), whole)
    assert resumed == [3, 1, 1, 1]
    assert not np.allclose(trained(small_encoder, tmp_path / "other", replace(SCHEDULE, seed=1)), whole, atol=0.01)


def test_out_of_memory_halves_the_batch_and_changes_no_result(small_encoder, tmp_path):
    sizes = []

    def without_dropout(scorer):
        scorer.eval().train = lambda *_: scorer

    def with_little_memory(scorer):
        def refuse_large(module, arguments):
            sizes.append(len(arguments[0]))
            if sizes[-1] > 2:
                raise torch.OutOfMemoryError

        without_dropout(scorer)
        scorer.register_forward_pre_hook(refuse_large)

    expected = trained(small_encoder, tmp_path / "a", prepare=without_dropout)
    assert trained(small_encoder, tmp_path / "b", prepare=with_little_memory) == pytest.approx(expected, abs=0.01)
    assert sizes[:4] == [8, 4, 2, 2]


def test_the_soft_loss_is_the_divergence_from_the_teacher_to_the_tempered_student():
    logits, teacher = torch.tensor([[1.0, -2.0, 9.0]]), torch.tensor([[0.9, 0.3, torch.nan]])
    student = torch.distributions.Bernoulli(logits=logits[0, :2] / 2)
    expected = torch.distributions.kl_divergence(torch.distributions.Bernoulli(teacher[0, :2]), student).sum()
    assert divergence(logits, teacher, tau=2).item() == pytest.approx(expected.item(), abs=1e-6)
