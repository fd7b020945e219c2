"""`guidance`: what each call guides, and how that differs from the company's earlier calls.

It takes two stages, so that a late call refreshes the comparisons after it and no call is read again.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict

from finsig.calls import tables
from finsig.calls.guidance.guided import Guided
from finsig.calls.guidance.history import compared
from finsig.calls.history import Call
from finsig.calls.resources import CallResources
from finsig.calls.stages.calls import was_read
from finsig.calls.stages.paragraphs import PARAGRAPHS
from finsig.calls.subject import TRANSCRIPTS
from finsig.engine.inputs import Inputs, SetAside
from finsig.engine.stage import Rows, Stage, Value
from finsig.lake.schema import Row
from finsig.text.periods import Period

_MOST_IN_A_PARAGRAPH = 1000


def _own_period(call: Call) -> Period | None:
    """The quarter that the call reports on. Sources may number a fiscal year otherwise than the company does."""
    given, said = call.facts.period, call.copy.said_period
    return said if given and said and said.quarter == given.quarter and abs(said.year - given.year) == 1 else given


def _read(paragraphs: list[Row], period: Period | None, month: int | None) -> list[Guided]:
    from finsig.calls.guidance import tagging  # The encoder's libraries take long to import.
    from finsig.calls.guidance.reading import read_guidance
    from finsig.calls.guidance.speech import Speech

    assert period is not None
    return read_guidance(Speech(paragraphs, period, month), tagging.built_in())


def _find(call: Call, inputs: Inputs[CallResources]) -> Iterator[Row]:
    month = call.facts.held_on.month if call.facts.held_on else None
    found = _read(inputs.rows(tables.PARAGRAPHS, call), _own_period(call), month)
    return ({**asdict(guided), "guidance_id": index} for index, guided in enumerate(found))


def _is_quoted(row: Row, call: Call, inputs: Inputs[CallResources]) -> bool:
    return inputs.rows(tables.PARAGRAPHS, call)[row["paragraph_id"]]["text"][row["start"] : row["end"]] == row["text"]


STATED_GUIDANCE = Stage(
    TRANSCRIPTS,
    tables.STATED_GUIDANCE,
    step="find_guidance",
    version=1,
    inputs={"the transcript": (Rows(PARAGRAPHS), Value(lambda call, _: (call.columns, _own_period(call))))},
    covers=was_read,
    build=_find,
    row_count=lambda call, _: (0, _MOST_IN_A_PARAGRAPH * call.copy.n_paragraphs),
    rules={"text stands at its offsets": _is_quoted},
    load=lambda _: _read([{"paragraph_id": 0, "role": None, "part": "qa", "text": "We expect 1%."}], Period(1, 1), 1),
)


def _earlier(call: Call, inputs: Inputs[CallResources]) -> Iterator[tuple[str, list[Guided]]]:
    for prior in reversed(call.priors):
        with suppress(SetAside):  # One bad call must not cost the guidance of the eight calls after it.
            yield prior.key, list(map(Guided.of, inputs.rows(tables.STATED_GUIDANCE, prior)))


def _compare(call: Call, inputs: Inputs[CallResources]) -> Iterator[Row]:
    earlier = list(_earlier(call, inputs))
    return ({**row, **compared(Guided.of(row), earlier)} for row in inputs.rows(tables.STATED_GUIDANCE, call))


GUIDANCE = Stage(
    TRANSCRIPTS,
    tables.GUIDANCE,
    step="find_guidance",
    version=2,
    inputs={
        "the guided figures": Rows(STATED_GUIDANCE),
        "the earlier calls": Rows(STATED_GUIDANCE, of=lambda call: call.priors),
    },
    covers=was_read,
    build=_compare,
    row_count=lambda call, inputs: (len(inputs.rows(tables.STATED_GUIDANCE, call)),) * 2,
    rules={
        "has a figure unless it is withdrawn": lambda row, *_: (
            (row["low"] is None and row["high"] is None) == (row["revision"] == "withdrawn")
        ),
        "low is not above high": lambda row, *_: None in (row["low"], row["high"]) or row["low"] <= row["high"],
        "prior call is an earlier one": lambda row, call, _: (
            row["prior_call_id"] in (None, *(prior.key for prior in call.priors))
        ),
    },
)
