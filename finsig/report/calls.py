"""What a company's page shows of its calls."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from finsig.lake.query import Database, among
from finsig.lake.schema import Row
from finsig.report import guidance
from finsig.report.companies import Company

_TERMS_SHOWN, _QUARTERS_SHOWN = 12, 8
HELD_CALLS = """
SELECT call_id, held_on, fiscal_year, fiscal_quarter FROM calls WHERE status = 'found' AND {whose}
ORDER BY fiscal_year DESC, fiscal_quarter DESC, call_id
"""
_CLAIMS = """
SELECT fiscal_year || 'Q' || c.fiscal_quarter AS quarter, speaker, lead_in, claim, terms,
       coalesce(predicted_terms, []) AS predicted
FROM (FROM claims WHERE {whose}) c LEFT JOIN (FROM term_plans WHERE {whose}) USING (call_id, paragraph_id, fiscal_year)
ORDER BY quarter DESC, call_id, paragraph_id
"""
_SAYS_LITTLE = frozenset(
    """quarter|business|guidance|range|market|customer|investment|capital|return|long term|near term|basis|basis point
    |year-over-year|offset|lot|trend|flat|call|open|value|industry|support|put|fiscal year|gaap|factor|short|issue|note
    |momentum|underlying|forecasting|execution|investor|shareholder|ramp up|growth|outlook|forecast""".replace(
        "\n    ", ""
    ).split("|")
)
"""Lexicons have these terms, and every company says them, so they are no use as a filter."""


@dataclass(frozen=True)
class Calls:
    held: Sequence[Row] = ()
    """The calls, with the latest first."""
    guided: Sequence[Sequence[Row]] = ()
    """The rows of each call that has guidance, in the same order."""
    claims: Sequence[Row] = ()

    @property
    def metrics(self) -> list[str]:
        main = Counter(row["metric"] for rows in self.guided for row in rows if row["is_main"] and row["metric"])
        return [metric for metric, _ in main.most_common()]

    @property
    def quarters(self) -> list[str]:
        return list(dict.fromkeys(claim["quarter"] for claim in self.claims))[:_QUARTERS_SHOWN]

    @cached_property
    def stated(self) -> Counter[tuple[str, str]]:
        """For each term and quarter, the number of claims that state the term."""
        return Counter((term, claim["quarter"]) for claim in self.claims for term in claim["terms"])

    @cached_property
    def only_predicted(self) -> Counter[tuple[str, str]]:
        """For each term and quarter, the number of claims that were predicted to have the term and do not."""
        return Counter(
            (term, claim["quarter"]) for claim in self.claims for term in {*claim["predicted"]} - {*claim["terms"]}
        )

    @property
    def terms(self) -> list[str]:
        """The telling terms that are stated most often."""
        totals = Counter(term for term, _ in self.stated.elements() if term not in _SAYS_LITTLE)
        return sorted(totals, key=lambda term: (-totals[term], term))[:_TERMS_SHOWN]


def calls_of(database: Database, company: Company) -> Calls:
    if not company.call_tickers:
        return Calls()
    whose = among("ticker", company.call_tickers)
    held, claims = (
        rows.to_pylist() for rows in database.queries([sql.format(whose=whose) for sql in (HELD_CALLS, _CLAIMS)])
    )
    return Calls(held, guidance.by_call(database, whose), claims)
