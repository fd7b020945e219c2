"""`changes`: what happened to each segment since the prior report."""

from collections.abc import Iterator, Sequence

from finsig.engine.inputs import Inputs
from finsig.engine.stage import Rows, Stage, Value
from finsig.filings import tables
from finsig.filings.compare.change import Change, classify
from finsig.filings.compare.dates import Periods
from finsig.filings.compare.updates import without_notices
from finsig.filings.history import Section
from finsig.filings.resources import FilingResources
from finsig.filings.stages.pairs import PAIRS, is_compared
from finsig.filings.stages.segments import SEGMENTS, both_years, refers_to_segments
from finsig.filings.subject import FILINGS
from finsig.filings.vocabulary import SIGNAL_KINDS
from finsig.lake.schema import Row


def periods(section: Section) -> Periods:
    prior_end = section.prior.identity.period_end if section.prior else None
    return Periods(section.identity.period_end, prior_end, section.form.months)


def signal_changes(section: Section, inputs: Inputs[FilingResources]) -> list[Change]:
    """The changes that are signals, in the order of the report, followed by the removed segments."""
    return [Change.of(row) for row in inputs.rows(tables.CHANGES, section) if row["change"] in SIGNAL_KINDS]


def one_for_each_signal(section: Section, inputs: Inputs[FilingResources]) -> tuple[int, int]:
    count = len(signal_changes(section, inputs))
    return count, count


def in_order_of(changes: Sequence[Change], rows: Sequence[Row]) -> list[Row]:
    by_ids = {(row["segment_id"], row["prior_segment_id"]): row for row in rows}
    return [by_ids[change.segment_id, change.prior_segment_id] for change in changes]


def _build(section: Section, inputs: Inputs[FilingResources]) -> Iterator[Row]:
    best = {row["segment_id"]: row for row in inputs.rows(tables.PAIRS, section) if row["rank"] == 1}
    references = {segment_id: row["prior_segment_id"] for segment_id, row in best.items()}
    years = both_years(section, inputs)
    changes = classify(*years, references, periods(section))
    if periods(section).is_interim:
        changes = without_notices(changes, *years, references, section.prior_rule.is_update)
    for change in changes:
        yield vars(change) | {"relation": best.get(change.segment_id, {}).get("relation")}


def _empty_prior(section: Section) -> str | None:
    """A prior without text has no segments that would stand for it in the fingerprint."""
    return section.prior.key if section.prior and section.prior.is_empty else None


def _row_count(section: Section, inputs: Inputs[FilingResources]) -> tuple[int, int]:
    now, before = both_years(section, inputs)
    return len(now), len(now) + len(before)


CHANGES = Stage(
    FILINGS,
    tables.CHANGES,
    step="align",
    version=3,
    inputs={
        "the pairs": Rows(PAIRS),
        "the periods": Value(lambda section, _: {"end": periods(section).end, "prior_end": periods(section).prior_end}),
        "the form": Value(lambda section, _: section.form.name),
        "the prior": Value(lambda section, _: _empty_prior(section)),
    },
    covers=is_compared,
    build=_build,
    row_count=_row_count,
    rules={
        "refers to segments that exist": refers_to_segments,
        "has a segment unless removed": lambda row, *_: (row["segment_id"] is None) == (row["change"] == "removed"),
    },
)


def _what_decides_the_signals(section: Section) -> object:
    return PAIRS.version, CHANGES.version, vars(periods(section)), section.form.name, _empty_prior(section)


SIGNAL_CHANGES = (
    Rows(CHANGES, only=_what_decides_the_signals),
    Rows(SEGMENTS),
    Rows(SEGMENTS, of=lambda section: section.compared_with),
)
"""The input of a stage that reads the `signal_changes`. The thresholds and the encoder have no say in those."""
