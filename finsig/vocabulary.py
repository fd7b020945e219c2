"""The values of the tables' categorical columns. docs/tables.md explains each."""

from typing import Literal

Layout = Literal["submission", "document", "sraf", "json"]
"""Also the ranking of sources: of two copies of a filing, the earlier kind is kept."""
Status = Literal["found", "elsewhere", "absent", "not_found", "error"]
Method = Literal["item_heading", "pointer", "title", "supplied"]
Pairing = Literal["paired", "no_prior", "gap", "unusable", "amendment"]
Relation = Literal["insignificant", "revised", "mismatched"]
Kind = Literal["unchanged", "rolled", "figures", "reworded", "new", "removed"]

SIGNAL_KINDS: tuple[Kind, ...] = ("figures", "reworded", "new", "removed")
