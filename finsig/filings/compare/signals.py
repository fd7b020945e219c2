"""What a reader is given: each changed segment with both years' text, and the stories that those make up."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from finsig.filings.compare.change import Change
from finsig.filings.compare.wording import Segments
from finsig.filings.highlight.spans import Words
from finsig.filings.rank.ranker import Rank
from finsig.filings.vocabulary import Event, Kind, StoryKind


class Passage(TypedDict):
    change: Kind
    heading: str | None
    text: str | None
    prior_text: str | None


@dataclass(frozen=True)
class Signal(Rank):
    """Each field means the same as the column of that name in the tables `signals` and `rankings`."""

    change: Kind
    heading: str | None
    text: str | None
    prior_text: str | None
    words: Words
    prior_words: Words


@dataclass(frozen=True)
class Story:
    """Each field means the same as the column of that name in the table `stories`."""

    rank: int
    importance: float
    kind: StoryKind
    events: list[Event]
    reasons: list[str]
    change: Kind
    heading: str | None
    text: str | None
    prior_text: str | None
    segment_ids: list[int]
    removed_segment_ids: list[int]
    first_told: str | None


def passage(change: Change, segments: Segments, prior_segments: Segments) -> Passage:
    now = {} if change.segment_id is None else segments[change.segment_id]
    before = {} if change.prior_segment_id is None else prior_segments[change.prior_segment_id]
    heading = (now or before)["heading"]
    return Passage(change=change.change, heading=heading, text=now.get("text"), prior_text=before.get("text"))


def stories(
    changes: Sequence[Change], ranks: Sequence[Rank], segments: Segments, prior_segments: Segments
) -> list[Story]:
    """The stories in the order of their ranks."""
    members = defaultdict(list)
    for change, rank in sorted(zip(changes, ranks, strict=True), key=lambda pair: -pair[1].importance):
        members[rank.story_rank].append((change, rank))
    return [_story(members[number], segments, prior_segments) for number in sorted(members)]


def _story(members: Sequence[tuple[Change, Rank]], segments: Segments, prior_segments: Segments) -> Story:
    lead, best = members[0]
    return Story(
        rank=best.story_rank,
        importance=best.importance,
        kind=best.kind,
        events=list(dict.fromkeys(event for _, rank in members for event in rank.events)),
        reasons=best.reasons,
        segment_ids=[change.segment_id for change, _ in members if change.segment_id is not None],
        removed_segment_ids=[change.prior_segment_id or 0 for change, _ in members if change.segment_id is None],
        first_told=best.first_told,
        **passage(lead, segments, prior_segments),
    )
