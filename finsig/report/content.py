"""What the pages show, read from the lake."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from finsig.filings.forms import ANNUAL, ANNUAL_MDNA, form_of
from finsig.filings.items import ITEMS, MDNA
from finsig.filings.reading.identity import DERIVED_PREFIX
from finsig.filings.vocabulary import SIGNAL_KINDS
from finsig.lake.query import Database
from finsig.lake.schema import Row
from finsig.report import marks
from finsig.report.companies import Company

_TERMS_SHOWN, _CHANGERS_SHOWN = 25, 25
_OF_COMPANY = (
    """SELECT * EXCLUDE (filed, period_end, public_at) FROM signals WHERE cik = {cik}
    ORDER BY importance DESC, segment_id, prior_segment_id""",
    "SELECT accession, item, segment_id, prior_segment_id, change FROM changes WHERE cik = {cik} ORDER BY segment_id",
    """SELECT accession, item, heading, start, "end", text FROM segments WHERE cik = {cik} ORDER BY segment_id""",
    """SELECT * EXCLUDE (accepted_at, public_at) FROM filing_changes WHERE cik = {cik}
    ORDER BY filing_year DESC, period_end DESC, item != '{mdna}', item, accession""",
)
_CLAIMS = """
SELECT fiscal_year || 'Q' || c.fiscal_quarter AS quarter, speaker, lead_in, claim, terms,
       coalesce(predicted_terms, []) AS predicted
FROM claims c LEFT JOIN term_plans USING (call_id, paragraph_id, fiscal_year)
WHERE c.ticker IN ({tickers}) ORDER BY quarter DESC, call_id, paragraph_id
"""
_COVERAGE = f"""
SELECT filing_year AS year, count(*) AS filings, count(DISTINCT cik) AS companies,
       count(*) FILTER (pairing = 'paired') AS paired,
       count(*) FILTER (pairing IN ('no_prior', 'gap')) AS without_prior,
       count(*) FILTER (pairing = 'unusable') AS unusable, count(*) FILTER (pairing = 'amendment') AS amendments,
       count(*) FILTER (pairing = 'paired' AND suspect) AS suspect
FROM filing_changes WHERE item = '{MDNA.number}' GROUP BY ALL ORDER BY year DESC
"""
_CALL_COVERAGE = """
SELECT fiscal_year AS year, count(*) FILTER (status = 'found') AS calls,
       count(DISTINCT ticker) FILTER (status = 'found') AS companies, count(*) FILTER (status = 'error') AS errors
FROM calls GROUP BY ALL ORDER BY year DESC
"""
_CHANGERS = """
WITH changers AS (
    SELECT cik, accession, item, company, ticker, filed::VARCHAR AS filed, sim_cosine, length_change,
           new_word_share + reworded_word_share AS changed, removed_word_share
    FROM filing_changes WHERE filing_year = {year} AND {annual_mdna} AND pairing = 'paired' AND NOT suspect
    ORDER BY changed DESC, accession LIMIT {count}
)
SELECT * FROM changers LEFT JOIN (
    SELECT cik, accession, item, arg_max(coalesce(text, prior_text), importance) AS top_text,
           arg_max(change || ': ' || reasons[1], importance) AS top_reason
    FROM signals WHERE filing_year = {year} GROUP BY ALL
) USING (cik, accession, item) ORDER BY changed DESC, accession
"""


@dataclass(frozen=True)
class FilingView:
    facts: Row
    signals: list[Row]
    """The signals, most important first. `now` and `was` hold this year's and last year's text as HTML."""
    redline: list[marks.RedlineSegment]
    is_pending: bool = False
    """Whether the tables disagree about this filing, because a run has not finished."""

    @property
    def item_name(self) -> str:
        return ITEMS[self.facts["item"]].name

    @property
    def label(self) -> str:
        """What tells it from the company's other sections of that day."""
        form = [] if self._is_annual else [form_of(self.facts["form"]).name]
        return " ".join([*form, *([] if self.facts["item"] == MDNA.number else [self.item_name])])

    @property
    def is_annual_mdna(self) -> bool:
        return self._is_annual and self.facts["item"] == MDNA.number

    @property
    def _is_annual(self) -> bool:
        return form_of(self.facts["form"]) is ANNUAL

    @property
    def edgar(self) -> str | None:
        accession = self.facts["accession"]
        folder = f"https://www.sec.gov/Archives/edgar/data/{self.facts['cik']}/{accession.replace('-', '')}"
        return None if accession.startswith(DERIVED_PREFIX) else f"{folder}/{accession}-index.htm"

    @property
    def headings(self) -> list[str]:
        return list(dict.fromkeys(line.heading for line in self.redline if line.heading))

    @property
    def passages(self) -> list[tuple[str | None, list[marks.RedlineSegment]]]:
        return [(heading, list(lines)) for heading, lines in groupby(self.redline, lambda line: line.heading)]


