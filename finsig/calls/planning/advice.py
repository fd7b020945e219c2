"""What to say next: the terms that a claim after a given premise would have, and a draft of that claim."""

from typing import NamedTuple

from finsig.calls.claims.terms import Lexicon
from finsig.calls.planning.context import ClaimContext, Planner, choose
from finsig.calls.planning.drafts import with_numbers_marked
from finsig.calls.planning.loading import StoredWriter
from finsig.errors import FinsigError

_LONGEST_PREMISE = 20_000


class RankedTerm(NamedTuple):
    score: float
    term: str
    is_planned: bool
    is_in_premise: bool


def context_of(premise: str, lexicon: Lexicon) -> ClaimContext:
    text = " ".join(premise.encode(errors="replace").decode().split())
    if not 0 < len(text) <= _LONGEST_PREMISE:
        raise FinsigError(f"give a premise of one paragraph: from a word to {_LONGEST_PREMISE:,} characters")
    return ClaimContext(text, lexicon.terms(text))


def rank_terms(context: ClaimContext, planner: Planner) -> list[RankedTerm]:
    probabilities = planner.probabilities([context])
    scored = zip(probabilities[0], planner.labels, choose(probabilities, planner.threshold(False))[0], strict=True)
    ranked = (
        RankedTerm(float(score), term, bool(planned), term in context.premise_terms) for score, term, planned in scored
    )
    return sorted(ranked, reverse=True)


def draft(context: ClaimContext, writer: StoredWriter) -> str:
    (text,) = writer.drafter.drafts([context])
    return with_numbers_marked(text, context.premise)
