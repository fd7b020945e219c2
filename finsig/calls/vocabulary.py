"""The values of the categorical columns in the tables of calls."""

from typing import Literal

CallLayout = Literal["streetevents", "seeking_alpha", "motley_fool", "dialogue", "table", "alpha_vantage"]
"""The order ranks the sources: of two copies of a call, the one with the earlier layout is kept."""
Role = Literal["management", "analyst", "operator"]
Part = Literal["prepared", "qa"]
Metric = Literal[
    "revenue",
    "eps",
    "ffo",
    "ebitda",
    "operating_income",
    "net_income",
    "gross_margin",
    "operating_margin",
    "operating_expenses",
    "capex",
    "free_cash_flow",
    "operating_cash_flow",
    "tax_rate",
    "other",
]
Measure = Literal["level", "growth"]
Basis = Literal["gaap", "adjusted"]
Revision = Literal["initiated", "raised", "lowered", "reaffirmed", "narrowed", "widened", "withdrawn"]

MEANINGS = {
    "revision": {
        "initiated": "The call says that it introduces this guidance.",
        "raised": "The figure, or the midpoint of its range, went up. That holds for a cost too.",
        "lowered": "The figure, or the midpoint of its range, went down.",
        "reaffirmed": "The figure is unchanged.",
        "narrowed": "The range is narrower, and its midpoint is not known to have moved.",
        "widened": "The range is wider around the same midpoint.",
        "withdrawn": "The company withdraws this guidance, or declines to give it.",
    },
    "call_layout": {
        "streetevents": "A transcript from StreetEvents, as text or XML.",
        "seeking_alpha": "A transcript from Seeking Alpha, as text or HTML.",
        "motley_fool": "A transcript from The Motley Fool, as text or HTML.",
        "dialogue": "A text in which each speaker's turn opens with `Name:`.",
        "table": "A row of a parquet, CSV or JSON file.",
        "alpha_vantage": "A reply from Alpha Vantage's API.",
    },
}
