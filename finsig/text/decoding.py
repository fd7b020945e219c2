"""Decode the bytes of a file whose encoding is unknown."""

from pathlib import Path

from charset_normalizer import from_bytes

from finsig.errors import FinsigError, Unreadable

# The encodings that EDGAR serves and editors save. Given all encodings, the detector reads cp1252 as Baltic.
ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252", "latin_1"]


def decode(data: bytes) -> str:
    """The text of a file, with LF line ends."""
    best = from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False).best()
    if best is None:
        raise Unreadable("the file is binary, not text")
    return str(best).replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    """Read a file that the user named. If that fails, raise a `FinsigError` that says why."""
    try:
        return decode(path.read_bytes())
    except (OSError, Unreadable) as error:
        raise FinsigError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
