"""`signals`: the changed, new and removed segments, joined with their ranks and their words' scores."""

from collections.abc import Iterator

from finsig.engine.inputs import Inputs
from finsig.engine.stage import Rows, Stage, Value
from finsig.filings import tables
from finsig.filings.compare.signals import passage
from finsig.filings.history import Section
from finsig.filings.resources import FilingResources
from finsig.filings.stages.changes import CHANGES, in_order_of, one_for_each_signal, signal_changes
from finsig.filings.stages.facts import identifying_facts, publishing_facts
from finsig.filings.stages.highlights import HIGHLIGHTS
from finsig.filings.stages.pairs import is_compared
from finsig.filings.stages.rankings import RANKINGS, story_id
from finsig.filings.stages.segments import both_years
from finsig.filings.subject import FILINGS
from finsig.lake.schema import Row


def _build(section: Section, inputs: Inputs[FilingResources]) -> Iterator[Row]:
    changes, shared = signal_changes(section, inputs), identifying_facts(section) | publishing_facts(section)
    parts = (
        in_order_of(changes, inputs.rows(table, section))
        for table in (tables.CHANGES, tables.RANKINGS, tables.HIGHLIGHTS)
    )
    for change, compared, ranked, highlighted in zip(changes, *parts, strict=True):
        own = {**passage(change, *both_years(section, inputs)), "story_id": story_id(section, ranked["story_rank"])}
        yield {**shared, **compared, **ranked, **highlighted, **own}


def _words_cover(text: str | None, words: list[Row] | None) -> bool:
    if text is None or words is None:
        return text is None and words is None
    return [text[word["start"] : word["end"]] for word in words] == text.split()


SIGNALS = Stage(
    FILINGS,
    tables.SIGNALS,
    step="highlight",
    version=3,
    inputs={
        "the highlights": Rows(HIGHLIGHTS),
        "the filing": Value(lambda section, _: identifying_facts(section)),
        "the rankings": Rows(RANKINGS),
        "the form or the time of filing": Value(lambda section, _: publishing_facts(section)),
        "the changes": Rows(CHANGES),
    },
    covers=is_compared,
    build=_build,
    row_count=one_for_each_signal,
    rules={
        "words reproduce text": lambda row, *_: _words_cover(row["text"], row["words"]),
        "prior_words reproduce prior_text": lambda row, *_: _words_cover(row["prior_text"], row["prior_words"]),
        "has text unless removed": lambda row, *_: (row["text"] is None) == (row["change"] == "removed"),
    },
    in_worker=True,
)
