"""What the scheduled fetches have yet to get. The daily fetch asks for it each day, and it holds up nothing else."""

from collections.abc import Sequence

from pydantic import Field

from finsig.fetch.edgar import EdgarFetch
from finsig.fetch.edgar_listings import ListedReport
from finsig.lake.records import Record
from finsig.lake.store import Store
from finsig.text.periods import Period


class Debts(Record):
    key = "_finsig/receipts/owed.json"
    reports: list[ListedReport] = Field(default_factory=list)
    quarters: list[Period] = Field(default_factory=list)
    """The quarters of calls that a backfill could not finish within Alpha Vantage's limit."""


def settle_debts(store: Store, fetched: EdgarFetch, tried: Sequence[ListedReport]) -> None:
    """Keep what has failed. A failure that was known before no longer counts against the fetch."""
    old = {report.accession for report in Debts.read(store).reports}
    known = [failure for failure in fetched.failures if any(accession in failure for accession in old)]
    fetched.failures = [failure for failure in fetched.failures if failure not in known]
    fetched.notes += [f"Still missing: {failure}" for failure in known]

    def change(debts: Debts) -> None:
        debts.reports = sorted({*debts.reports} - {*tried} | {*fetched.failed})

    Debts.update(store, change)
