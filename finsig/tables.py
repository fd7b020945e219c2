"""The one declaration of each table. Schemas, checks and the data dictionary all come from here."""

from finsig.calls.tables import CALLS, CLAIMS, PARAGRAPHS, TERM_PLANS
from finsig.filings.tables import CHANGES, FILING_CHANGES, PAIRS, SECTIONS, SEGMENTS, SIGNALS

TABLES = {
    table.name: table
    for table in (SECTIONS, SEGMENTS, PAIRS, CHANGES, SIGNALS, FILING_CHANGES, CALLS, PARAGRAPHS, CLAIMS, TERM_PLANS)
}
