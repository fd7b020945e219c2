"""`paragraphs`: what was said in each call, and by whom."""

from collections.abc import Iterator

from finsig.calls import tables
from finsig.calls.history import Call
from finsig.calls.resources import CallResources
from finsig.calls.stages.calls import CALLS, was_read
from finsig.calls.subject import TRANSCRIPTS
from finsig.engine.inputs import Inputs
from finsig.engine.stage import Rows, Stage
from finsig.lake.schema import Row


def _build(call: Call, inputs: Inputs[CallResources]) -> Iterator[Row]:
    assert call.copy.digest is not None
    inputs.rows(tables.CALLS, call)  # A call that was set aside has no paragraphs either.
    spoken = inputs.catalogued(tables.CALL_CATALOGUE, "paragraphs", call, call.copy.year, call.copy.digest)
    return ({**paragraph, "paragraph_id": index} for index, paragraph in enumerate(spoken))


PARAGRAPHS = Stage(
    TRANSCRIPTS,
    tables.PARAGRAPHS,
    step="parse",
    version=1,
    inputs={"the text": Rows(CALLS, only=lambda call: call.copy.digest)},
    covers=was_read,
    build=_build,
    row_count=lambda call, _: (call.copy.n_paragraphs,) * 2,
    rules={"text has words with single spaces": lambda row, *_: "" not in row["text"].split(" ")},
)
