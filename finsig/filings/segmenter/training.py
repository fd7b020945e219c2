"""Train the cross-segment BERT on the filings' own paragraph breaks, and measure it against two baselines."""

import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date

import numpy as np
from sklearn.metrics import precision_recall_curve, precision_recall_fscore_support

from finsig.config.places import Place
from finsig.config.training import SegmenterSettings
from finsig.errors import FinsigError
from finsig.filings.compare.encoder import cosines
from finsig.filings.highlight.highlighter import WordPair
from finsig.filings.highlight.training.recipes import RECIPES
from finsig.filings.resources import FilingResources
from finsig.filings.samples import draw
from finsig.filings.segmenter import merging
from finsig.lake.destination import Destination
from finsig.lake.lake import Lake
from finsig.neural import hub
from finsig.neural.judging import is_held_out
from finsig.progress import Progress
from finsig.text.hashing import fingerprint

_STEPS, _GAPS, _BATCH = 300, 7200, 24
_TUNING, _TESTING = 0.1, 0.25
"""How many gaps are used to choose the thresholds and to test, as shares of the number of training gaps."""
_SECTIONS = 400
_FEWEST_GAPS = 50
_SAMPLE = """
SELECT cik, public_by,
       list({'start': g.start, 'end': g."end", 'text': g.text} ORDER BY segment_id) AS sentences
FROM (
    SELECT * FROM eligible WHERE status = 'found'
    ORDER BY md5(concat_ws('/', $seed, cik, accession, item)) LIMIT $count
) s JOIN segments g USING (cik, accession, item)
GROUP BY cik, accession, item, public_by ORDER BY cik, accession, item
"""


@dataclass(frozen=True)
class _Gap:
    words: WordPair
    sentences: tuple[str, str]
    ends_paragraph: bool
    held_out: bool
    public_by: date | None


def train_segmenter(
    destination: Destination,
    settings: SegmenterSettings,
    resources: FilingResources,
    seed: int,
    years: range | None,
    progress: Progress,
) -> Place:
    """Train a segmenter and return its folder. The model's card holds its scores and the scores of the baselines."""
    if resources.segmenter:
        raise FinsigError("a segmenter learns from sentences: unset `segmenter`, and do `finsig run --reset segmenter`")
    lake = destination.lake
    encoder = settings.base_model or RECIPES[settings.recipe].encoder
    hub.download(encoder)
    training, tuning, test = _split(_gaps(lake, seed, years), settings.train_pairs or _GAPS, seed)

    from finsig.neural.loop import Schedule
    from finsig.neural.scorer import TokenScorer
    from finsig.neural.scorer_training import TokenExample, train

    rate = settings.learning_rate or RECIPES[settings.recipe].learning_rate
    schedule = Schedule(settings.train_steps or _STEPS, _BATCH, rate, ramp=0.1, seed=seed)
    version = f"segmenter-{fingerprint(encoder, asdict(schedule), [gap.words for gap in training])[:8]}"
    if version in destination.registry.versions():
        return destination.deliver(version)

    scorer = TokenScorer.pretrained(encoder, seed)
    examples = []
    for gap in training:
        encoded = merging.to_input(scorer, gap.words)
        labels = np.full(len(encoded.tokens), np.nan, dtype=np.float32)
        labels[0] = gap.ends_paragraph
        examples.append(TokenExample(encoded, labels))
    with lake.store.partial(version) as checkpoint:
        with progress("segmenter", schedule.steps) as advance:
            train(scorer, examples, schedule, checkpoint, advance)
        judged = [*tuning, *test]
        threshold, model = _measure(merging.boundary_logits(scorer, [gap.words for gap in judged]), tuning, test)
        alike = cosines(resources.alignment.encoder, [gap.sentences for gap in judged])
        _, similarity = _measure(-np.array(alike), tuning, test)
        card = {
            "trained_through": max((gap.public_by for gap in training + tuning if gap.public_by), default=None),
            "recipe": {"encoder": encoder, **asdict(schedule)},
            "data": {"training_gaps": len(training), "tuning_gaps": len(tuning), "test_gaps": len(test)},
            "threshold": threshold,
            "held_out_scores": {
                "never merging": _scores(np.ones(len(test), dtype=bool), test),
                "similarity": similarity,
                "cross-segment": model,
            },
        }
        destination.save(version, scorer.save, card)
        checkpoint.unlink()
    return destination.deliver(version)


def _gaps(lake: Lake, seed: int, years: range | None) -> list[_Gap]:
    sections = draw(lake, _SAMPLE, _SECTIONS, seed, years).to_pylist()
    gaps = []
    for section in sections:
        sentences = section["sentences"]
        texts = [sentence["text"] for sentence in sentences]
        for index in range(len(sentences) - 1):
            ends = not merging.share_paragraph(sentences[index]["end"], sentences[index + 1]["start"])
            words, sides = merging.around_gap(texts, index), (texts[index], texts[index + 1])
            gaps.append(_Gap(words, sides, ends, is_held_out(section["cik"]), section["public_by"]))
    return gaps


def _split(gaps: Sequence[_Gap], count: int, seed: int) -> tuple[list[_Gap], list[_Gap], list[_Gap]]:
    """Split the gaps into training, tuning and test sets.

    The test set comes from the held-out companies. A gap whose two sentences occur more than once is used only once.
    """
    distinct = list({gap.sentences: gap for gap in gaps}.values())
    random.Random(seed).shuffle(distinct)
    trainable, test = [gap for gap in distinct if not gap.held_out], [gap for gap in distinct if gap.held_out]
    if min(len(trainable), len(test)) < _FEWEST_GAPS:
        raise FinsigError(
            f"the lake has {len(trainable)} gaps between sentences to learn from and {len(test)} of held-out "
            f"companies, and {_FEWEST_GAPS} of each are needed: `finsig run` on more companies makes more"
        )
    tuning = max(10, int(_TUNING * min(count, len(trainable))))
    return trainable[tuning : tuning + count], trainable[:tuning], test[: max(_FEWEST_GAPS, int(_TESTING * count))]


def _measure(values: np.ndarray, tuning: Sequence[_Gap], test: Sequence[_Gap]) -> tuple[float, dict[str, float]]:
    """Return the threshold with the best F1 on the tuning gaps, and the scores of that threshold on the test gaps.

    `values` has a value for each tuning gap, followed by a value for each test gap.
    """
    precision, recall, thresholds = precision_recall_curve(
        [gap.ends_paragraph for gap in tuning], values[: len(tuning)]
    )
    threshold = float(thresholds[np.argmax((precision * recall / np.maximum(precision + recall, 1e-9))[:-1])])
    return threshold, _scores(values[len(tuning) :] >= threshold, test)


def _scores(predicted: np.ndarray, test: Sequence[_Gap]) -> dict[str, float]:
    truth = np.array([gap.ends_paragraph for gap in test])
    precision, recall, f1, _ = precision_recall_fscore_support(truth, predicted, average="binary", zero_division=0)
    scores = {"precision": precision, "recall": recall, "f1": f1, "accuracy": np.mean(truth == predicted)}
    return {name: round(float(value), 4) for name, value in scores.items()}
