"""`paragraphs`: what was said in each call, and by whom."""

from collections.abc import Iterator

from finsig.calls import tables
from finsig.calls.history import Call
from finsig.calls.subject import TRANSCRIPTS
from finsig.engine.stage import Inputs, Stage
from finsig.lake.schema import Row


def _build(call: Call, inputs: Inputs) -> Iterator[Row]:
    assert call.copy.digest is not None
    spoken = inputs.catalogued(TRANSCRIPTS.catalogue, "paragraphs", call, call.copy.year, call.copy.digest)
    return ({**paragraph, "paragraph_id": at} for at, paragraph in enumerate(spoken))


PARAGRAPHS = Stage(
    TRANSCRIPTS,
    tables.PARAGRAPHS,
    version=1,
    depends_on=lambda call, _: None if call.reason else {"the text": call.copy.digest},
    build=_build,
    row_count=lambda call, _: (call.copy.n_paragraphs,) * 2,
    rules={"text has words with single spaces": lambda row, *_: "" not in row["text"].split(" ")},
    serves_priors=True,
)
