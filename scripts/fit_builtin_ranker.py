"""Fit the built-in ranker, and optionally cross-validate it by company.

    python scripts/fit_builtin_ranker.py DATA [--cross-validate]

DATA holds the real data's folders `ranking/`, `corpus/` and `filings/`. The labels are those in `ranking/` and those in
`scripts/labels/`. The built-in ranker is the model of the first fold, which leaves out the held-out companies.
"""

import argparse
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from finsig import read_filing
from finsig.filings.compare.dates import Periods
from finsig.filings.compare.texts import signal_changes, split
from finsig.filings.rank.loading import BUILT_IN_WEIGHTS
from finsig.filings.rank.model import Model
from finsig.filings.rank.ranker import Rank, Ranker, weight_of_year
from finsig.filings.rank.sheet import Sheet
from finsig.filings.rank.training import judging
from finsig.filings.rank.training.examples import Example
from finsig.filings.rank.training.fitting import EventExamples, fit_model
from finsig.filings.rank.training.labels import LabelledFiling, hashed
from finsig.filings.vocabulary import EVENTS, Event

LABELS = Path(__file__).with_name("labels")
FOLDS = 5
Sentence = tuple[int, str, Sequence[Event]]
Ranked = tuple[Example, list[Rank]]


def fold_of(cik: int) -> int:
    """Fold 0 is the fifth that `is_held_out` names."""
    return zlib.crc32(str(cik).encode()) % FOLDS


def lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def published_labels(data: Path) -> Iterator[tuple[LabelledFiling, list[Path]]]:
    """The labels that come with the real data, with the kinds and ratings that were added to them."""
    ratings = {line["key"]: line for line in lines(LABELS / "ratings.jsonl")}
    for item in ("7", "1A"):
        for line in lines(data / f"ranking/item-{item}.jsonl"):
            label = LabelledFiling(**line)
            if rating := ratings.get(label.key):
                label.gravity = rating["gravity"]
                for story, kind in zip(label.stories, rating["kinds"], strict=True):
                    story.kind = kind
            history = sorted(data.glob(f"ranking/item-{item}/{label.cik}_*.json"))
            yield label, [file for file in history if file.stem <= f"{label.cik}_{label.period_end}"][-2:]


def example_of(labelled: tuple[LabelledFiling, list[Path]]) -> Example:
    label, files = labelled
    reports = [read_filing(file, [label.item]) for file in files]
    before, now = (split(report.findings[label.item].text or "") for report in reports)
    periods = Periods(reports[1].identity.period_end, reports[0].identity.period_end)
    return Example.of(label, Sheet.of(signal_changes(now, before, periods), now, before, periods))


def sentences_of(labelled: tuple[Path, str, dict[str, list[Event]]]) -> list[Sentence]:
    file, item, events = labelled
    report = read_filing(file, [item])
    texts = {hashed(segment["text"]): segment["text"] for segment in split(report.findings[item].text or "")}
    return [(report.identity.cik or 0, texts[name], stated) for name, stated in events.items() if name in texts]


def load(data: Path) -> tuple[list[Example], set[str], list[Sentence]]:
    """The labelled filings, the keys of those whose labels are published, and the sentences labelled for events."""
    published = list(published_labels(data))
    own = [
        (LabelledFiling(**line), [data / file for file in line["files"]]) for line in lines(LABELS / "filings.jsonl")
    ]
    mined = [(data / line["file"], line["item"], line["events"]) for line in lines(LABELS / "sentences.jsonl")]
    with ProcessPoolExecutor() as pool:
        examples = list(pool.map(example_of, published + own, chunksize=10))
        sentences = [sentence for found in pool.map(sentences_of, mined, chunksize=20) for sentence in found]
    sentences += [(0, line["text"], line["events"]) for line in lines(LABELS / "invented.jsonl")]
    for example in examples:
        rows = zip(example.sheet.texts, example.events, example.sheet.is_removed, strict=True)
        sentences += [(example.label.cik, text, np.array(EVENTS)[row].tolist()) for text, row, gone in rows if not gone]
    return examples, {label.key for label, _ in published}, sentences


def fit(examples: Sequence[Example], events: EventExamples, fold: int) -> Model:
    left_out = {cik for cik in events.companies.tolist() if cik and fold_of(cik) == fold}
    model = fit_model([one for one in examples if fold_of(one.label.cik) != fold], events.without(left_out))
    return Model.from_parameters(model.parameters())


def show_scores(ranked: Sequence[Ranked], published: set[str]) -> None:
    sets = defaultdict(list)
    for example, ranks in ranked:
        label = example.label
        source = "published" if label.key in published else "added"
        for name in (
            f"{source}, item {label.item}",
            f"{source}, both items",
            *[f"held out, item {label.item}"] * (fold_of(label.cik) == 0),
        ):
            sets[name].append((judging.count(example, ranks), judging.count_baseline(example)))
    for name, counts in sorted(sets.items()):
        for method, side in zip(("ranker", "baseline"), zip(*counts, strict=True), strict=True):
            shown = ", ".join(f"{key} {value:.3f}" for key, value in judging.figures(side).items() if value is not None)
            print(f"{name}, {len(counts)} filings, {method}: {shown}")


def show_calibration(ranked: Sequence[Ranked]) -> None:
    """Set each story's importance beside what it turned out to be worth, and each year's beside its rating."""
    outcomes, years, kinds = [], defaultdict(list), []
    for example, ranks in (pair for pair in ranked if pair[0].label.gravity):
        top, told = np.argsort([-rank.importance for rank in ranks], kind="stable")[:20], set()
        for signal in top:
            story, gravity = example.tells[signal], example.label.gravity or 0
            outcomes.append(
                (ranks[signal].importance, example.worth[signal] * (story not in told) * weight_of_year(gravity))
            )
            kinds += [ranks[signal].kind == example.label.stories[story].kind] if story >= 0 else []
            told.add(story)
        if example.label.item == "7" and len(top) >= 10:
            years[example.label.gravity].append([ranks[top[0]].importance, ranks[top[9]].importance])
    table = np.array(outcomes)
    for tenth in np.unique(tenths := np.minimum(table[:, 0] * 10, 6).astype(int)):
        rows = table[tenths == tenth]
        print(f"from {tenth / 10}: {len(rows)} stories, mean importance and worth {rows.mean(axis=0).round(2)}")
    for rating, pairs in sorted(years.items()):
        print(f"gravity {rating}: {len(pairs)} MD&As, median best and tenth story {np.median(pairs, axis=0).round(2)}")
    below = np.less.outer(np.array(years[1])[:, 0], np.array(years[5])[:, 1]).mean()
    print(
        f"a dull year's best story is below a crisis's tenth in {below:.0%} of pairs; kind right: {np.mean(kinds):.0%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cross-validate", action="store_true")
    arguments = parser.parse_args()
    examples, published, sentences = load(arguments.data)
    events, ranked = EventExamples.of(sentences), []
    for fold in range(FOLDS if arguments.cross_validate else 1):
        ranker = Ranker(f"fold {fold}", fit(examples, events, fold))
        ranked += [(one, ranker.rank_sheet(one.sheet)) for one in examples if fold_of(one.label.cik) == fold]
        if fold == 0:
            save_file(ranker.model.parameters(), BUILT_IN_WEIGHTS)
    show_scores(ranked, published)
    if arguments.cross_validate:
        show_calibration(ranked)


if __name__ == "__main__":
    main()
