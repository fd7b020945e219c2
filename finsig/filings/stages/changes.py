"""`changes`: what happened to each segment since the prior report."""

from collections.abc import Iterator
from dataclasses import asdict

from finsig.engine.inputs import Inputs
from finsig.engine.stage import Rows, Stage, Value
from finsig.filings import tables
from finsig.filings.compare.change import classify
from finsig.filings.compare.dates import Periods
from finsig.filings.history import Section
from finsig.filings.resources import FilingResources
from finsig.filings.stages.pairs import PAIRS, is_compared
from finsig.filings.stages.segments import both_years, refers_to_segments
from finsig.filings.subject import FILINGS
from finsig.lake.schema import Row


def periods(section: Section) -> Periods:
    return Periods(section.identity.period_end, section.prior.identity.period_end if section.prior else None)


def _build(section: Section, inputs: Inputs[FilingResources]) -> Iterator[Row]:
    texts, prior_texts = ([row["text"] for row in year] for year in both_years(section, inputs))
    best = {row["segment_id"]: row for row in inputs.rows(tables.PAIRS, section) if row["rank"] == 1}
    references = {segment_id: row["prior_segment_id"] for segment_id, row in best.items()}
    for change in classify(texts, prior_texts, references, periods(section)):
        yield asdict(change) | {"relation": best.get(change.segment_id, {}).get("relation")}


def _row_count(section: Section, inputs: Inputs[FilingResources]) -> tuple[int, int]:
    now, before = both_years(section, inputs)
    return len(now), len(now) + len(before)


CHANGES = Stage(
    FILINGS,
    tables.CHANGES,
    step="align",
    version=1,
    inputs={"the pairs": Rows(PAIRS), "the periods": Value(lambda section, _: asdict(periods(section)))},
    covers=is_compared,
    build=_build,
    row_count=_row_count,
    rules={
        "refers to segments that exist": refers_to_segments,
        "has a segment unless removed": lambda row, *_: (row["segment_id"] is None) == (row["change"] == "removed"),
    },
)
