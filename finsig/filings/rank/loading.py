"""Load the built-in ranker, or one that `finsig train ranker` made."""

import hashlib
from functools import lru_cache
from pathlib import Path

from safetensors import SafetensorError
from safetensors.numpy import load

from finsig.config.places import Place
from finsig.errors import FinsigError
from finsig.filings.rank.model import Model
from finsig.filings.rank.ranker import Ranker
from finsig.lake.copies import on_disk
from finsig.lake.registry import read_card

WEIGHTS = "ranker.safetensors"
BUILT_IN_WEIGHTS = Path(__file__).with_name(WEIGHTS)


def load_ranker(place: Place | None = None) -> Ranker:
    """Load a trained ranker's folder or, for None, the built-in ranker."""
    if place is None:
        return _load(BUILT_IN_WEIGHTS, None)
    folder = on_disk(place).absolute()
    return _load(folder / WEIGHTS, read_card(folder, "ranker")["name"])


@lru_cache(maxsize=2)
def _load(path: Path, name: str | None) -> Ranker:
    try:
        content = path.read_bytes()
        model = Model.from_parameters(load(content))
    except (OSError, KeyError, SafetensorError) as error:
        raise FinsigError(f"{path} is not a ranker that this finsig can read: {error!r}") from None
    return Ranker(name or f"builtin-{hashlib.blake2b(content, digest_size=4).hexdigest()}", model)
