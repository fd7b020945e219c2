"""A company's reports, calls and events, in the order in which they became public."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from finsig.lake.schema import Row
from finsig.report import guidance, stories, wording
from finsig.report.calls import Calls
from finsig.report.comparisons import Comparison, History
from finsig.report.sheet import Entry, Quote

_LONGEST_QUOTE = 220


@dataclass(frozen=True)
class Moment:
    day: date | None
    likely_day: date
    title: str
    address: str
    """It is empty if the page has nothing more on it."""
    entries: Sequence[Entry]
    """The events of a report, or the revisions of a call."""
    note: str = ""


def timeline(history: History, calls: Calls) -> list[Moment]:
    return sorted([*_of_reports(history), *_of_calls(calls)], key=lambda moment: moment.likely_day, reverse=True)


def _of_reports(history: History) -> Iterator[Moment]:
    compared = defaultdict(list)
    for comparison in (one for one in history.comparisons if one.is_whole):
        compared[comparison.facts["accession"]].append(comparison)
    for accession, facts in {facts["accession"]: facts for facts in reversed(history.sections)}.items():
        own = compared[accession]
        note = "" if own or facts["pairing"] == "paired" else f"Not compared: {wording.why_not_compared(facts)}."
        address = wording.report_address(own[0].facts) if own else ""
        title = wording.report_name({**facts, "filed": None})
        yield Moment(facts["filed"], wording.likely_day(facts), title, address, _events(own), note)


def _events(comparisons: Sequence[Comparison]) -> list[Entry]:
    """Each event that is news, with the most important sentence that states it. Only a grave event is quoted."""
    found: dict[str, Entry] = {}
    for comparison in comparisons:
        for signal in comparison.signals:
            for event in (event for event in stories.fresh_events(signal) if event not in found):
                is_grave, name = stories.is_grave([event]), wording.sentence_name(signal["segment_id"], None)
                quotes = [Quote("", signal["text"], signal["marks"]).clipped(_LONGEST_QUOTE)] * is_grave
                found[event] = Entry(event, quotes, "", wording.report_address(comparison.facts, story=name), is_grave)
    return sorted(found.values(), key=lambda entry: not entry.is_grave)


def _of_calls(calls: Calls) -> Iterator[Moment]:
    guided = {rows[0]["call_id"]: rows for rows in calls.guided}
    for call in calls.held:
        rows = guided.get(call["call_id"], ())
        address = wording.address(view="guidance", call=call["call_id"]) if rows else ""
        title = f"Call on Q{call['fiscal_quarter']} {call['fiscal_year']}"
        yield Moment(call["held_on"], wording.likely_day(call), title, address, _revisions(rows, address))


def _revisions(rows: Sequence[Row], address: str) -> list[Entry]:
    revised = sorted((row for row in rows if row["is_main"] and row["revision"] in guidance.NEWS), key=guidance.gravity)
    titles = {f"{guidance.subject(row)} {row['revision']}": guidance.is_grave(row) for row in revised}
    return [Entry(title, [], "", address, is_grave) for title, is_grave in titles.items()]
