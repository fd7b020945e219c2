"""Decode the bytes of a file whose encoding is unknown."""

import codecs
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from finsig.errors import FinsigError, Unreadable

_STRAY_BYTES = "finsig-cp1252"


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    if error.encoding != "utf-8" and error.end < len(error.object):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _as_cp1252)


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16 or cp1252, with LF line ends. UTF-8 may have stray bytes of cp1252."""
    try:
        return data.decode(json.detect_encoding(data), _STRAY_BYTES).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise Unreadable("the file is binary, not text") from None


def decoded_lines(file: IO[bytes], longest: int) -> Iterator[str]:
    """The lines of a file that may be too large to hold, decoded as by `decode`."""
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    lines = io.TextIOWrapper(file, encoding, _STRAY_BYTES)
    while line := lines.readline(longest + 1):
        if len(line) > longest:
            raise Unreadable(f"a line is over the limit of {longest:,} characters (max_megabytes)")
        yield line


def read_text(path: Path) -> str:
    """Read a file that the user named. If that fails, raise a `FinsigError` that says why."""
    try:
        return decode(path.read_bytes())
    except (OSError, Unreadable) as error:
        raise FinsigError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
