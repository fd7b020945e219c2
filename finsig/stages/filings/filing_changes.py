"""`filing_changes`: one row for each filing, with how much of it changed or why that is unknown."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import get_args

from finsig.filings.history import Section
from finsig.lake import tables
from finsig.lake.schema import Row
from finsig.stages.filings.changes import CHANGES, periods
from finsig.stages.filings.subject import FILINGS
from finsig.stages.stage import Inputs, Stage
from finsig.vocabulary import Kind


def _facts(section: Section) -> dict[str, object]:
    return {
        **asdict(section.identity),
        "prior_accession": section.prior and section.prior.identity.accession,
        "prior_period_end": periods(section).prior_end,
        "pairing": section.pairing,
        "reason": section.reason,
        "suspect": section.comparison_is_suspect,
    }


def _build(section: Section, inputs: Inputs) -> Iterator[Row]:
    row = _facts(section)
    if section.compared_with:
        counts = Counter(change["change"] for change in inputs.rows(CHANGES, section))
        segments = counts.total() - counts["removed"]
        row |= {f"n_{kind}": counts[kind] for kind in get_args(Kind)}
        row["n_segments"] = segments
        row["unchanged_share"] = (counts["unchanged"] + counts["rolled"]) / segments if segments else None
    yield row


FILING_CHANGES = Stage(
    FILINGS,
    tables.FILING_CHANGES,
    version=1,
    depends_on=lambda section, settings: {
        "the filing or its prior": _facts(section),
        "the changes": CHANGES.fingerprint(section, settings),
    },
    build=_build,
    row_count=lambda *_: (1, 1),
    rules={
        "has counts if paired, and else a reason": lambda row, *_: (
            (row["pairing"] == "paired") == ("n_segments" in row) == (row["reason"] is None)
        )
    },
)
