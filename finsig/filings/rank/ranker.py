"""Rank a filing's signals: their importance, reasons, events and stories."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from finsig.filings.compare.change import Change
from finsig.filings.compare.dates import Periods
from finsig.filings.compare.replacements import Replacement
from finsig.filings.compare.retelling import Retold
from finsig.filings.compare.wording import Segments
from finsig.filings.rank import context, stories
from finsig.filings.rank.context import Topics
from finsig.filings.rank.evidence import SHORT_TEXT, Evidence
from finsig.filings.rank.model import Model
from finsig.filings.rank.reasons import Finding, findings
from finsig.filings.rank.sheet import Sheet
from finsig.filings.vocabulary import STORY_KINDS, TOLD_BEFORE, TOLD_IN_OTHER_WORDS, Event, StoryKind

_NOTHING: Mapping[int, Retold] = MappingProxyType({})
_DECIMALS = 6
_LEAST = 0.001
"""No story is worth less than this, so that its other signals can stand below it after rounding."""
_HEARD, _URGENT = 0.5, 0.75
"""An alarm counts above the first strength. Above the second, a silent edit is a story of its own."""
# The least worth of what labels hold too seldom for the model to learn, as a share of the signal's alarm.
_SILENT_WORTH, _ASSURANCE_WORTH, _GRAVE_WORTH = 0.55, 0.45, 0.75
_WORTH_IN_SEATING = 0.4
"""Among signals that raise an alarm, those that the model thinks well of are lifted first."""
_IN_A_SHORT_TEXT = 0.4
_YEAR_OF_DOUBT, _YEAR_OF_A_RED_FLAG = 4.5, 2.8
"""The least gravity of a year with a going-concern doubt, and of a year with any new grave event."""
_NOTHING_TO_REPORT = 3
"""A lawsuit is as grave as a red flag in an item that had at most so many sentences."""
_RETOLD = 0.4
"""A sentence that was told before keeps this share of its worth, so that a story is led by what is new in it."""
_SAID_TWICE = 0.8
"""The cosine of two subjects above which a sentence only repeats its story's lead."""


@dataclass(frozen=True)
class Rank:
    """Each field means the same as the column of that name in the `rankings` table."""

    importance: float
    reasons: list[str]
    events: list[Event]
    story_rank: int
    kind: StoryKind
    old_value: float | None
    new_value: float | None
    value_ratio: float | None
    unit: str | None
    first_told: str | None


@dataclass(frozen=True)
class Ranker:
    name: str
    model: Model

    def rank(
        self,
        changes: Sequence[Change],
        segments: Segments,
        prior_segments: Segments,
        periods: Periods,
        retold: Mapping[int, Retold] = _NOTHING,
    ) -> list[Rank]:
        """Rank each change, keeping their order. `changes` must be all the signals of one filing's item.

        `retold` has the segments that a report since the prior has already told.
        """
        return self.rank_sheet(Sheet.of(changes, segments, prior_segments, periods), retold) if changes else []

    def rank_sheet(self, sheet: Sheet, retold: Mapping[int, Retold] = _NOTHING) -> list[Rank]:
        told = [None if change.segment_id is None else retold.get(change.segment_id) for change in sheet.changes]
        is_retold = np.array([one is not None for one in told])
        topics = self.model.linear.topics(sheet)
        learnt = self.model.worth_of(topics)
        found = findings(topics, learnt)
        worth = _with_alarms(learnt, found, sheet) * np.where(is_retold, _RETOLD, 1)
        best = context.shortlist(worth)
        same = self.model.same_story_of(topics, best, worth) * _may_join(best, found, sheet)
        alarms = np.array([finding.alarm for finding in found]) * ~is_retold
        groups = stories.group(topics, worth, best, same)
        groups = stories.seat_alarms(groups, alarms + _WORTH_IN_SEATING * learnt * (alarms > _HEARD))
        groups = stories.lower_retold(groups, is_retold)
        for story in groups:
            story.worth = _LEAST + (1 - _LEAST) * story.worth
        gravity = max(self.model.gravity_of(topics, learnt), *(_least_gravity(one, sheet) for one in found))
        importances = np.round(stories.importances(groups, worth) * weight_of_year(gravity), _DECIMALS).tolist()
        ranks = {}
        for number, story in enumerate(groups, 1):
            kind = STORY_KINDS[(worth[story.signals] @ topics.kinds[story.signals]).argmax()]
            for at, role in zip(story.signals, _roles(topics, story.signals), strict=True):
                values = _values(sheet.evidence[at].amount)
                reasons = found[at].reasons + _reason_if_told(told[at]) + role
                first_told = (told[at] or Retold(None)).first_told
                ranks[at] = Rank(importances[at], reasons, found[at].events, number, kind, *values, first_told)
        return [ranks[at] for at in range(len(sheet))]


