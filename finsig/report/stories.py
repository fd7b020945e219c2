"""The stories that a brief or a digest quotes, with the gravest first."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from finsig.filings.vocabulary import (
    BOILERPLATE,
    EARLIER_YEAR,
    EVENTS,
    FOOTNOTE,
    ROUTINE_EVENTS,
    TOLD_BEFORE,
    TOLD_IN_OTHER_WORDS,
)
from finsig.lake.query import Database, among, literal, matching
from finsig.lake.schema import Row
from finsig.report import wording
from finsig.report.companies import Company
from finsig.report.marks import with_marks
from finsig.report.sheet import Entry, Quote

LEANS_BACK = re.compile(
    r"(?:Th(?:is|ese)|Such|It|They)\b|The (?:\w+ )?(?:increase|decrease|decline|change)s? (?:was|were|is|re[fs]|prim)"
)
"""A sentence that opens so makes no sense without the sentence before it."""
_WEIGHTS: dict[str, float] = {
    **{str(event): 0.4 for event in EVENTS if event not in ROUTINE_EVENTS},
    **dict.fromkeys(["restatement", "internal control", "covenant breach", "liquidity"], 0.8),
    **dict.fromkeys(["going concern", "bankruptcy"], 1.2),
}
"""What a grave event adds to the importance of the first story that tells it, if the report before did not state it."""
_AGAIN = 0.25
"""The share of that which a new sentence gets for an event that the report before stated too."""
_NO_NEWS = {TOLD_BEFORE, TOLD_IN_OTHER_WORDS, BOILERPLATE, FOOTNOTE, EARLIER_YEAR}
_CANDIDATES = 2
"""Besides those with a grave event, so many times as many stories are read as are wanted, since some are repeats."""
_WEAK_REASONS = ("a ", "outlook", "unusual words", "bad news")
"""The quotation shows these better than a label does."""
IS_RETOLD = f"(first_told IS NOT NULL OR list_contains(reasons, {literal(TOLD_IN_OTHER_WORDS)}))"
_STORIES = """
SELECT * EXCLUDE (fingerprint, public_at, ranker), strftime(public_at, '%Y-%m-%dT%H:%M:%SZ') AS public_at
FROM stories WHERE {where} {few} ORDER BY importance DESC, story_id
"""
_FEW = f"AND (rank <= {{count}} OR list_has_any(events, [{', '.join(map(literal, _WEIGHTS))}]))"
_SENTENCES = """
SELECT story_id, segment_id, prior_segment_id, change, text, prior_text, words, prior_words, events, reasons
FROM signals WHERE {where}
QUALIFY len(events) > 0 OR importance = max(importance) OVER (PARTITION BY story_id) ORDER BY importance DESC
"""
_LEAD_INS = "SELECT cik, accession, item, segment_id + 1, text FROM segments WHERE {where}"
_COLUMNS = (
    "accession form item filed public_at period_end prior_accession story_id rank importance kind events reasons "
    "change heading first_told suspect"
)

Story = dict[str, Any]


def gravest(database: Database, where: str, most: int | None = None, bucket: int | None = None) -> list[Story]:
    """At most `most` stories of each company. A sentence that leads stories in several items leads only one."""
    few = _FEW.format(count=_CANDIDATES * most) if most else ""
    by_company: dict[int, dict[str, Story]] = defaultdict(dict)
    for story in database.rows(_STORIES.format(where=where, few=few), bucket):
        by_company[story["cik"]].setdefault(story["text"] or story["prior_text"], story)
    ordered = [_by_gravity(list(stories.values()))[:most] for stories in by_company.values()]
    return [story for stories in sorted(ordered, key=lambda stories: -stories[0]["gravity"]) for story in stories]


def _by_gravity(stories: Sequence[Story]) -> list[Story]:
    """`stories` are in the order of their importance."""
    weighed: set[str] = set()
    for story in stories:
        fresh = fresh_events(story)
        is_new = story["change"] == "new" and _NO_NEWS.isdisjoint(story["reasons"])
        events = {event for event in story["events"] if event in fresh or is_new} - weighed
        gains = [_WEIGHTS.get(event, 0) * (1 if event in fresh else _AGAIN) for event in events]
        story["gravity"] = story["importance"] + max(gains, default=0)
        weighed |= events
    return sorted(stories, key=lambda story: -story["gravity"])


def fresh_events(signal: Row) -> list[str]:
    """The events that a signal, or a story's lead, tells as news. Reports go on mentioning a grave event for years."""
    reasons = signal["reasons"]
    return [
        event
        for event in signal["events"] or ()
        if f"new topic: {event}" in reasons
        or (signal["change"] == "new" and event in ROUTINE_EVENTS and f"topic: {event}" in reasons)
        if _NO_NEWS.isdisjoint(reasons)
    ]


