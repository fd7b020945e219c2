"""`claims`: the paragraphs that look forward, each split into its claim and its premise."""

from collections.abc import Iterator
from itertools import pairwise

from finsig.calls import tables
from finsig.calls.claims.detect import split
from finsig.calls.history import Call
from finsig.calls.resources import CallResources
from finsig.calls.stages.calls import was_read
from finsig.calls.stages.paragraphs import PARAGRAPHS
from finsig.calls.subject import TRANSCRIPTS
from finsig.engine.inputs import Inputs
from finsig.engine.stage import Rows, Stage, Value
from finsig.lake.schema import Row


def _build(call: Call, inputs: Inputs[CallResources]) -> Iterator[Row]:
    terms = inputs.resources.lexicon.terms
    for before, paragraph in pairwise([{"text": ""}, *inputs.rows(tables.PARAGRAPHS, call)]):
        if found := split(paragraph["text"], paragraph["role"], inputs.resources.claim_recipe, before["text"]):
            yield {
                **paragraph,
                **vars(found),
                "terms": terms(found.claim),
                "premise_terms": terms(found.premise),
                "lead_in_terms": terms(found.lead_in),
            }


def _keeps_every_word(row: Row, *_: object) -> bool:
    return sorted(f"{row['claim']} {row['premise']}".split()) == sorted(row["text"].split())


CLAIMS = Stage(
    TRANSCRIPTS,
    tables.CLAIMS,
    step="find_claims",
    version=2,
    inputs={
        "the transcript": (Rows(PARAGRAPHS), Value(lambda call, _: call.columns)),
        "the recipe": Value(lambda _, resources: resources.claim_recipe, ("claim_recipe",)),
        "the lexicon": Value(lambda _, resources: resources.lexicon.digest, ("terms",)),
    },
    covers=was_read,
    build=_build,
    row_count=lambda call, _: (0, call.copy.n_paragraphs),
    rules={
        "claim and premise make up the paragraph": _keeps_every_word,
        "lead_in opens the paragraph": lambda row, *_: row["text"].startswith(row["lead_in"]) and bool(row["claim"]),
    },
    load=lambda resources: split("We expect growth.", None, resources.claim_recipe),
)
