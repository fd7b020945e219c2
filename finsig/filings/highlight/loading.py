"""Load a highlighter from a folder or a file."""

import json
from functools import lru_cache
from pathlib import Path

from finsig.config.places import Place
from finsig.errors import FinsigError
from finsig.filings.highlight.builtin import PARAMETERS, FeatureHighlighter
from finsig.filings.highlight.highlighter import Highlighter, WordPair
from finsig.filings.highlight.trained import StoredHighlighter
from finsig.lake.copies import on_disk


def load_highlighter(place: Place | None) -> Highlighter:
    """Load a trained model's folder, a file of fitted parameters or, for None, the built-in highlighter.

    The result is cached until the path is modified.
    """
    path = on_disk(place or PARAMETERS)
    if not path.exists():
        raise FinsigError(f"there is no model at {path}")
    return _load(path.absolute(), path.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _load(path: Path, modified: int) -> Highlighter:
    if path.is_dir():
        return StoredHighlighter(path)
    try:
        highlighter = FeatureHighlighter.from_parameters(json.loads(path.read_bytes()))
        highlighter.score([WordPair([], ["trial"])])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise FinsigError(f"{path} is not a highlighter that this finsig can read: {error!r}") from None
    return highlighter
