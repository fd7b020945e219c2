"""The one declaration of each table. Schemas, checks and the data dictionary all come from here."""

from finsig.lake.tables.calls import CALL_CATALOGUE, CALLS, CLAIMS, PARAGRAPHS, TERM_PLANS
from finsig.lake.tables.filings import CHANGES, FILING_CATALOGUE, FILING_CHANGES, PAIRS, SECTIONS, SEGMENTS, SIGNALS

__all__ = ["CALL_CATALOGUE", "FILING_CATALOGUE", "TABLES"]

TABLES = {
    table.name: table
    for table in (SECTIONS, SEGMENTS, PAIRS, CHANGES, SIGNALS, FILING_CHANGES, CALLS, PARAGRAPHS, CLAIMS, TERM_PLANS)
}
