"""SEC's list of the tickers of companies that still exist."""

import json
from pathlib import Path

from finsig.errors import FinsigError
from finsig.text.decoding import read_text

IN_LAKE = "_raw/company_tickers.json"


def parse_tickers(content: bytes | str) -> dict[str, int]:
    """Map each ticker to its CIK, with a company's main ticker first.

    SEC publishes the list in two forms: as numbered objects, and as a table.
    """
    parsed = json.loads(content)
    if "fields" in parsed:
        rows = [dict(zip(parsed["fields"], row, strict=True)) for row in parsed["data"]]
        return {row["ticker"]: int(row["cik"]) for row in rows}
    return {row["ticker"]: int(row["cik_str"]) for row in parsed.values()}


def read_tickers(path: Path) -> dict[str, int]:
    """Map each ticker in a file to its CIK. Tickers are spelt as in the tables of calls: `BRK.B`."""
    try:
        return {ticker.strip().upper().replace("-", "."): cik for ticker, cik in parse_tickers(read_text(path)).items()}
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise FinsigError(f"{path} is not SEC's company_tickers.json") from None
