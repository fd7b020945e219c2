"""finsig tells analysts what is new in a company's disclosures."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from finsig.compare.texts import compare_texts
    from finsig.filings.extract import read_filing

__all__ = ["compare_texts", "read_filing"]

_HOMES = {"compare_texts": "finsig.compare.texts", "read_filing": "finsig.filings.extract"}


def __getattr__(name: str) -> object:
    """Import on first use, since the command line and the DAGs import this package and must start fast."""
    if name not in _HOMES:
        raise AttributeError(f"module 'finsig' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