def weight_of_year(gravity: float) -> float:
    """A crisis, of gravity 5, weighs 1. A dull year, of gravity 1, weighs about a tenth of that."""
    return (gravity / 5) ** 1.5


def _with_alarms(learnt: np.ndarray, found: Sequence[Finding], sheet: Sheet) -> np.ndarray:
    alarms = np.array([finding.alarm for finding in found])
    worth = np.maximum(learnt, alarms * list(map(_least_worth, found, sheet.evidence)))
    if sheet.candidates.count < SHORT_TEXT:  # The model learnt from whole sections, so here the alarms count most.
        return np.maximum(_IN_A_SHORT_TEXT * worth, alarms * (alarms > _HEARD))
    return worth


def _least_worth(finding: Finding, evidence: Evidence) -> float:
    if finding.red_flags or "ended: going concern" in finding.reasons:
        return _GRAVE_WORTH
    if evidence.is_silent and finding.alarm >= _URGENT:
        return _SILENT_WORTH
    return _ASSURANCE_WORTH if finding.reasons[0].startswith("assurance dropped:") else 0


def _least_gravity(finding: Finding, sheet: Sheet) -> float:
    if "going concern" in finding.events:
        return _YEAR_OF_DOUBT
    breaks_silence = sheet.prior_candidates.count <= _NOTHING_TO_REPORT and "new topic: lawsuit" in finding.reasons
    return _YEAR_OF_A_RED_FLAG if finding.red_flags or breaks_silence else 1


def _may_join(best: np.ndarray, found: Sequence[Finding], sheet: Sheet) -> np.ndarray:
    """What the rules guarantee must not vanish under another lead. A red flag joins only a lead that states it too."""
    allowed = np.ones((len(best), len(best)), bool)
    for column, at in enumerate(best):
        if flags := found[at].red_flags:
            allowed[:, column] = [flags <= set(found[lead].events) for lead in best]
        elif _least_worth(found[at], sheet.evidence[at]):
            allowed[:, column] = [sheet.texts[lead] == sheet.texts[at] for lead in best]
    return allowed


def _reason_if_told(told: Retold | None) -> list[str]:
    return [] if told is None else [TOLD_BEFORE if told.first_told else TOLD_IN_OTHER_WORDS]


def _values(amount: Replacement | None) -> tuple[float | None, float | None, float | None, str | None]:
    if amount is None:
        return None, None, None, None
    return amount.old.value, amount.new.value, amount.ratio, amount.new.unit or amount.old.unit


def _roles(topics: Topics, signals: Sequence[int]) -> list[list[str]]:
    """The reason that each signal of a story gets for its part in it."""
    lead, *others = signals
    if not others:
        return [[]]
    cosines = (topics.subjects[others] @ topics.subjects[[lead]].T).toarray().ravel()
    return [[], *(["said twice" if cosine >= _SAID_TWICE else "part of a higher story"] for cosine in cosines)]
