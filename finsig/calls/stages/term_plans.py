"""`term_plans`: the terms that each claim was expected to have, going by what was said before it."""

from collections.abc import Iterator, Sequence

import numpy as np

from finsig.calls import tables
from finsig.calls.history import Call
from finsig.calls.planning.context import CallRows, ClaimContext, choose
from finsig.calls.planning.loading import load_planner
from finsig.calls.stages.claims import CLAIMS
from finsig.calls.stages.paragraphs import PARAGRAPHS
from finsig.calls.subject import TRANSCRIPTS
from finsig.config.settings import Settings
from finsig.engine.stage import Causes, Inputs, Stage
from finsig.lake.schema import Row


def _depends_on(call: Call, settings: Settings) -> Causes | None:
    if call.reason:
        return None
    return {
        "the claims": CLAIMS.fingerprint(call, settings),
        "the earlier calls": [CLAIMS.fingerprint(prior, settings) for prior in call.priors],
        "the planner": load_planner(settings.planner).name,
    }


def _record(call: Call, inputs: Inputs, earlier: Sequence[CallRows] = ()) -> CallRows:
    return CallRows(inputs.rows(PARAGRAPHS, call), inputs.rows(CLAIMS, call), earlier)


def _build(call: Call, inputs: Inputs) -> Iterator[Row]:
    planner = load_planner(inputs.settings.planner)
    record = _record(call, inputs, [_record(prior, inputs) for prior in call.priors])
    found = planner.probabilities([ClaimContext.before(claim, record) for claim in record.claims])
    for claim, scores, chosen in zip(record.claims, found, choose(found, planner.threshold(True)), strict=True):
        best = [at for at in np.argsort(-scores, kind="stable") if chosen[at]]
        yield {
            "paragraph_id": claim["paragraph_id"],
            "predicted_terms": [planner.labels[at] for at in best],
            "scores": scores[best].round(4).tolist(),
            "model": planner.name,
        }


TERM_PLANS = Stage(
    TRANSCRIPTS,
    tables.TERM_PLANS,
    version=1,
    depends_on=_depends_on,
    build=_build,
    row_count=lambda call, inputs: (len(inputs.rows(CLAIMS, call)),) * 2,
    rules={
        "has a term, and a score for each": lambda row, *_: 0 < len(row["predicted_terms"]) == len(row["scores"]),
        "scores are between 0 and 1": lambda row, *_: all(0 <= score <= 1 for score in row["scores"]),
    },
    in_worker=True,
)
