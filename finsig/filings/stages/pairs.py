"""`pairs`: each segment's references in the prior report."""

from collections.abc import Iterator
from dataclasses import asdict

from finsig.config.settings import Settings
from finsig.engine.stage import Causes, Inputs, Stage
from finsig.filings import tables
from finsig.filings.compare.align import align
from finsig.filings.history import Section
from finsig.filings.stages.segments import SEGMENTS, both_years, refers_to_segments
from finsig.filings.subject import FILINGS
from finsig.lake.schema import Row


def _depends_on(section: Section, settings: Settings) -> Causes | None:
    if not (prior := section.compared_with):
        return None
    return {
        "the segments": SEGMENTS.fingerprint(section, settings),
        "the prior": SEGMENTS.fingerprint(prior, settings),
        "the thresholds or the encoder": vars(settings.alignment),
    }


def _build(section: Section, inputs: Inputs) -> Iterator[Row]:
    texts, prior_texts = ([row["text"] for row in year] for year in both_years(section, inputs))
    return map(asdict, align(texts, prior_texts, inputs.settings.alignment))


def _row_count(section: Section, inputs: Inputs) -> tuple[int, int]:
    """A sentence that stood word for word in the prior, and surely has a bigram, has a reference."""
    now, before = both_years(section, inputs)
    repeated = {row["text"] for row in before if " of the " in row["text"]}
    return sum(row["text"] in repeated for row in now), len(now) * inputs.settings.max_references


PAIRS = Stage(
    FILINGS,
    tables.PAIRS,
    version=2,
    depends_on=_depends_on,
    build=_build,
    row_count=_row_count,
    rules={"refers to segments that exist": refers_to_segments},
)
