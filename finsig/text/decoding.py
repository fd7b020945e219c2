"""Decode the bytes of a file whose encoding is unknown."""

import codecs
import json
from pathlib import Path

from finsig.errors import FinsigError

_STRAY_BYTES = "finsig-cp1252"


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _as_cp1252)


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16 or cp1252, with LF line ends. UTF-8 may have stray bytes of cp1252."""
    return data.decode(json.detect_encoding(data), _STRAY_BYTES).replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    """Read a file that the user named. If that fails, raise a `FinsigError` that says why."""
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise FinsigError(f"cannot read {path}: {error.strerror}") from None
