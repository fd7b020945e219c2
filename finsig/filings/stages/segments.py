"""`segments`: the sentences of each section that was found."""

from collections.abc import Iterator

from finsig.engine.inputs import Inputs
from finsig.engine.stage import Rows, Stage, Value
from finsig.filings import tables
from finsig.filings.history import Section
from finsig.filings.resources import FilingResources
from finsig.filings.stages.sections import SECTIONS, text_of
from finsig.filings.subject import FILINGS
from finsig.lake.schema import Row
from finsig.text.sentences import segment
from finsig.text.shapes import prose_size

_SURELY_PROSE = 100
"""A section with so many runs of plain words and no sentence was not segmented."""


def _build(section: Section, inputs: Inputs[FilingResources]) -> Iterator[Row]:
    text = text_of(section, inputs)
    segments = segment(text)
    if segmenter := inputs.resources.segmenter:
        segments = segmenter.merge(text, segments)
    for segment_id, span in enumerate(segments):
        place = {"segment_id": segment_id, "heading": span.heading, "start": span.start, "end": span.end}
        yield place | {"text": text[span.start : span.end]}


def _row_count(section: Section, inputs: Inputs[FilingResources]) -> tuple[int, int]:
    text = text_of(section, inputs)
    return int(prose_size(text, 0, len(text)) >= _SURELY_PROSE), len(text.split())


def _reproduces_text(row: Row, section: Section, inputs: Inputs[FilingResources]) -> bool:
    text = text_of(section, inputs)
    return row["start"] < row["end"] <= len(text) and text[row["start"] : row["end"]] == row["text"]


def both_years(section: Section, inputs: Inputs[FilingResources]) -> tuple[list[Row], list[Row]]:
    """The segments of a paired section and of its prior, each at the index of its `segment_id`."""
    assert section.prior is not None
    now, before = ([] if year.is_empty else inputs.rows(tables.SEGMENTS, year) for year in (section, section.prior))
    return now, before


def refers_to_segments(row: Row, section: Section, inputs: Inputs[FilingResources]) -> bool:
    ids = row["segment_id"], row["prior_segment_id"]
    return all(index is None or index < len(year) for index, year in zip(ids, both_years(section, inputs), strict=True))


def _load(resources: FilingResources) -> None:
    sample = "Sales rose. Costs fell."
    segments = segment(sample)
    if resources.segmenter:
        resources.segmenter.merge(sample, segments)


SEGMENTS = Stage(
    FILINGS,
    tables.SEGMENTS,
    step="segment",
    version=3,
    inputs={
        "the text": Rows(SECTIONS, only=lambda section: section.copy.digest),
        "the segmenter": Value(lambda _, resources: resources.segmenter and resources.segmenter.name, ("segmenter",)),
    },
    covers=lambda section: bool(section.copy.digest),
    build=_build,
    row_count=_row_count,
    rules={"offsets reproduce the text": _reproduces_text},
    load=_load,
    runs_own_model=lambda resources: resources.segmenter is not None,
)
