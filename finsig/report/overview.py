"""What the index shows: the latest digest, each year's biggest changers, and the lake's coverage."""

from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from typing import Any

from finsig.filings.forms import ANNUAL_MDNA
from finsig.filings.items import MDNA
from finsig.lake.query import among
from finsig.lake.watchlist import Watchlist
from finsig.report import stories
from finsig.report.companies import Directory
from finsig.report.digest import digest
from finsig.report.sheet import Sheet

_CHANGERS_SHOWN, _FEWEST_DOCUMENTS, _PARTS_SHOWN = 25, 10, 200
_WEEK = timedelta(days=6)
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
_CHANGERS = f"""
WITH changers AS (
    SELECT cik, accession, item, filing_year, filed, new_word_share + reworded_word_share AS changed, removed_word_share
    FROM filing_changes WHERE {{years}} AND {ANNUAL_MDNA} AND pairing = 'paired' AND NOT suspect
    QUALIFY row_number() OVER (PARTITION BY filing_year ORDER BY changed DESC, accession, cik) <= {_CHANGERS_SHOWN}
)
FROM changers LEFT JOIN (
    SELECT cik, accession, item, coalesce(text, prior_text) AS text, change, segment_ids, removed_segment_ids
    FROM stories WHERE {{years}} AND rank = 1
) USING (cik, accession, item) ORDER BY filing_year DESC, changed DESC, accession, cik
"""
_LATEST_DAYS = f"""
SELECT day FROM (
    SELECT DISTINCT cik, accession, filed AS day FROM filing_changes WHERE pairing = 'paired'
    UNION ALL SELECT cik, call_id, held_on FROM calls
) WHERE day IS NOT NULL AND {{years}} AND {{whose}} ORDER BY day DESC LIMIT {_FEWEST_DOCUMENTS}
"""


def overview(directory: Directory, years: range | None) -> dict[str, Any]:
    changing = _CHANGERS.format(years=among("filing_year", years) if years else "true")
    coverage, of_calls, rows = (
        rows.to_pylist() for rows in directory.database.queries([_COVERAGE, _CALL_COVERAGE, changing])
    )
    changers = defaultdict(list)
    for row in rows:
        address = stories.address(row) if row["text"] else ""
        changers[row["filing_year"]].append(row | {"company": directory.owner(row["cik"]), "address": address})
    return {
        "digest": _latest_digest(directory, years),
        "changers": changers,
        "coverage": coverage,
        "call_coverage": of_calls,
    }


def _latest_digest(directory: Directory, years: range | None) -> Sheet:
    """It covers the last week that has a document, and reaches further back until it has ten."""
    followed = Watchlist.read(directory.lake.store).companies
    conditions = {
        "years": among("year(day)", years) if years else "true",
        "whose": among("cik", followed) if followed else "true",
    }
    if days := [row["day"] for row in directory.database.rows(_LATEST_DAYS.format(**conditions))]:
        sheet = digest(directory, min(days[-1], days[0] - _WEEK), days[0])
        rest = [f"These are the {_PARTS_SHOWN} gravest. `finsig digest` has all."] * (len(sheet.parts) > _PARTS_SHOWN)
        return replace(sheet, parts=sheet.parts[:_PARTS_SHOWN], footnotes=[*rest, *sheet.footnotes])
    return Sheet("There is no digest", notes=["No report with a date has been compared, and no call has a date."])
