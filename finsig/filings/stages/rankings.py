"""`rankings`: the ranker's judgement of each changed, new or removed segment."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields

from finsig.engine.inputs import Inputs, SetAside
from finsig.engine.stage import Rows, Stage, Value
from finsig.filings import tables
from finsig.filings.compare.retelling import Telling, retold
from finsig.filings.history import Section
from finsig.filings.rank.ranker import Rank
from finsig.filings.resources import FilingResources
from finsig.filings.stages.changes import SIGNAL_CHANGES, in_order_of, one_for_each_signal, periods, signal_changes
from finsig.filings.stages.pairs import is_compared
from finsig.filings.stages.segments import SEGMENTS, both_years
from finsig.filings.subject import FILINGS
from finsig.lake.schema import Row


def _build(section: Section, inputs: Inputs[FilingResources]) -> Iterator[Row]:
    changes, ranker = signal_changes(section, inputs), inputs.resources.ranker
    now, before = both_years(section, inputs)
    told = retold(
        Telling(section.identity.accession, section.identity.period_end, now), list(_since_prior(section, inputs))
    )
    ranks = ranker.rank(changes, now, before, periods(section), told)
    for change, rank in zip(changes, ranks, strict=True):
        ids = {"segment_id": change.segment_id, "prior_segment_id": change.prior_segment_id}
        yield {**ids, **vars(rank), "ranker": ranker.name}


def _since_prior(section: Section, inputs: Inputs[FilingResources]) -> Iterator[Telling]:
    for report in section.since_prior:
        with suppress(SetAside):
            yield Telling(report.identity.accession, report.identity.period_end, inputs.rows(tables.SEGMENTS, report))


def ranks_of(section: Section, inputs: Inputs[FilingResources]) -> list[Rank]:
    """The rank of each of the section's `signal_changes`, in their order."""
    rows = in_order_of(signal_changes(section, inputs), inputs.rows(tables.RANKINGS, section))
    return [Rank(*(row[field.name] for field in fields(Rank))) for row in rows]


def story_id(section: Section, rank: int) -> str:
    return f"{section.key}/{rank}"


RANKINGS = Stage(
    FILINGS,
    tables.RANKINGS,
    step="align",
    version=2,
    inputs={
        "the changes": SIGNAL_CHANGES,
        "the ranker": Value(lambda _, resources: resources.ranker.name, ("ranker",)),
        "the reports since the prior": (
            Rows(SEGMENTS, of=lambda section: section.since_prior),
            Value(lambda section, _: [report.identity.period_end for report in section.since_prior]),
        ),
    },
    covers=is_compared,
    build=_build,
    row_count=one_for_each_signal,
    rules={
        "has a reason": lambda row, *_: bool(row["reasons"]),
        "a removed segment states no event": lambda row, *_: row["segment_id"] is not None or not row["events"],
    },
    load=lambda resources: resources.ranker,
)
