"""A labelled filing, joined with its signals."""

from dataclasses import dataclass

import numpy as np

from finsig.filings.rank.sheet import Sheet
from finsig.filings.rank.training.labels import LabelledFiling, Sentences
from finsig.filings.vocabulary import EVENTS

NO_STORY = -1
_WORTH = {2: 0.6, 3: 1.0}
"""What it is worth to a reader to be told a story of each grade."""


@dataclass(frozen=True)
class Example:
    label: LabelledFiling
    sheet: Sheet
    tells: np.ndarray
    """For each signal, the number of the story that it tells."""
    belongs: np.ndarray
    """For each signal, the number of the story that it tells or is a detail of."""
    events: np.ndarray
    """For each signal and each of `EVENTS`, whether the signal states the event."""

    @classmethod
    def of(cls, label: LabelledFiling, sheet: Sheet) -> "Example":
        sentences = Sentences(sheet.texts)
        tells, details = np.full(len(sheet), NO_STORY), np.full(len(sheet), NO_STORY)
        for number, story in reversed(list(enumerate(label.stories))):
            tells[sentences.named_by(story.tell)] = number
            details[sentences.named_by(story.detail)] = number
        events = np.zeros((len(sheet), len(EVENTS)), bool)
        for event, named in label.events.items():
            events[sentences.named_by(named), EVENTS.index(event)] = True
        belongs: np.ndarray = np.where(tells == NO_STORY, details, tells)
        return cls(label, sheet, tells, belongs, events & ~sheet.is_removed[:, None])

    @property
    def worth(self) -> np.ndarray:
        """For each signal, the worth of the story that it tells, or 0."""
        return np.array([*(_WORTH[story.grade] for story in self.label.stories), 0])[self.tells]
