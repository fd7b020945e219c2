import json

from tests.lakes import rows


def test_the_segmenter_learns_the_paragraphs_and_merges_only_when_chosen(
    finsig, training_lake, small_encoder, monkeypatch
):
    sentences = len(rows(training_lake, "segments"))
    code, out, _ = finsig("train", "segmenter", "--encoder", small_encoder, "--steps", 40, "--learning-rate", 1e-3)
    (card,) = training_lake.glob("_models/segmenter/*/model.json")
    scores = json.loads(card.read_text())["held_out_scores"]
    assert (code, "similarity" in out) == (0, True)
    assert scores["cross-segment"]["f1"] > 0.9 > scores["never merging"]["f1"]
    assert "up to date" in finsig("run")[1]

    monkeypatch.setenv("FINSIG_SEGMENTER", card.parent.name)
    assert finsig("run", "--until", "segments")[0] == 0
    merged = rows(training_lake, "segments", "text")
    assert len(merged) < 0.6 * sentences
    assert not any("\n" in text for (text,) in merged)


def test_too_small_a_lake_is_refused(finsig, training_lake, small_encoder):
    code, _, err = finsig("train", "segmenter", "--encoder", small_encoder, "--years", "2001", status=1)
    assert (code, "50 of each are needed" in err) == (1, True)


def test_no_steps_is_refused_and_does_not_mean_the_default(finsig):
    code, _, err = finsig("train", "segmenter", "--steps", 0, status=1)
    assert (code, "--steps must be at least 1" in err) == (1, True)
