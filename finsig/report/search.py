"""`finsig search`: where a phrase stands in reports and calls, and when each company first used it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from finsig.config.values import split_commas
from finsig.errors import FinsigError
from finsig.filings import forms
from finsig.filings.vocabulary import EVENTS
from finsig.lake.query import among, literal
from finsig.lake.schema import Row
from finsig.report import wording
from finsig.report.companies import Company, Directory, split_names
from finsig.report.phrases import pattern_of
from finsig.report.sheet import Entry, Mark, Part, Quote, Sheet

_LONGEST_SNIPPET = 280
_PASSAGES, _ALL_PASSAGES = 3, 100_000
"""The most passages of one document, as a rule and in a search of named companies without a limit."""
COMPANIES_SHOWN = 20
_CALL = "call"
_IN_REPORTS = """
WITH eventful AS (
    SELECT cik, accession, item, unnest(segment_ids) AS segment_id, true AS fits FROM stories WHERE {events}
), hits AS (
    SELECT cik, accession, count(*) FILTER (fits OR {any_event}) AS mentions,
           min_by(struct_pack(item, segment_id, heading, text), (item, segment_id), {most})
           FILTER (fits OR {any_event}) AS passages
    FROM (FROM segments WHERE {whose} AND regexp_matches(text, {pattern}, 'i'))
    LEFT JOIN eventful USING (cik, accession, item, segment_id) GROUP BY ALL
)
FROM (
    SELECT DISTINCT cik, accession, form, filed, period_end, filing_year FROM filing_changes WHERE {whose}
) LEFT JOIN hits USING (cik, accession)
"""
_IN_CALLS = """
FROM (
    SELECT call_id, ticker, held_on, fiscal_year, fiscal_quarter FROM calls WHERE status = 'found' AND {whose}
) LEFT JOIN (
    SELECT call_id, count(*) AS mentions, bool_or(NOT is_outsider) AS is_own,
           min_by(struct_pack(paragraph_id, speaker, role, text), (is_outsider, paragraph_id), {most}) AS passages
    FROM (SELECT *, coalesce(role != 'management', false) AS is_outsider FROM paragraphs)
    WHERE call_id IN (SELECT call_id FROM calls WHERE {whose}) AND regexp_matches(text, {pattern}, 'i') GROUP BY ALL
) USING (call_id)
"""


@dataclass(frozen=True)
class Filters:
    companies: Sequence[str] = ()
    since: date | None = None
    until: date | None = None
    forms: Sequence[str] = ()
    events: Sequence[str] = ()

    def __post_init__(self) -> None:
        if unknown := self.kinds - {*forms.FORMS, _CALL}:
            raise FinsigError(f"the form cannot be {min(unknown)!r}: choose from {', '.join(forms.FORMS)}, {_CALL}")
        if unknown := self.event_names - set(EVENTS):
            raise FinsigError(f"there is no event named {min(unknown)!r}: choose from {', '.join(EVENTS)}")
        if self.since and self.until and self.since > self.until:
            raise FinsigError(f"the search cannot start on {self.since}, which is after its last day, {self.until}")

    @cached_property
    def kinds(self) -> set[str]:
        names = split_commas(self.forms)
        return {_CALL if name.lower() in (_CALL, "calls") else forms.form_name(name) for name in names}

    @cached_property
    def event_names(self) -> set[str]:
        return {re.sub("[-_ ]+", " ", name.strip().lower()) for given in self.events for name in given.split(",")}

    def admit(self, document: "_Document") -> bool:
        day, kind = document.day, _CALL if document.is_call else forms.form_of(document.row["form"]).name
        is_in_time = not (self.since or self.until) or (day and (self.since or day) <= day <= (self.until or day))
        return bool(is_in_time and kind in (self.kinds or {kind}) and not (self.events and document.is_call))


@dataclass(frozen=True)
class _Document:
    row: Row

    @property
    def is_call(self) -> bool:
        return "call_id" in self.row

    @property
    def key(self) -> str:
        return self.row["call_id" if self.is_call else "accession"]

    @property
    def name(self) -> str:
        return (wording.call_name if self.is_call else wording.report_name)(self.row)

    @property
    def day(self) -> date | None:
        return self.row["held_on" if self.is_call else "filed"]

    @property
    def order(self) -> tuple[date, str]:
        return wording.likely_day(self.row), self.key

    @property
    def is_own_use(self) -> bool:
        """An analyst's question is no use by the company."""
        return bool(self.row["is_own"]) if self.is_call else self.row["mentions"] is not None


