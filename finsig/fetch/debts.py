"""The downloads that a scheduled fetch has yet to get. They are asked for each day, and hold up nothing else."""

from pydantic import Field

from finsig.fetch.edgar import EdgarFetch
from finsig.fetch.edgar_listings import ListedReport
from finsig.lake.records import Record


class Debts(Record):
    key = "_finsig/receipts/owed-{}.json"
    owed: list[ListedReport] = Field(default_factory=list)

    @staticmethod
    def settle(fetched: EdgarFetch, debts: "Debts") -> None:
        """Keep what has failed. A failure that was known before no longer counts against the fetch."""
        old = {report.accession for report in debts.owed}
        known = [failure for failure in fetched.failures if any(accession in failure for accession in old)]
        fetched.failures = [failure for failure in fetched.failures if failure not in known]
        fetched.notes += [f"Still missing: {failure}" for failure in known]
        debts.owed = sorted(fetched.failed)
