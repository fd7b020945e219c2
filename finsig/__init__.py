"""finsig tells analysts what is new in a company's disclosures."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from finsig.api import follow, open_lake
    from finsig.filings.compare.texts import compare_texts
    from finsig.filings.reading.extract import read_filing

# Every process that runs finsig's code imports this first, executors too. No dependency may phone home.
os.environ |= {
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "DISABLE_SAFETENSORS_CONVERSION": "1",
}

__version__ = "0.2.0"
__all__ = ["compare_texts", "follow", "open_lake", "read_filing"]

_HOMES = {
    "follow": "finsig.api",
    "open_lake": "finsig.api",
    "compare_texts": "finsig.filings.compare.texts",
    "read_filing": "finsig.filings.reading.extract",
}


def __getattr__(name: str) -> object:
    """Import on first use, since the command line and the DAGs import this package and must start fast."""
    if name not in _HOMES:
        raise AttributeError(f"module 'finsig' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
