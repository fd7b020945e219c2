"""`filing_changes`: one row for each filing, with how much of it changed or why that is unknown."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import get_args

from finsig.engine.inputs import Inputs, SetAside
from finsig.engine.stage import Rows, Stage, Value
from finsig.filings import tables
from finsig.filings.compare.change import Change
from finsig.filings.compare.measures import SectionPair, words_of
from finsig.filings.history import Section
from finsig.filings.resources import FilingResources
from finsig.filings.stages.changes import CHANGES, periods
from finsig.filings.stages.facts import public_at
from finsig.filings.stages.segments import both_years
from finsig.filings.subject import FILINGS
from finsig.filings.vocabulary import Kind
from finsig.lake.schema import Row


def _facts(section: Section) -> dict[str, object]:
    return {
        **asdict(section.identity),
        "public_at": public_at(section.identity),
        "prior_accession": section.prior and section.prior.identity.accession,
        "prior_period_end": periods(section).prior_end,
        "pairing": section.pairing,
        "reason": section.reason,
        "suspect": section.comparison_is_suspect,
    }


def _build(section: Section, inputs: Inputs[FilingResources]) -> Iterator[Row]:
    row = _facts(section) | {"ticker": inputs.resources.ticker_of.get(section.identity.cik)}
    try:
        measures = _measures(section, inputs) if section.compared_with else {}
    except SetAside as missing:
        measures = {"pairing": "unusable", "reason": str(missing)}
    yield {**row, **measures}


def _measures(section: Section, inputs: Inputs[FilingResources]) -> Row:
    now, before = ([words_of(row["text"]) for row in year] for year in both_years(section, inputs))
    for whose, report, words in (("this", section, now), ("the prior", section.prior, before)):
        if report and report.found and not any(words):
            return {"pairing": "unusable", "reason": f"{whose} report's text has no sentence"}
    changes = list(map(Change.of, inputs.rows(tables.CHANGES, section)))
    counts = Counter(change.change for change in changes)
    return {
        **SectionPair(now, before, changes).measures(inputs.resources.tone),
        **{f"n_{kind}": counts[kind] for kind in get_args(Kind)},
        "n_segments": len(now),
        "unchanged_share": (counts["unchanged"] + counts["rolled"]) / len(now) if now else None,
    }


FILING_CHANGES = Stage(
    FILINGS,
    tables.FILING_CHANGES,
    step="summarise",
    version=2,
    inputs={
        "the filing or its prior": Value(lambda section, _: _facts(section)),
        "the changes": Rows(CHANGES),
        "the ticker": Value(lambda section, resources: resources.ticker_of.get(section.identity.cik), ("tickers",)),
        "the tone lexicon": Value(
            lambda section, resources: section.compared_with and resources.tone and resources.tone.digest,
            ("tone_lexicon",),
        ),
    },
    build=_build,
    row_count=lambda *_: (1, 1),
    rules={
        "has measures if paired, and else a reason": lambda row, *_: (
            (row["pairing"] == "paired") == ("sim_cosine" in row) == (row["reason"] is None)
        )
    },
)
