"""Compare two texts in this process: the pipeline's steps, without Spark or a lake."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from finsig.filings.compare.align import references
from finsig.filings.compare.change import Change, classify
from finsig.filings.compare.dates import Periods
from finsig.filings.compare.importance import Segments
from finsig.filings.compare.signals import Signal, highlight_and_rank
from finsig.filings.highlight.loading import load_highlighter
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


def compare_texts(
    prior_text: str,
    text: str,
    *,
    prior_period_end: date | None = None,
    period_end: date | None = None,
    model: str | Path | None = None,
) -> Comparison:
    """What changed from last year's text to this year's. Both may be wrapped, paginated or HTML.

    The period ends help to tell a rolled date from a slipped one. The paper's relation is not
    computed, so no encoder is loaded.
    """
    now, before = (split(reflow(to_lines("\n".join(document.splitlines())))) for document in (text, prior_text))
    periods = Periods(period_end, prior_period_end)
    changes = signal_changes(now, before, periods)
    signals = highlight_and_rank(changes, now, before, periods, load_highlighter(Path(model) if model else None))
    return Comparison([row["text"] for row in now], sorted(signals, key=lambda signal: -signal.importance))


def signal_changes(now: Segments, before: Segments, periods: Periods) -> list[Change]:
    texts, prior_texts = [row["text"] for row in now], [row["text"] for row in before]
    best = {target: ranked[0][0] for target, ranked in enumerate(references(texts, prior_texts, 1)) if ranked}
    return [change for change in classify(texts, prior_texts, best, periods) if change.change in SIGNAL_KINDS]


def split(prose: str) -> list[dict[str, Any]]:
    return [{"heading": sentence.heading, "text": prose[sentence.start : sentence.end]} for sentence in segment(prose)]
