"""`claims`: the paragraphs that look forward, each split into its claim and its premise."""

from collections.abc import Iterator

from finsig.calls import tables
from finsig.calls.claims.detect import split
from finsig.calls.history import Call
from finsig.calls.stages.paragraphs import PARAGRAPHS
from finsig.calls.subject import TRANSCRIPTS
from finsig.config.settings import Settings
from finsig.engine.stage import Causes, Inputs, Stage
from finsig.lake.schema import Row


def _depends_on(call: Call, settings: Settings) -> Causes | None:
    if call.reason:
        return None
    return {
        "the transcript": (PARAGRAPHS.fingerprint(call, settings), call.columns),
        "the recipe": settings.recipe,
        "the lexicon": settings.term_lexicon.digest,
    }


def _build(call: Call, inputs: Inputs) -> Iterator[Row]:
    terms = inputs.settings.term_lexicon.terms
    for paragraph in inputs.rows(PARAGRAPHS, call):
        if found := split(paragraph["text"], paragraph["role"], inputs.settings.recipe):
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
    version=1,
    depends_on=_depends_on,
    build=_build,
    row_count=lambda call, _: (0, call.copy.n_paragraphs),
    rules={
        "claim and premise make up the paragraph": _keeps_every_word,
        "lead_in opens the paragraph": lambda row, *_: row["text"].startswith(row["lead_in"]) and bool(row["claim"]),
    },
    serves_priors=True,
)
