"""Score rankings against labels. A signal earns something only if it is the first to tell a labelled story."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from finsig.filings.rank.context import GRAVE
from finsig.filings.rank.ranker import Rank
from finsig.filings.rank.training.examples import NO_STORY, Example
from finsig.filings.vocabulary import EVENTS

_MUST = 3
_SHARES = {
    "useful@10": ("useful", "possible"),
    "must@10": ("must in 10", "must"),
    "must@20": ("must in 20", "must"),
    "event precision": ("right", "flagged"),
    "event recall": ("found", "labelled"),
    "grave precision": ("grave right", "grave flagged"),
    "grave recall": ("grave found", "grave labelled"),
}
Counts = Counter[str]


def count(example: Example, ranks: Sequence[Rank]) -> Counts:
    order = np.argsort([-rank.importance for rank in ranks], kind="stable")
    counts = count_stories(example, order)
    flagged = np.array([[event in rank.events for event in EVENTS] for rank in ranks])
    right, labelled = flagged & example.events, np.isin(EVENTS, list(example.label.events))
    for prefix, among in (("", slice(None)), ("grave ", GRAVE)):
        totals = {
            "flagged": flagged.sum(axis=0),
            "right": right.sum(axis=0),
            "labelled": labelled,
            "found": right.any(axis=0),
        }
        counts.update({prefix + name: int(by_event[among].sum()) for name, by_event in totals.items()})
    return counts


def count_stories(example: Example, order: np.ndarray) -> Counts:
    stories, told = example.label.stories, example.tells[order]
    must = {number for number, story in enumerate(stories) if story.grade == _MUST}
    return Counter(
        {
            "useful": len(set(told[:10]) - {NO_STORY}),
            "possible": min(10, len(stories)),
            "must": len(must),
            "must in 10": len(must & set(told[:10])),
            "must in 20": len(must & set(told[:20])),
        }
    )


def count_baseline(example: Example) -> Counts:
    """The simplest ranking: this year's changed sentences that have a `$` or a `%`, in page order."""
    sheet = example.sheet
    has_sign = np.array(["$" in text or "%" in text for text in sheet.texts]) & ~sheet.is_removed
    return count_stories(example, np.argsort(~has_sign, kind="stable"))


def figures(counts: Sequence[Counts]) -> dict[str, float | None]:
    """A figure is None if nothing counts towards it."""
    total = sum(counts, Counts())
    return {name: total[part] / total[whole] if total[whole] else None for name, (part, whole) in _SHARES.items()}
