"""The tables of earnings calls."""

from functools import partial
from typing import get_args

import pyarrow as pa

from finsig.calls.vocabulary import Basis, CallLayout, Measure, Metric, Part, Revision, Role
from finsig.lake.columns import DATE, FINGERPRINT, FLOAT, IN_FILE, INT, SOURCE_NAME, TEXT, count
from finsig.lake.schema import Column, Table

_TERMS = pa.list_(TEXT)
_by_fiscal_year = partial(Table, year="fiscal_year")

CALL_ID = Column(
    "call_id",
    TEXT,
    "The call's ticker and fiscal period, such as `AAPL-2024Q1`. If either is unknown, or another call already has "
    "both, the id is `x-` and a hash.",
    required=True,
)
TICKER = Column("ticker", TEXT, "The company's ticker at the time of the call, without an exchange.", required=True)
HELD_ON = Column("held_on", DATE, "The day of the call. Null if no source gives a possible date.")
FISCAL_QUARTER = Column(
    "fiscal_quarter", INT, "The fiscal quarter that the call reports on.", required=True, minimum=1, maximum=4
)
PARAGRAPH_ID = count("paragraph_id", "The paragraph's position in its call, counting from 0.")
SPEAKER = Column("speaker", TEXT, "The speaker's name.")
ROLE = Column(
    "role", TEXT, "The speaker's role in the call. Null if the transcript does not reveal it.", values=get_args(Role)
)
PART = Column(
    "part",
    TEXT,
    "The part of the call: the prepared remarks, or the questions and answers.",
    required=True,
    values=get_args(Part),
)

_SPOKEN = (SPEAKER, ROLE, PART, Column("text", TEXT, "The paragraph's text.", required=True))
_CALL = (
    TICKER.optional("Null if it is unknown."),
    Column("company", TEXT, "The company's name."),
    HELD_ON,
    FISCAL_QUARTER.optional("The partition column `fiscal_year` has the year."),
    SOURCE_NAME,
    Column("call_layout", TEXT, "The layout of the file that the row was read from.", values=get_args(CallLayout)),
    Column("status", TEXT, "Whether the call could be read.", required=True, values=("found", "error")),
    Column("reason", TEXT, "Why the call could not be read. Null if it was read."),
    Column("note", TEXT, "A note that finsig corrected the call's date or period, or that the transcript is a draft."),
    count("n_paragraphs", "The number of the call's rows in `paragraphs`."),
)
_CIK = Column(
    "cik",
    pa.int64(),
    "The company's number at the SEC, which links the call to its filings. Null if it is unknown or in doubt.",
    minimum=1,
)
_PARAGRAPH_KEY = ("call_id", "paragraph_id")