def add_sentences(database: Database, stories: Sequence[Story], bucket: int | None = None) -> None:
    """Give each story as `sentences` its lead and those with events, and as `lead_in` what its lead leans on."""
    sentences = defaultdict(list)
    where = matching(stories, "filing_year", "cik", "story_id")
    for row in with_marks(database.query(_SENTENCES.format(where=where), bucket)):
        sentences[row["story_id"]].append(row)
    leaning = [story for story in stories if LEANS_BACK.match(story["text"] or "")]
    earlier = among("segment_id", (story["segment_ids"][0] - 1 for story in leaning))
    sql = _LEAD_INS.format(where=f"{matching(leaning, 'filing_year', 'cik', 'accession')} AND {earlier}")
    before = {tuple(row.values())[:4]: row["text"] for row in database.rows(sql, bucket)} if leaning else {}
    for story in stories:
        story["sentences"] = sentences[story["story_id"]]
    for story in leaning:
        story["lead_in"] = before.get((story["cik"], story["accession"], story["item"], story["segment_ids"][0]))


def is_grave(events: Sequence[str]) -> bool:
    return not ROUTINE_EVENTS.issuperset(events)


def entry(story: Row, longest: int, place: str = "") -> Entry:
    """The story's best sentence beside the earlier words, and any other of its sentences that states a grave event."""
    shown = story["text"], story["prior_text"]
    lead: Row = next((one for one in story["sentences"] if (one["text"], one["prior_text"]) == shown), {})
    events, quotes = fresh_events(story), []
    if story.get("lead_in"):
        quotes.append(Quote("intro", story["lead_in"]))
    if story["change"] != "removed":
        quotes.append(Quote("new" if story["change"] == "new" else "now", story["text"], lead.get("marks", ())))
    if story["change"] != "new":
        quotes.append(Quote("was" if story["text"] else "gone", story["prior_text"], lead.get("prior_marks", ())))
    for sentence in story["sentences"]:
        if is_grave(further := [event for event in fresh_events(sentence) if event not in events]):
            quotes.append(Quote("also", sentence["text"], sentence["marks"]))
            events += further
    flags = [reason for reason in wording.reasons(story["reasons"]) if not reason.startswith(_WEAK_REASONS)]
    old = [event for event in lead.get("events", ()) if is_grave([event]) and event not in events]
    again = [f"{' and '.join(old)} again"] * bool(old)
    title = " · ".join([*(events + again or [story["kind"]]), *flags[:2]])
    places = [place, wording.item_name(story["item"]), story["heading"]]
    return Entry(
        wording.capitalised(title),
        [quote.clipped(longest) for quote in quotes],
        ", ".join(filter(None, places)),
        address(story),
        is_grave(events),
    )


def address(story: Row) -> str:
    """It names the story by a sentence, so it still leads there after the stories are ranked anew."""
    is_removed = story["change"] == "removed"
    ids = (None, story["removed_segment_ids"][0]) if is_removed else (story["segment_ids"][0], None)
    return wording.report_address(story, story=wording.sentence_name(*ids))


def as_row(company: Company, story: Row) -> Row:
    """A new sentence has no earlier words, and a removed one has only those."""
    texts = {
        "text": story["text"] or story["prior_text"],
        "prior_text": None if story["change"] == "new" else story["prior_text"],
    }
    columns = {name: story[name] for name in _COLUMNS.split()}
    return {"type": "story", **company.columns, **texts, **columns, "url": wording.edgar_url(story)}
