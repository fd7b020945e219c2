"""`sections`: the best copy of each filing in the catalogue."""

from collections.abc import Iterator
from dataclasses import asdict

from finsig.engine.inputs import Inputs
from finsig.engine.stage import Stage, Value
from finsig.filings import tables
from finsig.filings.history import Section
from finsig.filings.resources import FilingResources
from finsig.filings.subject import FILINGS
from finsig.lake.schema import Row

_MOST_LOST = 50


def _facts(section: Section) -> dict[str, object]:
    copy = section.copy
    kept = ("source_name", "layout", "status", "reason", "method", "location", "length", "digest")
    return {
        **asdict(section.identity),
        **{name: getattr(copy, name) for name in kept},
        "suspect": section.suspect_reason is not None,
        "suspect_reason": section.suspect_reason,
    }


def _build(section: Section, inputs: Inputs[FilingResources]) -> Iterator[Row]:
    copy = section.copy
    text = copy.digest and inputs.catalogued(tables.FILING_CATALOGUE, "text", section, copy.filing_year, copy.digest)
    yield _facts(section) | {"text": text, "lost_prose": copy.lost_prose}


def text_of(section: Section, inputs: Inputs[FilingResources]) -> str:
    return inputs.rows(tables.SECTIONS, section)[0]["text"]


SECTIONS = Stage(
    FILINGS,
    tables.SECTIONS,
    step="extract",
    version=1,
    inputs={
        "the filing": Value(lambda section, _: _facts(section)),
        "the lost prose": Value(lambda section, _: section.copy.lost_prose),
    },
    build=_build,
    row_count=lambda *_: (1, 1),
    rules={
        "has text if found, and else none": lambda row, *_: bool(row["text"]) == (row["status"] == "found"),
        "has a reason unless found": lambda row, *_: row["status"] == "found" or bool(row["reason"]),
    },
    cautions={f"lost_prose is at most {_MOST_LOST}": lambda row: (row["lost_prose"] or 0) <= _MOST_LOST},
)
