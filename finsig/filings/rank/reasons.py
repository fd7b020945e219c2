"""The events that each signal states, and the reasons that a reader is given for its rank."""

import math
from dataclasses import dataclass

import numpy as np

from finsig.filings.compare.wording import read
from finsig.filings.rank import wordings
from finsig.filings.rank.context import GRAVE, Topics
from finsig.filings.rank.evidence import SHORT_TEXT
from finsig.filings.vocabulary import EVENTS, ROUTINE_EVENTS, STORY_KINDS, Event, Kind

_SURE, _LIKELY = 0.92, 0.6
"""A sentence is said to state an event above the first probability. The likeliest of a filing needs only the second."""
_POSSIBLE, _KNOWN = 0.25, 0.45
"""Above the first, an event raises the alarm. Above the second in the other year, it is not new."""
_WORTH_NAMING, _STRONG = 0.3, 0.5
_PLAIN: dict[Kind, str] = {
    "figures": "routine figures",
    "reworded": "reworded",
    "new": "new sentence",
    "removed": "removed sentence",
}
_NOTABLE_WORTH, _LARGE_GROWTH = 0.25, 20


@dataclass(frozen=True)
class Finding:
    events: list[Event]
    reasons: list[str]
    alarm: float
    """From 0 to 1, how strongly the rules and the events ask for a reader's look, whatever the model thinks."""

    @property
    def red_flags(self) -> set[Event]:
        """The grave events that it states and last year's report does not."""
        return {event for event in self.events if event not in ROUTINE_EVENTS and f"new topic: {event}" in self.reasons}


def findings(topics: Topics, worth: np.ndarray) -> list[Finding]:
    likelihoods, is_removed = topics.events, topics.sheet.is_removed[:, None]
    likeliest = np.where(is_removed, *((likelihoods * side).max(axis=0) for side in (is_removed, ~is_removed)))
    stated = (likelihoods > _SURE) | ((likelihoods > _LIKELY) & (likelihoods == likeliest))
    return [_finding(topics, index, stated[index], worth[index]) for index in range(len(worth))]


def _finding(topics: Topics, index: int, stated: np.ndarray, worth: float) -> Finding:
    sheet = topics.sheet
    evidence, change = sheet.evidence[index], sheet.changes[index].change
    strengths, events = dict(evidence.strengths), []
    hunches, is_lone = [], change in ("new", "removed") and evidence.isolation == 1
    for column in np.flatnonzero(topics.events[index]):
        event, likelihood = EVENTS[column], topics.events[index, column]
        is_fresh = topics.events_of_other_year[index, column] < _KNOWN
        strength = _strength(change, GRAVE[column], is_fresh, evidence.isolation)
        if "immaterial" in read(sheet.texts[index]).tokens:
            strength = min(strength, _WORTH_NAMING)
        has_ended = change != "removed" and GRAVE[column] and _has_ended(sheet.texts[index], event, stated[column])
        if has_ended:
            strengths[f"ended: {event}"] = 0.9 if event == "going concern" else 0.5
        elif stated[column]:
            prefix = ("vanished " if is_fresh else "removed ") if change == "removed" else "new " * bool(is_fresh)
            strengths[f"{prefix}topic: {event}"] = strength
        elif likelihood > _POSSIBLE or (is_lone and not wordings.is_doubtful(read(sheet.texts[index]).tokens)):
            hunches.append(strength * min(1, 0.68 + likelihood))
        if stated[column] and change != "removed" and not (has_ended and event == "going concern"):
            events.append(event)
    alarm = 1 - math.prod(1 - strength for strength in [*strengths.values(), *hunches])
    named = [name for name in sorted(strengths, key=lambda name: -strengths[name]) if strengths[name] >= _WORTH_NAMING]
    strong = [name for name in named if strengths[name] >= _STRONG]
    traits = _traits(topics, index) if worth >= _NOTABLE_WORTH else []
    reasons = [*strong, *traits, *named[len(strong) :]]
    # Grave news may name earlier years, as a restatement does. A silent edit counts wherever it stands.
    if evidence.routine and worth < _NOTABLE_WORTH and not evidence.is_silent:
        is_grave = (topics.events[index, GRAVE] > _POSSIBLE).any()
        return Finding(
            events,
            [*reasons, evidence.routine] if is_grave and strong else [evidence.routine, *reasons],
            alarm if is_grave else alarm / 2,
        )
    return Finding(
        events, reasons or [_PLAIN[change] if change != "figures" or worth < _NOTABLE_WORTH else "new figures"], alarm
    )


def _strength(change: Kind, is_grave: bool, is_fresh: bool, isolation: float) -> float:
    if change == "removed":
        return (0.85 if is_fresh else 0.45) * (0.7 + 0.3 * isolation) if is_grave else 0.3
    if is_grave:
        return 0.95 if is_fresh else 0.6 + 0.3 * isolation if change == "new" else 0.5
    return (0.45 if is_fresh else 0.35) + 0.45 * isolation * (change == "new")


def _has_ended(text: str, event: Event, is_stated: bool) -> bool:
    words = read(text).tokens
    is_fact = is_stated or (event == "going concern" and wordings.HYPOTHETICAL.isdisjoint(words))
    return is_fact and wordings.has_ended(" ".join(words))


def _traits(topics: Topics, index: int) -> list[str]:
    """What a reader can check in a sentence that the model thinks well of."""
    features = {name: values[index] for name, values in topics.sheet.features.items()}
    kind = STORY_KINDS[topics.kinds[index].argmax()]
    is_current = (features["direction"] or features["latest year"] == 0) and not features["is an outlook"]
    holds = {
        "outlook": features["is an outlook"] and kind == "outlook",
        "a result of the year": features["amounts"] and is_current and kind in ("results", "segment"),
        "a large rise or fall": features["largest growth"] >= _LARGE_GROWTH,
        "a large sum for this company": features["largest sum"] >= -0.3 and topics.sheet.candidates.count >= SHORT_TEXT,
    }
    return [trait for trait, applies in holds.items() if applies and not topics.sheet.is_removed[index]]
