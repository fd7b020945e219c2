"""`finsig digest`: what became public in a span of days, with the gravest news first."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import date

from finsig.errors import FinsigError
from finsig.filings.items import MDNA
from finsig.filings.tables import STORIES
from finsig.lake.lake import Lake, Partition
from finsig.lake.query import among, literal, matching
from finsig.lake.schema import Row, Table
from finsig.lake.watchlist import Watchlist
from finsig.report import guidance, stories, wording
from finsig.report.companies import Directory
from finsig.report.sheet import Part, Sheet
from finsig.text.periods import Period

_STORIES, _NAMED, _LONGEST_QUOTE = 3, 5, 400
_REPORTS = f"""
SELECT cik, accession, form, filed, period_end, filing_year, coalesce(filed, accepted_at::DATE) AS day,
       arg_max(pairing, (pairing = 'paired', item = '{MDNA.number}')) AS pairing,
       bool_or(pairing = 'paired' AND suspect) AS suspect, bool_or(pairing = 'paired' AND NOT suspect) AS is_sound
FROM filing_changes WHERE cik IS NOT NULL AND {{where}} GROUP BY ALL ORDER BY day DESC, accession, cik
"""
_CALLS = """
SELECT call_id, ticker, cik, held_on AS day, fiscal_year, fiscal_quarter FROM calls
WHERE status = 'found' AND {where} ORDER BY fiscal_year DESC, fiscal_quarter DESC, call_id
"""


@dataclass(frozen=True)
class Documents:
    """Reports and calls. The column `day` says when each became public, and is null if that is unknown."""

    reports: Sequence[Row]
    calls: Sequence[Row]

    def __len__(self) -> int:
        return len(self.reports) + len(self.calls)

    def where(self, holds: Callable[[Row], object]) -> "Documents":
        return Documents(list(filter(holds, self.reports)), list(filter(holds, self.calls)))

    def on(self, watchlist: Watchlist) -> "Documents":
        """Those of the followed companies, or all if none is followed."""
        if not (followed := watchlist.companies):
            return self
        tickers = {company.ticker for company in followed.values()}
        return Documents(
            [report for report in self.reports if report["cik"] in followed],
            [call for call in self.calls if (call["cik"] in followed if call["cik"] else call["ticker"] in tickers)],
        )


def published(directory: Directory, since: date, until: date) -> Documents:
    """The documents of these days, and those without a date that may be."""
    days = f"(day IS NULL OR day BETWEEN {literal(since)} AND {literal(until)})"
    # A report that is accepted late on 31 December may be dated in the next year.
    filing_years = f"filing_year BETWEEN {since.year} AND {until.year + 1}"
    fiscal_years = f"fiscal_year BETWEEN {since.year - 2} AND {until.year + 1}"
    statements = _REPORTS.format(where=f"{filing_years} AND {days}"), _CALLS.format(where=f"{fiscal_years} AND {days}")
    reports, calls = (rows.to_pylist() for rows in directory.database.queries(statements))
    return Documents(
        [report for report in reports if report["day"] or report["filing_year"] <= until.year],
        [call for call in calls if call["day"] or _may_be_held(call, since, until)],
    )


def _may_be_held(call: Row, since: date, until: date) -> bool:
    period = Period(call["fiscal_year"], call["fiscal_quarter"])
    return since.year < period.year < until.year or any(map(period.may_be_reported_on, (since, until)))


def digest(directory: Directory, since: date, until: date, everyone: bool = False) -> Sheet:
    """The digest of the followed companies, unless none is followed or `everyone` is asked for."""
    if since > until:
        raise FinsigError(f"the digest cannot start on {since}, which is after its last day, {until}")
    directory.require_documents()
    watchlist = Watchlist() if everyone else Watchlist.read(directory.lake.store)
    found = published(directory, since, until).on(watchlist)
    dated = found.where(lambda one: one["day"])
    span = f"on {since}" if since == until else f"from {since} to {until}"
    sheet = tell(directory, dated, f"What became public {span}", watchlist)
    undated = len(found) - len(dated)
    return replace(sheet, footnotes=[*sheet.footnotes, wording.left_undated(undated)]) if undated else sheet


def tell(
    directory: Directory, documents: Documents, title: str, watchlist: Watchlist, sought: str = "report or call"
) -> Sheet:
    followed = wording.counted(len(watchlist.companies), "followed company", "followed companies")
    whose = f" of the {followed}" if watchlist.companies else ""
    if not documents:
        return Sheet(title, notes=[f"It was quiet: no {sought}{whose} became public."])
    with ThreadPoolExecutor(1) as thread:
        telling = thread.submit(_tell_calls, directory, documents.calls)
        of_reports, of_calls = _tell_reports(directory, documents.reports), telling.result()
    parts = [*of_reports.parts, *of_calls.parts]
    counts = ((len(documents.reports), "report"), (len(documents.calls), "call"))
    covered = f"This covers {' and '.join(wording.counted(*count) for count in counts if count[0])}{whose}."
    missing = _missing_tables(directory, documents)
    if not parts:
        is_unranked = lacking_in(directory.lake, STORIES, documents.reports)
        is_all_read = not missing and all(one["is_sound"] and not is_unranked(one) for one in documents.reports)
        verdict = "It was quiet: there is no news to quote." if is_all_read else "Not all could be read for news."
        covered = f"{verdict} {covered}"
    return Sheet(
        title, parts, [covered, *missing], of_reports.rows + of_calls.rows, [*of_reports.notes, *of_calls.notes]
    )


def lacking_in(lake: Lake, table: Table, reports: Sequence[Row], counts_failures: bool = True) -> Callable[[Row], bool]:
    """Tells which of the reports are sound and not yet in the table or, with `counts_failures`, set aside there."""
    sound, built = [report for report in reports if report["is_sound"]], set[str]()
    for partition in {Partition(report["filing_year"], lake.bucket(report["cik"])) for report in sound}:
        footer = lake.read(table, partition, [])
        failed = {key for key, setback in footer.setbacks.items() if setback.reason and counts_failures}
        built |= {key.rpartition("/")[0] for key in footer.ledger.keys() - failed}
    return lambda report: report["is_sound"] and f"{report['cik']}/{report['accession']}" not in built


def _missing_tables(directory: Directory, documents: Documents) -> list[str]:
    needs = {"stories": any(report["is_sound"] for report in documents.reports), "guidance": documents.calls}
    missing = [table for table, is_needed in needs.items() if is_needed and not directory.lake.store.exists(table)]
    return [f"The lake has no {table} yet, which `finsig run` builds." for table in missing]


def _tell_reports(directory: Directory, reports: Sequence[Row]) -> Sheet:
    sound = [report for report in reports if report["is_sound"]]
    where = matching(sound, "filing_year", "cik", "accession")
    found = stories.gravest(directory.database, f"{where} AND NOT suspect AND NOT {stories.IS_RETOLD}", _STORIES)
    stories.add_sentences(directory.database, found)
    tellers = {_words(story): story["cik"] for story in reversed(found)}
    by_company: dict[int, list[Row]] = defaultdict(list)
    partners: dict[int, dict[str, None]] = defaultdict(dict)
    for story in found:  # Companies that file together often have one text, which is told once.
        if (teller := tellers[_words(story)]) == story["cik"]:
            by_company[teller].append(story)
        else:
            partners[teller][directory.owner(story["cik"]).name] = None
    parts = []
    for cik, own in by_company.items():
        company, sources = directory.owner(cik), list(dict.fromkeys(map(wording.report_source, own)))
        places = [f"{wording.form_name(story)} for {story['period_end']}" * (len(sources) > 1) for story in own]
        entries = [stories.entry(story, _LONGEST_QUOTE, place) for story, place in zip(own, places, strict=True)]
        notes = [f"Filed together with {' and '.join(partners[cik])}."] if partners[cik] else []
        parts.append(Part(company.title, entries, notes, sources, company.page))
    rows = [stories.as_row(directory.owner(story["cik"]), story) for story in found]
    return Sheet("", parts, list(_untold(directory, reports, {story["cik"] for story in found})), rows)


def _words(story: Row) -> tuple[object, ...]:
    return story["accession"], story["text"], story["prior_text"]


def _untold(directory: Directory, reports: Sequence[Row], told: set[int]) -> Iterator[str]:
    silent = [report for report in reports if report["is_sound"] and report["cik"] not in told]
    is_unranked = lacking_in(directory.lake, STORIES, silent)
    for why, some in {
        "Left out, because the text may be wrongly cut": [report for report in reports if report["suspect"]],
        "Not compared with an earlier report": [report for report in reports if report["pairing"] != "paired"],
        "Not yet ranked, or set aside as the view `problems` says": list(filter(is_unranked, silent)),
        "Nothing new": [report for report in silent if not is_unranked(report)],
    }.items():
        if some:
            names = [f"{directory.owner(report['cik']).name} {wording.form_name(report)}" for report in some]
            yield f"{why}: {wording.counted(len(some), 'report')} ({_first_of(names)})."


def _first_of(names: Sequence[str]) -> str:
    return "; ".join([*names[:_NAMED], *["…"] * (len(names) > _NAMED)])


def _tell_calls(directory: Directory, calls: Sequence[Row]) -> Sheet:
    where = matching(calls, "fiscal_year", "call_id")
    revised = guidance.by_call(
        directory.database, f"{where} AND {guidance.IS_MAIN} AND {among('revision', guidance.NEWS)}"
    )
    parts, rows = [], []
    for figures in sorted(revised, key=lambda figures: min(map(guidance.gravity, figures))):
        company = directory.owner(ticker=figures[0]["ticker"])
        figures.sort(key=guidance.gravity)
        title = f"{company.title}: guidance from the {wording.call_name(figures[0])}"
        parts.append(Part(title, guidance.entries(figures, _LONGEST_QUOTE), page=company.page))
        rows += [guidance.as_row(company, figure) for figure in figures]
    steady = sorted({call["call_id"] for call in calls} - {figures[0]["call_id"] for figures in revised})
    note = f"No guidance was found to be cut, withdrawn or raised: {wording.counted(len(steady), 'call')}"
    is_known = steady and directory.lake.store.exists("guidance")
    return Sheet("", parts, [f"{note} ({_first_of(steady)})."] if is_known else [], rows)
