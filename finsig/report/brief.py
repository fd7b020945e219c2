"""`finsig brief`: one screen on a company's latest report and latest guidance."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from finsig.filings.items import MDNA
from finsig.lake.query import among, matching
from finsig.lake.schema import Row
from finsig.report import guidance, stories, wording
from finsig.report.calls import HELD_CALLS
from finsig.report.companies import Company, Directory
from finsig.report.sheet import Entry, Part, Quote, Sheet

_STORIES, _EVENTS, _SENTENCES_OF_GUIDANCE = 5, 3, 4
_LONGEST_QUOTE = 300
_REPORTS = """
SELECT cik, accession, form, filed, period_end, filing_year,
       arg_max(prior_period_end, item = '{mdna}') AS prior_period_end,
       arg_max(pairing, (pairing = 'paired', item = '{mdna}')) AS pairing
FROM filing_changes WHERE cik = {cik} GROUP BY ALL
ORDER BY filing_year DESC, period_end DESC, filed DESC, accession
"""


def brief(directory: Directory, company: Company) -> Sheet:
    of_report, of_calls = _latest_report(directory, company), _latest_guidance(directory, company)
    parts = [replace(part, page=company.page) for sheet in (of_report, of_calls) for part in sheet.parts]
    return Sheet(company.title, parts, [*of_report.notes, *of_calls.notes], of_report.rows + of_calls.rows)


def _latest_report(directory: Directory, company: Company) -> Sheet:
    database, bucket = directory.database, directory.lake.bucket(company.cik)
    reports = database.rows(_REPORTS.format(cik=company.cik, mdna=MDNA.number), bucket) if company.cik else []
    amendments = [one for one in reports if one["pairing"] == "amendment"]
    if not (reports := [one for one in reports if one not in amendments]):
        return Sheet("", notes=["No annual or quarterly report of this company has been read."])
    report = next((one for one in reports if one["pairing"] == "paired"), None)
    later = [one for one in amendments if wording.likely_day(one) >= wording.likely_day(report or reports[0])]
    notes = [f"There is an amendment, which is not compared: the {wording.report_name(one)}." for one in later]
    if report is not reports[0]:
        why = wording.why_not_compared(reports[0])
        notes.append(f"The latest report, the {wording.report_name(reports[0])}, was not compared: {why}.")
    if report is None:
        return Sheet("", notes=notes)
    where = matching([report], "filing_year", "cik", "accession")
    found = stories.gravest(database, where, bucket=bucket)
    if not found:
        is_built = directory.lake.store.exists(f"stories/filing_year={report['filing_year']}")
        why = "has no changes to tell" if is_built else "has no stories yet: `finsig run` builds them"
        return Sheet("", notes=[*notes, f"The {wording.report_name(report)} {why}."])
    found.sort(key=lambda story: story["suspect"])
    top, eventful = found[:_STORIES], [story for story in found if story["events"]]
    stories.add_sentences(database, [*top, *eventful], bucket)
    parts, rows = _report_parts(company, report, top, eventful)
    return Sheet("", parts, notes, rows)


def _report_parts(
    company: Company, report: Row, top: Sequence[Row], eventful: Sequence[Row]
) -> tuple[list[Part], list[Row]]:
    told = [stories.entry(story, _LONGEST_QUOTE) for story in top]
    stating = _stating(eventful, lambda sentence: sentence["events"]) | (
        fresh := _stating(eventful, stories.fresh_events)
    )
    events = sorted(stating, key=lambda event: (event not in fresh, not stories.is_grave([event])))
    again = f" Mentioned again: {', '.join(events[len(fresh) :])}." * (len(fresh) < len(events))
    notes = [f"New events: {', '.join(events[: len(fresh)]) or 'none'}.{again}"]
    if any(story["suspect"] for story in top):
        notes.append(wording.SUSPECT)
    title = f"What is new since the report for {report['prior_period_end']}"
    parts = [Part(title, told, notes, [wording.report_source(report)])]
    quoted = {event for entry in told for event in entry.title.lower().split(" · ")}
    if others := [_event_entry(event, *stating[event]) for event in events[: len(fresh)] if event not in quoted]:
        parts.append(Part("Further events", others[: max(_EVENTS, sum(entry.is_grave for entry in others))]))
    rows = [stories.as_row(company, story) for story in top]
    for event in events:
        story, sentence = stating[event]
        own = {"type": "event", "events": [event], "is_new": event in fresh}
        rows.append({**stories.as_row(company, {**story, **sentence}), **own})
    return parts, rows


def _stating(eventful: Sequence[Row], events_of: Callable[[Row], list[str]]) -> dict[str, tuple[Row, Row]]:
    """For each event, the first story and sentence that state it."""
    found: dict[str, tuple[Row, Row]] = {}
    for story in eventful:
        for sentence in story["sentences"] or [story]:
            found |= {event: (story, sentence) for event in events_of(sentence) if event not in found}
    return found


def _event_entry(event: str, story: Row, sentence: Row) -> Entry:
    label = "new" if sentence["change"] == "new" else "now"
    quote = Quote(label, sentence["text"] or "", sentence.get("marks", ())).clipped(_LONGEST_QUOTE)
    place = wording.item_name(story["item"])
    return Entry(event.capitalize(), [quote], place, stories.address(story), stories.is_grave([event]))


def _latest_guidance(directory: Directory, company: Company) -> Sheet:
    if not company.call_tickers:
        return Sheet("")
    tickers = among("ticker", company.call_tickers)
    calls = guidance.by_call(directory.database, tickers)
    latest = directory.database.rows(HELD_CALLS.format(whose=tickers))[0]
    if not calls:
        return Sheet("", notes=[f"No guidance was found in its calls. The latest is the {wording.call_name(latest)}."])
    named = [row for row in calls[0] if row["metric"] and row["scope"] != "unnamed"]
    rows = sorted([row for row in calls[0] if row["is_main"]] or named or calls[0], key=guidance.gravity)
    entries, notes = guidance.entries(rows, _LONGEST_QUOTE), []
    if rows[0]["call_id"] != latest["call_id"]:
        notes.append(f"No guidance was found in the latest {wording.call_name(latest)}.")
    if earlier := sorted({row["prior_call_id"] for row in rows if row["prior_call_id"]}):
        notes.append(f"It is compared with the call{'s' * (len(earlier) > 1)} {' and '.join(earlier)}.")
    if len(entries) > _SENTENCES_OF_GUIDANCE:
        notes.append(f"`finsig report` shows {len(entries) - _SENTENCES_OF_GUIDANCE} more.")
    title = f"Guidance from the {wording.call_name(rows[0])}"
    part = Part(title, entries[:_SENTENCES_OF_GUIDANCE], [" ".join(notes)] if notes else [])
    return Sheet("", [part], rows=[guidance.as_row(company, row) for row in rows])
