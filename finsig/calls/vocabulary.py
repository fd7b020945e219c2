"""The values of the categorical columns in the tables of calls."""

from typing import Literal

CallLayout = Literal["streetevents", "seeking_alpha", "motley_fool", "dialogue", "table", "alpha_vantage"]
"""The order ranks the sources: of two copies of a call, the one with the earlier layout is kept."""
Role = Literal["management", "analyst", "operator"]
Part = Literal["prepared", "qa"]

MEANINGS = {
    "call_layout": {
        "streetevents": "A transcript from StreetEvents, as text or XML.",
        "seeking_alpha": "A transcript from Seeking Alpha, as text or HTML.",
        "motley_fool": "A transcript from The Motley Fool, as text or HTML.",
        "dialogue": "A text in which each speaker's turn opens with `Name:`.",
        "table": "A row of a parquet, CSV or JSON file.",
        "alpha_vantage": "A reply from Alpha Vantage's API.",
    },
}
