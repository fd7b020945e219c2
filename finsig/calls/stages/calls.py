"""`calls`: the best copy of each call in the catalogue."""

from finsig.calls import tables
from finsig.calls.history import Call
from finsig.calls.resources import CallResources
from finsig.calls.subject import TRANSCRIPTS
from finsig.engine.stage import Stage, Value
from finsig.lake.schema import Row


def _facts(call: Call) -> Row:
    return {
        **call.columns,
        "company": call.facts.company,
        "note": call.facts.note,
        "source_name": call.copy.source_name,
        "call_layout": call.copy.layout,
        "status": "error" if call.reason else "found",
        "reason": call.reason,
        "n_paragraphs": 0 if call.reason else call.copy.n_paragraphs,
    }


def _cik(call: Call, resources: CallResources) -> int | None:
    return resources.filers.cik(call.facts.ticker, call.facts.company)


def was_read(call: Call) -> bool:
    return not call.reason


CALLS = Stage(
    TRANSCRIPTS,
    tables.CALLS,
    step="parse",
    version=2,
    inputs={"the transcript": Value(lambda call, _: _facts(call)), "the filer": Value(_cik)},
    build=lambda call, inputs: [{**_facts(call), "cik": _cik(call, inputs.resources)}],
    row_count=lambda *_: (1, 1),
    rules={
        "has a ticker, a quarter and paragraphs if found": lambda row, *_: (
            row["status"] == "error" or all(row[name] for name in ("ticker", "fiscal_quarter", "n_paragraphs"))
        )
    },
)
