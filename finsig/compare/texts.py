"""Compare two texts in this process: the pipeline's steps, without Spark or a lake."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from finsig.compare.align import references
from finsig.compare.change import classify
from finsig.compare.dates import Periods
from finsig.compare.signals import Signal, highlight_and_rank
from finsig.filings.reflow import reflow
from finsig.highlight.models import load_highlighter
from finsig.text.markup import to_lines
from finsig.text.sentences import segment
from finsig.vocabulary import SIGNAL_KINDS


@dataclass(frozen=True)
class Comparison:
    segments: list[str]
    """This year's."""
    signals: list[Signal]
    """The most important first."""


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
    now, before = _segments(text), _segments(prior_text)
    texts, prior_texts = [one["text"] for one in now], [one["text"] for one in before]
    periods = Periods(period_end, prior_period_end)
    best = {target: ranked[0][0] for target, ranked in enumerate(references(texts, prior_texts, 1)) if ranked}
    changes = [one for one in classify(texts, prior_texts, best, periods) if one.change in SIGNAL_KINDS]
    signals = highlight_and_rank(changes, now, before, periods, load_highlighter(Path(model) if model else None))
    return Comparison(texts, sorted(signals, key=lambda signal: -signal.importance))


def _segments(text: str) -> list[dict[str, Any]]:
    prose = reflow(to_lines("\n".join(text.splitlines())))
    return [{"heading": one.heading, "text": prose[one.start : one.end]} for one in segment(prose)]
