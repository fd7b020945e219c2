"""This machine's copies of the models and lexicons that lie on S3."""

import hashlib
import os
import shutil
import time
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from finsig.config.places import Place, S3Path
from finsig.errors import FinsigError

_FRESH_SECONDS = 60
"""A run asks for its models once for each filing, so a listing is trusted for this long."""


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "finsig"


def on_disk(place: Place) -> Path:
    """The file or folder itself, or a copy of it. Each version of it is downloaded once to a machine."""
    return place if isinstance(place, Path) else _copy(place, int(time.monotonic() / _FRESH_SECONDS))


@lru_cache(maxsize=32)
def _copy(place: S3Path, moment: int) -> Path:
    from finsig.lake.s3 import objects, open_object

    found = [listed for listed in objects(place) if ".." not in listed.key.split("/")]
    if not found:
        raise FinsigError(f"there is nothing at {place}")
    folder = cache_folder() / "copies" / hashlib.blake2b(repr((place, found)).encode(), digest_size=10).hexdigest()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            (staged := folder.with_suffix(".part")).mkdir(exist_ok=True)
            for listed in found:
                name = Path(listed.key).name if listed.key == place.key else listed.key.removeprefix(place.prefix)
                (path := staged / name.lstrip("/")).parent.mkdir(parents=True, exist_ok=True)
                source, _ = open_object(S3Path(place.bucket, listed.key, place.endpoint), listed.etag)
                with source, path.open("wb") as target:
                    shutil.copyfileobj(source, target, 1 << 24)
            staged.rename(folder)
    return folder / Path(place.key).name if found[0].key == place.key else folder
