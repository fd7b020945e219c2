"""`signals`: the changed, new and removed segments, with their words scored."""

from collections.abc import Iterator

from finsig.engine.inputs import Inputs
from finsig.engine.stage import Rows, Stage, Value
from finsig.filings import tables
from finsig.filings.compare.change import Change
from finsig.filings.compare.signals import highlight_and_rank
from finsig.filings.highlight.highlighter import WordPair, highlight
from finsig.filings.history import Section
from finsig.filings.resources import FilingResources
from finsig.filings.stages.changes import CHANGES, periods
from finsig.filings.stages.pairs import is_compared
from finsig.filings.stages.segments import both_years
from finsig.filings.subject import FILINGS
from finsig.filings.vocabulary import SIGNAL_KINDS
from finsig.lake.schema import Row


def _facts(section: Section) -> dict[str, object]:
    who = section.identity
    return {
        "company": who.company,
        "filed": who.filed,
        "period_end": who.period_end,
        "suspect": section.comparison_is_suspect,
    }


def _changed(section: Section, inputs: Inputs[FilingResources]) -> list[Row]:
    return [row for row in inputs.rows(tables.CHANGES, section) if row["change"] in SIGNAL_KINDS]


def _build(section: Section, inputs: Inputs[FilingResources]) -> Iterator[Row]:
    rows = _changed(section, inputs)
    changes = [Change(row["segment_id"], row["prior_segment_id"], row["change"]) for row in rows]
    highlighter = inputs.resources.highlighter
    signals = highlight_and_rank(changes, *both_years(section, inputs), periods(section), highlighter)
    shared = _facts(section) | {"model": highlighter.name}
    for row, signal in zip(rows, signals, strict=True):
        yield {**row, **shared, **vars(signal)}


def _words_cover(text: str | None, words: list[Row] | None) -> bool:
    if text is None or words is None:
        return text is None and words is None
    return [text[word["start"] : word["end"]] for word in words] == text.split()


def _scores_in_range(row: Row, *_: object) -> bool:
    return all(0 <= word["score"] <= 1 for side in ("words", "prior_words") for word in row[side] or ())


SIGNALS = Stage(
    FILINGS,
    tables.SIGNALS,
    step="highlight",
    version=2,
    inputs={
        "the changes": Rows(CHANGES),
        "the filing": Value(lambda section, _: _facts(section)),
        "the highlighter": Value(lambda _, resources: resources.highlighter.name, ("model",)),
    },
    covers=is_compared,
    build=_build,
    row_count=lambda section, inputs: (len(_changed(section, inputs)),) * 2,
    rules={
        "words reproduce text": lambda row, *_: _words_cover(row["text"], row["words"]),
        "prior_words reproduce prior_text": lambda row, *_: _words_cover(row["prior_text"], row["prior_words"]),
        "scores are between 0 and 1": _scores_in_range,
        "has a reason": lambda row, *_: bool(row["reasons"]),
        "has text unless removed": lambda row, *_: (row["text"] is None) == (row["change"] == "removed"),
    },
    load=lambda resources: highlight(resources.highlighter, [WordPair([], ["loaded"])]),
    runs_own_model=lambda resources: resources.highlighter_place is not None,
    in_worker=True,
)
