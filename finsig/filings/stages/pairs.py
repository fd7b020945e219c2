"""`pairs`: each segment's references in the prior report."""

from collections.abc import Iterator

from finsig.engine.inputs import Inputs
from finsig.engine.stage import Rows, Stage, Value
from finsig.filings import tables
from finsig.filings.compare.align import align
from finsig.filings.compare.encoder import load_encoder
from finsig.filings.history import Section
from finsig.filings.resources import DEFAULT_ENCODER, FilingResources
from finsig.filings.stages.segments import SEGMENTS, both_years, refers_to_segments
from finsig.filings.subject import FILINGS
from finsig.lake.schema import Row


def is_compared(section: Section) -> bool:
    return section.compared_with is not None


def _build(section: Section, inputs: Inputs[FilingResources]) -> Iterator[Row]:
    texts, prior_texts = ([row["text"] for row in year] for year in both_years(section, inputs))
    # A new threshold only relabels the pairs, so the cosines that the table has are used again.
    earlier = inputs.earlier_rows(section, unchanged=("the segments", "the prior", "the encoder"))
    known = {(row["segment_id"], row["prior_segment_id"], row["rouge2"]): row["cosine"] for row in earlier}
    return map(vars, align(texts, prior_texts, inputs.resources.alignment, known))


def _row_count(section: Section, inputs: Inputs[FilingResources]) -> tuple[int, int]:
    """A sentence that stood word for word in the prior, and surely has a bigram, has a reference."""
    now, before = both_years(section, inputs)
    repeated = {row["text"] for row in before if " of the " in row["text"]}
    return sum(row["text"] in repeated for row in now), len(now) * inputs.resources.alignment_identity.max_references


PAIRS = Stage(
    FILINGS,
    tables.PAIRS,
    step="align",
    version=2,
    inputs={
        "the segments": Rows(SEGMENTS),
        "the prior": Rows(SEGMENTS, of=lambda section: section.compared_with),
        "the thresholds or the encoder": Value(
            lambda _, resources: vars(resources.alignment_identity),
            ("encoder", "rouge_threshold", "cosine_threshold", "max_references"),
        ),
        "the encoder": Value(lambda _, resources: resources.alignment_identity.encoder, ("encoder",)),
    },
    covers=is_compared,
    build=_build,
    row_count=_row_count,
    rules={"refers to segments that exist": refers_to_segments},
    load=lambda resources: load_encoder(resources.alignment.encoder),
    runs_own_model=lambda resources: resources.alignment_identity.encoder != DEFAULT_ENCODER,
)
