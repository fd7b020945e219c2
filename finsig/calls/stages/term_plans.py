"""`term_plans`: the terms that each claim was expected to have, going by what was said before it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

import numpy as np

from finsig.calls import tables
from finsig.calls.history import Call
from finsig.calls.planning.context import CallRows, ClaimContext, choose
from finsig.calls.planning.loading import load_planner
from finsig.calls.resources import CallResources
from finsig.calls.stages.calls import was_read
from finsig.calls.stages.claims import CLAIMS
from finsig.calls.subject import TRANSCRIPTS
from finsig.config.places import Place
from finsig.engine.inputs import Inputs, SetAside
from finsig.engine.stage import Rows, Stage, Value
from finsig.lake.schema import Row


def _rows_of(call: Call, inputs: Inputs[CallResources], earlier: Sequence[CallRows] = ()) -> CallRows:
    return CallRows(inputs.rows(tables.PARAGRAPHS, call), inputs.rows(tables.CLAIMS, call), earlier)


def _earlier_calls(call: Call, inputs: Inputs[CallResources]) -> Iterator[CallRows]:
    for prior in call.priors:
        with suppress(SetAside):  # One bad call must not cost the plans of the eight calls after it.
            yield _rows_of(prior, inputs)


def _place(call: Call, resources: CallResources) -> Place | None:
    """A call without a date counts as held at the start of the year before its fiscal year."""
    return resources.planners.on(call.facts.held_on or date(max(1, call.year - 1), 1, 1))


def _build(call: Call, inputs: Inputs[CallResources]) -> Iterator[Row]:
    planner = load_planner(_place(call, inputs.resources))
    spoken = _rows_of(call, inputs, list(_earlier_calls(call, inputs)))
    probabilities = planner.probabilities([ClaimContext.before(claim, spoken) for claim in spoken.claims])
    for claim, scores, chosen in zip(
        spoken.claims, probabilities, choose(probabilities, planner.threshold(True)), strict=True
    ):
        best = [index for index in np.argsort(-scores, kind="stable") if chosen[index]]
        yield {
            "paragraph_id": claim["paragraph_id"],
            "predicted_terms": [planner.labels[index] for index in best],
            "scores": scores[best].round(4).tolist(),
            "model": planner.name,
        }


TERM_PLANS = Stage(
    TRANSCRIPTS,
    tables.TERM_PLANS,
    step="plan",
    version=1,
    inputs={
        "the claims": Rows(CLAIMS),
        "the earlier calls": Rows(CLAIMS, of=lambda call: call.priors),
        "the planner": Value(lambda call, resources: resources.planner_names[_place(call, resources)], ("planner",)),
    },
    covers=was_read,
    build=_build,
    row_count=lambda call, inputs: (len(inputs.rows(tables.CLAIMS, call)),) * 2,
    rules={
        "has a term, and a score for each": lambda row, *_: 0 < len(row["predicted_terms"]) == len(row["scores"]),
        "scores are between 0 and 1": lambda row, *_: all(0 <= score <= 1 for score in row["scores"]),
    },
    load=lambda resources: resources.planner.probabilities([ClaimContext("Sales rose.", [])]),
    runs_own_model=lambda resources: any(resources.planners.places),
    in_worker=True,
)
