"""What to say next: the terms that a claim after a given premise would have, and a draft of that claim."""

from collections.abc import Sequence
from typing import NamedTuple

from finsig.calls.claims.terms import Lexicon
from finsig.calls.planning.context import ClaimContext, Planner, choose
from finsig.calls.planning.drafts import with_numbers_marked
from finsig.calls.planning.loading import StoredWriter
from finsig.errors import FinsigError

_LONGEST_PREMISE = 20_000
_NO_PREMISE = ClaimContext("So.", [])
_TELLING_LIFT = 1.5


class RankedTerm(NamedTuple):
    score: float
    term: str
    is_planned: bool
    is_in_premise: bool
    lift: float
    """How many times as likely the term is after this premise as after one that says nothing."""


def context_of(premise: str, lexicon: Lexicon) -> ClaimContext:
    text = " ".join(premise.encode(errors="replace").decode().split())
    if not 0 < len(text) <= _LONGEST_PREMISE:
        raise FinsigError(f"give a premise of one paragraph: from a word to {_LONGEST_PREMISE:,} characters")
    return ClaimContext(text, lexicon.terms(text))


def rank_terms(context: ClaimContext, planner: Planner) -> list[RankedTerm]:
    probabilities = planner.probabilities([context, _NO_PREMISE])
    planned = choose(probabilities, planner.threshold(False))[0]
    ranked = (
        RankedTerm(float(score), term, bool(is_planned), term in context.premise_terms, float(score / usual))
        for term, (score, usual), is_planned in zip(planner.labels, probabilities.T, planned, strict=True)
    )
    return sorted(ranked, reverse=True)


def pointed_at(ranked: Sequence[RankedTerm]) -> list[str]:
    """The terms that the premise makes clearly more likely, with the greatest gain first."""
    return [one.term for one in sorted(ranked, key=lambda one: -one.lift) if one.lift >= _TELLING_LIFT]


def draft(context: ClaimContext, writer: StoredWriter) -> str:
    (text,) = writer.drafter.drafts([context])
    return with_numbers_marked(text, context.premise)
