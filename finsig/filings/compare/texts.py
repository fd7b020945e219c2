"""Compare two texts in this process: the pipeline's steps, without Spark or a lake."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from finsig.filings.compare.align import references
from finsig.filings.compare.change import Change, classify
from finsig.filings.compare.dates import Periods
from finsig.filings.compare.signals import Signal, Story, passage, stories
from finsig.filings.compare.wording import Segments
from finsig.filings.highlight.loading import load_highlighter
from finsig.filings.highlight.spans import highlight_both_years
from finsig.filings.rank.loading import load_ranker
from finsig.filings.reading.reflow import reflow
from finsig.filings.vocabulary import SIGNAL_KINDS
from finsig.text.markup import to_lines
from finsig.text.sentences import segment


@dataclass(frozen=True)
class Comparison:
    segments: list[str]
    """The sentences of this year's text."""
    signals: list[Signal]
    """The signals, with the most important first."""
    stories: list[Story]
    """The stories that the signals make up, with the most important first."""


def compare_texts(
    prior_text: str,
    text: str,
    *,
    prior_period_end: date | None = None,
    period_end: date | None = None,
    model: str | Path | None = None,
    ranker: str | Path | None = None,
) -> Comparison:
    """What changed from last year's text to this year's. Both may be wrapped, paginated or HTML.

    The period ends help to tell a rolled date from a slipped one. The paper's relation is not
    computed, so no encoder is loaded. `model` and `ranker` are the folders of a trained highlighter and ranker.
    """
    now, before = (split(reflow(to_lines("\n".join(document.splitlines())))) for document in (text, prior_text))
    periods = Periods(period_end, prior_period_end)
    changes = signal_changes(now, before, periods)
    ranks = load_ranker(Path(ranker) if ranker else None).rank(changes, now, before, periods)
    passages = [passage(change, now, before) for change in changes]
    highlighter = load_highlighter(Path(model) if model else None)
    scored = highlight_both_years(
        [one["text"] for one in passages], [one["prior_text"] for one in passages], highlighter
    )
    signals = [
        Signal(**vars(rank), **texts, words=words, prior_words=prior_words)
        for rank, texts, (words, prior_words) in zip(ranks, passages, scored, strict=True)
    ]
    signals.sort(key=lambda signal: -signal.importance)
    return Comparison([row["text"] for row in now], signals, stories(changes, ranks, now, before))


def signal_changes(now: Segments, before: Segments, periods: Periods) -> list[Change]:
    texts, prior_texts = [row["text"] for row in now], [row["text"] for row in before]
    best = {target: ranked[0][0] for target, ranked in enumerate(references(texts, prior_texts, 1)) if ranked}
    return [change for change in classify(now, before, best, periods) if change.change in SIGNAL_KINDS]


def split(prose: str) -> list[dict[str, Any]]:
    return [{"heading": sentence.heading, "text": prose[sentence.start : sentence.end]} for sentence in segment(prose)]
