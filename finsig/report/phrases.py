"""Turn a user's phrase into a pattern that Python and DuckDB both understand. No character of it is special."""

import re

from finsig.errors import FinsigError
from finsig.text.printing import printable

_LONGEST = 1000
_BETWEEN_WORDS = r"[\s‐‑–—-]+"
_SPELLINGS = {**dict.fromkeys("'’‘", "['’‘ ]"), **dict.fromkeys('"“”', '["“”]')}
"""SRAF's newer files have a space for an apostrophe."""


def pattern_of(phrase: str) -> str:
    """Whole words, with any dash or space between them and any style of quotes, and also their plural."""
    if len(phrase) > _LONGEST:
        raise FinsigError(f"the phrase is over the limit of {_LONGEST:,} characters")
    bare = re.sub(r'^["“]([^"“”]*)["”]$', r"\1", printable(phrase).strip())
    if not (words := [word for word in re.split(_BETWEEN_WORDS, bare) if word]):
        raise FinsigError("the phrase is empty: give the words to look for")
    spelt = _BETWEEN_WORDS.join("".join(_SPELLINGS.get(sign) or re.escape(sign) for sign in word) for word in words)
    start = r"\b" if re.match("[a-zA-Z0-9]", words[0]) else ""
    if re.search("[a-z]{2}[^aeiou]y$", words[-1], re.I | re.A):
        return rf"{start}{spelt[:-1]}(?:y|ies)\b"
    if re.search("[a-zA-Z]{3}$", words[-1]):
        return rf"{start}{spelt}(?:e?s)?\b"
    return start + spelt + (r"\b" if re.search("[a-zA-Z0-9]$", words[-1]) else "")
