"""Group the signals that tell one piece of news, and order the stories by what each adds to those above it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from finsig.filings.rank.context import Topics

_SAME_STORY = 0.6
_SAME_WORDS = 0.55
"""A signal outside the shortlist joins a story if its subject has this cosine with that of the story's lead."""
_SURE_TO_TELL = 1.3
"""A lead's worth, times this, is about the probability that it tells a story at all."""
_TOP, _SEATS, _ALARM = 20, 8, 0.55
"""So many of the last places among a filing's top stories are open to signals whose alarm is at least this."""


@dataclass
class Group:
    signals: list[int]
    """The lead comes first."""
    worth: float


def group(topics: Topics, worth: np.ndarray, best: np.ndarray, same: np.ndarray) -> list[Group]:
    """The stories, the best first. For the `best` signals, `same[lead, other]` is how likely `other` repeats `lead`."""
    groups = _of_shortlist(worth[best], same)
    for story in groups:
        story.signals = best[story.signals].tolist()
    rest = np.setdiff1d(np.arange(len(worth)), best)
    leads = [story.signals[0] for story in groups]
    cosines = (topics.local_subjects[rest] @ topics.local_subjects[leads].T).toarray()
    for signal, row in zip(rest.tolist(), cosines, strict=True):
        if row.max() >= _SAME_WORDS:
            groups[row.argmax()].signals.append(signal)
        else:
            groups.append(Group([signal], worth[signal] * (1 - row.max())))
    return sorted(groups, key=lambda story: -story.worth)


def _of_shortlist(worth: np.ndarray, same: np.ndarray) -> list[Group]:
    """Take the signal that adds most, and lower each other by the chance that it only repeats that one."""
    adds, is_open, groups = worth.copy(), np.ones(len(worth), bool), []
    while is_open.any():
        lead = int(np.argmax(np.where(is_open, adds, -1)))
        is_open[lead] = False
        members = np.flatnonzero(is_open & (same[lead] >= _SAME_STORY))
        groups.append(Group([lead, *members.tolist()], adds[lead]))
        is_open[members] = False
        adds *= 1 - same[lead] * min(1, _SURE_TO_TELL * worth[lead])
    return groups


def seat_alarms(groups: Sequence[Group], alarms: np.ndarray) -> list[Group]:
    """Lift the stories with the strongest alarms into the top twenty, below the stories that the model is surest of."""
    sure, others = list(groups[: _TOP - _SEATS]), groups[_TOP - _SEATS :]
    alarmed = sorted(
        (story for story in others if alarms[story.signals[0]] >= _ALARM), key=lambda story: -alarms[story.signals[0]]
    )
    seated = alarmed[:_SEATS]
    if not seated:
        return list(groups)
    levels = np.linspace(sure[-1].worth, others[0].worth, len(seated) + 2)[1:-1]
    lifted = [Group(story.signals, level) for story, level in zip(seated, levels, strict=True)]
    return [*sure, *lifted, *(story for story in others if not any(story is one for one in seated))]


def lower_retold(groups: Sequence[Group], is_retold: np.ndarray) -> list[Group]:
    """Put the stories that were told before below the top twenty of those that are told for the first time."""
    fresh = [story for story in groups if not is_retold[story.signals[0]]]
    ceiling = fresh[:_TOP][-1].worth if fresh else 1
    retold = [Group(story.signals, ceiling * story.worth) for story in groups if is_retold[story.signals[0]]]
    return sorted([*fresh, *retold], key=lambda story: -story.worth)


def importances(groups: Sequence[Group], worth: np.ndarray) -> np.ndarray:
    """A lead has its story's worth. Any other signal stands below the top twenty leads, so those are twenty stories."""
    result = np.zeros(len(worth))
    ceiling = groups[:_TOP][-1].worth
    for story in groups:
        lead, *others = story.signals
        result[lead] = story.worth
        result[others] = min(ceiling, story.worth) * (0.4 + 0.5 * worth[others])
    return result
