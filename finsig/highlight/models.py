"""The highlighter that a setting names."""

import json
from functools import lru_cache
from pathlib import Path

from finsig.errors import FinsigError
from finsig.highlight.builtin import PARAMETERS, FeatureHighlighter
from finsig.highlight.highlighter import Highlighter, WordPair


def load_highlighter(path: Path | None) -> Highlighter:
    """The model at `path`, or the built-in one. It is loaded once, and again if the file changes."""
    path = path or PARAMETERS
    if not path.is_file():
        raise FinsigError(f"there is no model at {path}")
    return _load(path.absolute(), path.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _load(path: Path, modified: int) -> Highlighter:
    try:
        highlighter = FeatureHighlighter.from_parameters(json.loads(path.read_bytes()))
        highlighter.score([WordPair([], ["trial"])])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise FinsigError(f"{path} is not a highlighter that this finsig can read: {error!r}") from None
    return highlighter
