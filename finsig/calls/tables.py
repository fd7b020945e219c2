"""The tables of earnings calls."""

from functools import partial
from typing import get_args

import pyarrow as pa

from finsig.calls.vocabulary import CallLayout, Part, Role
from finsig.lake.columns import DATE, FINGERPRINT, IN_FILE, INT, SOURCE_NAME, TEXT, count
from finsig.lake.schema import Column, Table

_TERMS = pa.list_(TEXT)
_by_fiscal_year = partial(Table, year="fiscal_year")

CALL_ID = Column(
    "call_id",
    TEXT,
    "The ticker and fiscal period, such as `AAPL-2024Q1`. Where they are unknown or taken, `x-` and a hash.",
    required=True,
)
TICKER = Column("ticker", TEXT, "The company's ticker at the time, without an exchange.", required=True)
HELD_ON = Column("held_on", DATE, "The day of the call. Null where no source gives it.")
FISCAL_QUARTER = Column("fiscal_quarter", INT, "The quarter reported on.", required=True, minimum=1, maximum=4)
PARAGRAPH_ID = count("paragraph_id", "The paragraph's place in its call, from 0.")
SPEAKER = Column("speaker", TEXT, "The speaker's name.")
ROLE = Column("role", TEXT, "Whom the speaker speaks for. Null where that cannot be told.", values=get_args(Role))
PART = Column("part", TEXT, "Prepared remarks, or questions and answers.", required=True, values=get_args(Part))

_SPOKEN = (SPEAKER, ROLE, PART, Column("text", TEXT, "What was said.", required=True))
_CALL = (
    TICKER.optional("Null if unknown."),
    Column("company", TEXT, "Its name."),
    HELD_ON,
    FISCAL_QUARTER.optional("The fiscal year is the partition's."),
    SOURCE_NAME,
    Column("call_layout", TEXT, "The kind of that file.", values=get_args(CallLayout)),
    Column("status", TEXT, "Whether the call could be read.", required=True, values=("found", "error")),
    Column("reason", TEXT, "Why it could not."),
    Column("note", TEXT, "What is amiss with the file: a date or period that was put right, or a draft."),
    count("n_paragraphs", "Its rows in `paragraphs`."),
)
_PARAGRAPH_KEY = ("call_id", "paragraph_id")

CALLS = _by_fiscal_year("calls", "call", ("call_id",), (CALL_ID, *_CALL, FINGERPRINT))
PARAGRAPHS = _by_fiscal_year(
    "paragraphs", "spoken paragraph", _PARAGRAPH_KEY, (CALL_ID, PARAGRAPH_ID, *_SPOKEN, FINGERPRINT)
)
CLAIMS = _by_fiscal_year(
    "claims",
    "paragraph with a forward-looking claim",
    _PARAGRAPH_KEY,
    (
        *(CALL_ID, PARAGRAPH_ID, TICKER, HELD_ON, FISCAL_QUARTER, SPEAKER, ROLE, PART),
        Column("premise", TEXT, "The paragraph's other sentences. Empty if it has none.", required=True),
        Column("lead_in", TEXT, "Those of them that come before the claim. Plans read no more.", required=True),
        Column("claim", TEXT, "The paragraph's forward-looking sentences.", required=True),
        Column("terms", _TERMS, "The financial terms stated in the claim, in order, each once.", required=True),
        Column("premise_terms", _TERMS, "Those in the premise.", required=True),
        Column("lead_in_terms", _TERMS, "Those in the lead-in.", required=True),
        FINGERPRINT,
    ),
)
TERM_PLANS = _by_fiscal_year(
    "term_plans",
    "claim",
    _PARAGRAPH_KEY,
    (
        *(CALL_ID, PARAGRAPH_ID, TICKER, HELD_ON, FISCAL_QUARTER),
        Column("predicted_terms", _TERMS, "The terms that the claim was expected to have, best first.", required=True),
        Column("scores", pa.list_(pa.float32()), "The probability of each.", required=True),
        Column("model", TEXT, "The planner.", required=True),
        FINGERPRINT,
    ),
)
CALL_CATALOGUE = _by_fiscal_year(
    "_finsig/catalogue/calls",
    "call in a file that was read",
    ("address", "document"),
    (
        *IN_FILE,
        Column("item", TEXT, "Always `call`."),
        *_CALL,
        Column("said_year", INT, "The fiscal year that the call's opening names."),
        Column("said_quarter", INT, "The quarter that it names."),
        Column("paragraphs", pa.list_(pa.struct([(one.name, one.type) for one in _SPOKEN])), "All that was said."),
        count("length", "Its characters."),
        Column("digest", TEXT, "A hash of `paragraphs`."),
        Column("sketch", pa.list_(INT), "Hashes of a sample of its phrases, by which another copy is known."),
        FINGERPRINT,
    ),
)
"""Every copy of every call, kept so that `calls` does not depend on the order in which they came."""

TABLES = (CALLS, PARAGRAPHS, CLAIMS, TERM_PLANS)
