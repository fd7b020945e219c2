"""`segments`: the sentences of each section that was found."""

from collections.abc import Iterator
from dataclasses import asdict

from finsig.config.settings import Settings
from finsig.engine.stage import Causes, Inputs, Stage
from finsig.filings import tables
from finsig.filings.history import Section
from finsig.filings.segmenter.merging import load_segmenter
from finsig.filings.stages.sections import text_of
from finsig.filings.subject import FILINGS
from finsig.lake.schema import Row
from finsig.text.sentences import segment
from finsig.text.shapes import prose_size

_SURELY_PROSE = 100
"""A section with so many runs of plain words and no sentence was not segmented."""


def _depends_on(section: Section, settings: Settings) -> Causes | None:
    if not section.copy.digest:
        return None
    return {
        "the text": section.copy.digest,
        "the segmenter": settings.segmenter and load_segmenter(settings.segmenter).name,
    }


def _build(section: Section, inputs: Inputs) -> Iterator[Row]:
    text = text_of(section, inputs)
    segments = segment(text)
    if inputs.settings.segmenter:
        segments = load_segmenter(inputs.settings.segmenter).merge(text, segments)
    for segment_id, found in enumerate(segments):
        yield asdict(found) | {"segment_id": segment_id, "text": text[found.start : found.end]}


def _row_count(section: Section, inputs: Inputs) -> tuple[int, int]:
    text = text_of(section, inputs)
    return int(prose_size(text, 0, len(text)) >= _SURELY_PROSE), len(text.split())


def _reproduces_text(row: Row, section: Section, inputs: Inputs) -> bool:
    text = text_of(section, inputs)
    return row["start"] < row["end"] <= len(text) and text[row["start"] : row["end"]] == row["text"]


def both_years(section: Section, inputs: Inputs) -> tuple[list[Row], list[Row]]:
    """The segments of a paired section and of its prior, each at the index of its `segment_id`."""
    assert section.prior is not None
    return inputs.rows(SEGMENTS, section), inputs.rows(SEGMENTS, section.prior)


def refers_to_segments(row: Row, section: Section, inputs: Inputs) -> bool:
    ids = row["segment_id"], row["prior_segment_id"]
    return all(one is None or one < len(year) for one, year in zip(ids, both_years(section, inputs), strict=True))


SEGMENTS = Stage(
    FILINGS,
    tables.SEGMENTS,
    version=1,
    depends_on=_depends_on,
    build=_build,
    row_count=_row_count,
    rules={"offsets reproduce the text": _reproduces_text},
    serves_priors=True,
)
