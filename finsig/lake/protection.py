"""Keep the files that a user asks for, such as exports and reports, from overwriting a lake's own."""

from collections.abc import Collection
from pathlib import Path

from finsig.errors import FinsigError
from finsig.lake.descriptor import DESCRIPTOR

_OWN_FOLDERS = ("_finsig", "_raw", "_models", "_checks", "_digests")


def refuse_if_in_lake(path: Path, tables: Collection[str]) -> None:
    """This guards any lake, not only the one that the settings name."""
    for target in (path.absolute(), path.resolve()):
        for folder in (target, *target.parents):
            if folder.name in (*tables, *_OWN_FOLDERS) and (folder.parent / DESCRIPTOR).exists():
                raise FinsigError(f"{path} belongs to the lake at {folder.parent}: write it somewhere else")