CALLS = _by_fiscal_year("calls", "call", ("call_id",), (CALL_ID, *_CALL, FINGERPRINT, _CIK))
PARAGRAPHS = _by_fiscal_year(
    "paragraphs", "spoken paragraph", _PARAGRAPH_KEY, (CALL_ID, PARAGRAPH_ID, *_SPOKEN, FINGERPRINT)
)
CLAIMS = _by_fiscal_year(
    "claims",
    "paragraph with a forward-looking claim",
    _PARAGRAPH_KEY,
    (
        *(CALL_ID, PARAGRAPH_ID, TICKER, HELD_ON, FISCAL_QUARTER, SPEAKER, ROLE, PART),
        Column(
            "premise",
            TEXT,
            "The paragraph's sentences that are not in the claim. Empty if there are none.",
            required=True,
        ),
        Column(
            "lead_in",
            TEXT,
            "The part of the premise that comes before the claim. A plan uses no later words.",
            required=True,
        ),
        Column("claim", TEXT, "The paragraph's forward-looking sentences.", required=True),
        Column(
            "terms", _TERMS, "The financial terms in the claim, each once, in order of first mention.", required=True
        ),
        Column("premise_terms", _TERMS, "The financial terms in the premise.", required=True),
        Column("lead_in_terms", _TERMS, "The financial terms in the lead-in.", required=True),
        FINGERPRINT,
    ),
)
TERM_PLANS = _by_fiscal_year(
    "term_plans",
    "claim",
    _PARAGRAPH_KEY,
    (
        *(CALL_ID, PARAGRAPH_ID, TICKER, HELD_ON, FISCAL_QUARTER),
        Column(
            "predicted_terms",
            _TERMS,
            "The terms that the planner expected the claim to state, with the most probable first.",
            required=True,
        ),
        Column("scores", pa.list_(pa.float32()), "The probability of each term in `predicted_terms`.", required=True),
        Column("model", TEXT, "The name of the planner that made the prediction.", required=True),
        FINGERPRINT,
    ),
)
_GUIDED = (
    CALL_ID,
    count("guidance_id", "The row's position among the call's guidance, counting from 0."),
    *(TICKER, HELD_ON, FISCAL_QUARTER, PARAGRAPH_ID),
    count("start", "Where `text` starts in the paragraph."),
    count("end", "Where `text` ends in the paragraph."),
    Column(
        "text", TEXT, "The sentence with the figure, and the one with the old figure if there is one.", required=True
    ),
    Column(
        "metric",
        TEXT,
        "What is guided. Null if that cannot be told, and if guidance is withdrawn as a whole.",
        values=get_args(Metric),
    ),
    Column("metric_text", TEXT, "The words that name the metric. They may stand before `text`."),
    Column(
        "measure",
        TEXT,
        "Whether the figure is the metric itself, or its change in percent. Null if guidance is withdrawn.",
        values=get_args(Measure),
    ),
    Column(
        "basis",
        TEXT,
        "`adjusted` also stands for non-GAAP, core, organic and constant currency. Null if the call does not say.",
        values=get_args(Basis),
    ),
    Column(
        "scope",
        TEXT,
        "The segment, product or region, or `unnamed` if its name cannot be told. Null for the whole company.",
    ),
    Column("target_year", INT, "The company's fiscal year that is guided. Null if the period cannot be told."),
    Column("target_quarter", INT, "The fiscal quarter that is guided. Null for a full year.", minimum=1, maximum=4),
    Column("low", FLOAT, "The low end in whole units: 41 for 41%, and negative for a loss. Null for “at most”."),
    Column("high", FLOAT, "The high end. It equals `low` for a point. Null for “at least”."),
    Column("unit", TEXT, "`percent`, or a currency such as `USD`. Null for a count, or where none is said."),
    Column(
        "certainty",
        FLOAT,
        "How sure finsig is of the scope, the metric and the period, and that the words are guidance.",
        required=True,
        minimum=0,
        maximum=1,
    ),
    Column("revision", TEXT, "How the guidance changed. Null if that cannot be told.", values=get_args(Revision)),
    Column("prior_low", FLOAT, "The low end of the guidance that this replaces."),
    Column("prior_high", FLOAT, "The high end of the guidance that this replaces."),
)
_GUIDANCE_KEY = ("call_id", "guidance_id")
STATED_GUIDANCE = _by_fiscal_year(
    "stated_guidance",
    "row of `guidance`, before it is compared with earlier calls",
    _GUIDANCE_KEY,
    (
        *_GUIDED,
        Column("revision_certainty", FLOAT, "The probability that the call states `revision`. It is often near 0."),
        FINGERPRINT,
    ),
)
GUIDANCE = _by_fiscal_year(
    "guidance",
    "figure that a call guides, or guidance that it withdraws or declines to give",
    _GUIDANCE_KEY,
    (
        *_GUIDED,
        Column(
            "prior_call_id",
            TEXT,
            "The earlier call that guided `prior_low` and `prior_high`. Null if only this call gives them.",
        ),
        FINGERPRINT,
    ),
)
CALL_CATALOGUE = _by_fiscal_year(
    "_finsig/catalogue/calls",
    "call in a file that was read",
    ("address", "document"),
    (
        *IN_FILE,
        Column("item", TEXT, "It is always `call`."),
        *_CALL,
        Column("said_year", INT, "The fiscal year that the call's opening words name."),
        Column("said_quarter", INT, "The fiscal quarter that the call's opening words name."),
        Column("paragraphs", pa.list_(pa.struct([(one.name, one.type) for one in _SPOKEN])), "The call's paragraphs."),
        count("length", "The number of characters in the call's paragraphs."),
        Column("digest", TEXT, "A hash of `paragraphs`."),
        Column(
            "sketch",
            pa.list_(INT),
            "Hashes of a sample of the call's phrases, by which another copy of the call is recognised.",
        ),
        FINGERPRINT,
    ),
)
"""Every copy of every call, kept so that `calls` does not depend on the order in which they came."""

TABLES = (CALLS, PARAGRAPHS, CLAIMS, STATED_GUIDANCE, GUIDANCE, TERM_PLANS)
