"""`stories`: each piece of news in a filing's item, led by the sentence that tells it best."""

from collections.abc import Iterator

from finsig.engine.inputs import Inputs
from finsig.engine.stage import Rows, Stage, Value
from finsig.filings import tables
from finsig.filings.compare.signals import stories
from finsig.filings.history import Section
from finsig.filings.resources import FilingResources
from finsig.filings.stages.changes import signal_changes
from finsig.filings.stages.facts import identifying_facts, publishing_facts
from finsig.filings.stages.pairs import is_compared
from finsig.filings.stages.rankings import RANKINGS, ranks_of, story_id
from finsig.filings.stages.segments import both_years
from finsig.filings.subject import FILINGS
from finsig.lake.schema import Row


def _facts(section: Section) -> dict[str, object]:
    return identifying_facts(section) | publishing_facts(section)


def _build(section: Section, inputs: Inputs[FilingResources]) -> Iterator[Row]:
    shared = _facts(section) | {"ranker": inputs.resources.ranker.name}
    for story in stories(signal_changes(section, inputs), ranks_of(section, inputs), *both_years(section, inputs)):
        yield {**shared, **vars(story), "story_id": story_id(section, story.rank)}


def _row_count(section: Section, inputs: Inputs[FilingResources]) -> tuple[int, int]:
    count = max((row["story_rank"] for row in inputs.rows(tables.RANKINGS, section)), default=0)
    return count, count


STORIES = Stage(
    FILINGS,
    tables.STORIES,
    step="align",
    version=1,
    inputs={"the rankings": Rows(RANKINGS), "the filing": Value(lambda section, _: _facts(section))},
    covers=is_compared,
    build=_build,
    row_count=_row_count,
    rules={"has a segment": lambda row, *_: bool(row["segment_ids"] or row["removed_segment_ids"])},
)
