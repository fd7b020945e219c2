"""`sections`: the best copy of each filing in the catalogue."""

from collections.abc import Iterator
from dataclasses import asdict

from finsig.filings.history import Section
from finsig.lake import tables
from finsig.lake.schema import Row
from finsig.stages.stage import Inputs, Stage


def _facts(section: Section) -> dict[str, object]:
    copy = section.copy
    kept = ("source_name", "layout", "status", "reason", "method", "location", "length", "digest")
    return {
        **asdict(section.identity),
        **{name: getattr(copy, name) for name in kept},
        "suspect": section.suspect_reason is not None,
        "suspect_reason": section.suspect_reason,
    }


def _build(section: Section, inputs: Inputs) -> Iterator[Row]:
    yield _facts(section) | {"text": inputs.catalogued_text(section)}


def text_of(section: Section, inputs: Inputs) -> str:
    return inputs.rows(SECTIONS, section)[0]["text"]


SECTIONS = Stage(
    tables.SECTIONS,
    version=1,
    depends_on=lambda section, _: _facts(section),
    build=_build,
    row_count=lambda *_: (1, 1),
    rules={
        "has text if found, and else none": lambda row, *_: bool(row["text"]) == (row["status"] == "found"),
        "has a reason unless found": lambda row, *_: row["status"] == "found" or bool(row["reason"]),
    },
    serves_priors=True,
)