def search(directory: Directory, phrase: str, filters: Filters, limit: int | None = None) -> Sheet:
    """The companies that used the phrase last come first. `limit` is the most companies."""
    pattern = pattern_of(phrase)
    if limit is not None and limit < 0:
        raise FinsigError("the limit cannot be negative")
    directory.require_documents()
    if filters.events and not directory.lake.store.exists("stories"):
        raise FinsigError("the lake has no stories, and so no events, yet: `finsig run` builds them")
    named = list(map(directory.find, split_names(filters.companies)))
    histories = _histories(directory, pattern, filters, named, _ALL_PASSAGES if named and not limit else _PASSAGES)
    hits = [
        (company, history, found)
        for company, history in histories
        if (found := [one for one in reversed(history) if one.row["mentions"] and filters.admit(one)])
    ]
    hits.sort(key=lambda hit: hit[2][0].order, reverse=True)
    finder, parts, rows = re.compile(pattern, re.I), [], []
    for company, history, found in hits[: limit or None]:
        first = next((one for one in history if one.is_own_use), None)
        passages = [_passages(company, one, first, finder) for one in found]
        rows += [row for some in passages for row, _ in some]
        ends = passages[:1] + passages[1:][-1:]
        entries = [entry for some in passages for _, entry in some] if named else [some[0][1] for some in ends]
        parts.append(Part(company.title, entries, [_use(history, found, first)], page=company.page))
    count = wording.documents(sum(len(found) for *_, found in hits))
    notes = [
        f"Found in {count} of {wording.counted(len(hits), 'company', 'companies')}."
        if hits
        else "Nothing was found in the extracted items or the calls."
    ]
    if len(parts) < len(hits) or (named and len(rows) < sum(one.row["mentions"] for *_, some in hits for one in some)):
        notes.append("Only some are shown, with the latest first. A limit of 0 shows all.")
    undated = sum(bool(one.row["mentions"]) and not one.day for _, history in histories for one in history)
    footnotes = [wording.left_undated(undated)] if undated and (filters.since or filters.until) else []
    return Sheet(f"“{phrase.strip()}”", parts, notes, rows, footnotes)


def _histories(
    directory: Directory, pattern: str, filters: Filters, named: Sequence[Company], most: int
) -> list[tuple[Company, list[_Document]]]:
    """Each company's documents in order, whether they have the phrase or not."""
    shared = {"pattern": literal(pattern), "most": most}
    ciks = among("cik", (company.cik for company in named)) if named else "cik IS NOT NULL"
    tickers = among("ticker", (one for company in named for one in company.call_tickers)) if named else "true"
    events = " OR ".join(f"list_contains(events, {literal(event)})" for event in filters.event_names) or "false"
    in_reports = _IN_REPORTS.format(whose=ciks, events=events, any_event=not filters.events, **shared)
    bucket = directory.lake.bucket(named[0].cik) if len(named) == 1 else None
    rows = directory.database.rows(in_reports, bucket) + directory.database.rows(
        _IN_CALLS.format(whose=tickers, **shared)
    )
    companies, documents = {}, defaultdict(list)
    for row in rows:
        company = named[0] if len(named) == 1 else directory.owner(row.get("cik"), row.get("ticker"))
        companies[company.page] = company
        documents[company.page].append(_Document(row))
    return [(companies[page], sorted(own, key=lambda one: one.order)) for page, own in documents.items()]


def _use(history: Sequence[_Document], found: Sequence[_Document], first: _Document | None) -> str:
    count = f"Found in {len(found):,} of its {wording.documents(len(history))}."
    if first is None:
        return f"Only others have said it on its calls. {count}"
    is_earliest = first is next(one for one in history if one.is_call == first.is_call)
    doubt = f", which is the earliest {'call' if first.is_call else 'report'} here" if is_earliest else ""
    return f"First used in the {first.name}{doubt}. {count}"


def _passages(
    company: Company, document: _Document, first: _Document | None, finder: re.Pattern[str]
) -> list[tuple[Row, Entry]]:
    row = document.row
    found: list[tuple[Row, Entry]] = []
    shared = {
        "date": document.day,
        "mentions": row["mentions"],
        "first_used": first and first.day,
        "first_used_in": first and first.key,
    }
    for passage in row["passages"]:
        *where, text = passage.values()
        marks = [Mark(*match.span()) for match in finder.finditer(text)]
        if document.is_call:
            number, speaker, role = where
            own = {"type": "call", "form": _CALL, "call_id": document.key, "paragraph_id": number}
            own |= {"speaker": speaker, "role": role}
            place = ", ".join(filter(None, [speaker, role]))
        else:
            item, number, heading = where
            own = {"type": "filing", "form": row["form"], "accession": document.key, "item": item}
            own |= {
                "segment_id": number,
                "period_end": row["period_end"],
                "heading": heading,
                "url": wording.edgar_url(row),
            }
            place = ", ".join(filter(None, [wording.item_name(item), heading]))
        quote = Quote("", text, marks).clipped(_LONGEST_SNIPPET)
        title = wording.capitalised(document.name)
        found.append(({**company.columns, "text": quote.text, **own, **shared}, Entry(title, [quote], place)))
    return found