def filings_of(database: Database, company: Company, years: range | None) -> list[FilingView]:
    """Return the company's filings, newest first. A filing outside `years` has only its facts, for the plot."""
    if company.cik is None:
        return []

    statements = [statement.format(cik=company.cik, mdna=MDNA.number) for statement in _OF_COMPANY]
    scored, *others = database.queries(statements, database.lake.bucket(company.cik))
    changed, segmented, reports = (table.to_pylist() for table in others)
    rows = scored.drop_columns(["words", "prior_words"]).to_pylist()
    for side, text, words in (("now", "text", "words"), ("was", "prior_text", "prior_words")):
        for row, html in zip(rows, marks.shaded([row[text] for row in rows], scored[words]), strict=True):
            row[side] = html
    signals, changes, segments = map(_by_section, (rows, changed, segmented))
    filings = []
    for facts in reports:
        section, prior_section = (facts["accession"], facts["item"]), (facts["prior_accession"], facts["item"])
        is_shown = facts["pairing"] == "paired" and (years is None or facts["filing_year"] in years)
        if is_shown and _tables_agree(changes[section], signals[section], segments[section], segments[prior_section]):
            filings.append(
                FilingView(
                    facts,
                    signals[section],
                    list(marks.redline(changes[section], segments[section], segments[prior_section])),
                )
            )
        else:
            filings.append(FilingView(facts, [], [], is_pending=is_shown))
    return filings


def _by_section(rows: Sequence[Row]) -> dict[tuple[str, str], list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["accession"], row["item"]].append(row)
    return grouped


def _tables_agree(changes: Sequence[Row], signals: Sequence[Row], now: Sequence[Row], before: Sequence[Row]) -> bool:
    kept = sum(change["change"] != "removed" for change in changes)
    priors = [change["prior_segment_id"] for change in changes if change["prior_segment_id"] is not None]
    if not changes or kept != len(now) or max(priors, default=-1) >= len(before):
        return False

    def texts(change: Row) -> tuple[str | None, ...]:
        sides = (now, change["segment_id"]), (before, change["prior_segment_id"])
        return tuple(None if segment_id is None else year[segment_id]["text"] for year, segment_id in sides)

    expected = {texts(change) for change in changes if change["change"] in SIGNAL_KINDS}
    return expected == {(signal["text"], signal["prior_text"]) for signal in signals}


@dataclass(frozen=True)
class Claims:
    rows: list[Row]
    quarters: list[str]
    terms: list[str]
    """The terms that are stated most often."""
    stated: Counter[tuple[str, str]]
    only_predicted: Counter[tuple[str, str]]
    """For each term and quarter, the number of claims that were predicted to have the term and do not."""


def claims_of(database: Database, company: Company) -> Claims | None:
    # A ticker holds only letters, digits and full stops, so it is safe to put into SQL.
    sql = _CLAIMS.format(tickers=", ".join(f"'{ticker}'" for ticker in company.call_tickers))
    rows = database.query(sql).to_pylist() if company.call_tickers else []
    stated = Counter((term, row["quarter"]) for row in rows for term in row["terms"])
    missed = Counter((term, row["quarter"]) for row in rows for term in row["predicted"] if term not in row["terms"])
    totals = Counter(term for term, _ in (stated + stated + missed).elements())
    terms = sorted(totals, key=lambda term: (-totals[term], term))[:_TERMS_SHOWN]
    return Claims(rows, sorted({row["quarter"] for row in rows}), terms, stated, missed) if rows else None


def overview(database: Database, years: range | None) -> dict[str, Any]:
    """Return the coverage, and the companies whose annual MD&A changed most in each of `years`.

    Without `years`, the companies are those of the latest year that has any.
    """
    coverage, of_calls = (rows.to_pylist() for rows in database.queries([_COVERAGE, _CALL_COVERAGE]))
    compared = [row["year"] for row in coverage if row["paired"] > row["suspect"]]
    shown = [year for year in compared if year in years] if years else compared[:1]
    statements = [_CHANGERS.format(year=year, annual_mdna=ANNUAL_MDNA, count=_CHANGERS_SHOWN) for year in shown]
    changers = {year: rows.to_pylist() for year, rows in zip(shown, database.queries(statements), strict=True)}
    return {"coverage": coverage, "call_coverage": of_calls, "changers": changers}
