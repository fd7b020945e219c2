"""Reduce a text to the words that are compared, leaving out what depends only on its layout or source.

Letter case, spacing, quotes, hyphens, accented letters and the signs that SRAF loses (`$`, `%`, `&`) are ignored. A
credit rating keeps its + or -. A number keeps its decimal point, and its minus sign or brackets.
"""

import re
from unicodedata import normalize

from finsig.text.lexicon import word_set

WORD = re.compile(r"\S+")
SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
NUMBER_WORDS = word_set(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred first second third
    fourth fifth"""
)

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"
_TOKEN = re.compile(
    rf"""(?P<word>(?:a{{1,3}}|b{{1,3}}|ccc)[+-](?![\w-])|[a-z]+)
       | \(\ ?\$?\ ?(?P<bracketed>{_NUMBER})(?=(?:\ ?%?\ ?|\ (?:thousand|million|billion))\))
       | (?:(?<=[\s($])|^)(?<!\d\ )[-−–]\$?(?P<negative>{_NUMBER})
       | (?P<like_year>\$\ ?(?:19|20)\d\d|1,9\d\d|2,0\d\d)(?![\d,.]?\d)
       | (?P<number>{_NUMBER})""",
    re.X,
)


def tokens(text: str) -> list[str]:
    """Lower-case words, and numbers without their commas.

    A negative or bracketed number starts with "-". An amount that would look like a year ends in ".0".
    """
    return [
        word
        or (number or (like_year and f"{like_year.lstrip('$ ')}.0") or f"-{bracketed or negative}").replace(",", "")
        for word, bracketed, negative, like_year, number in _TOKEN.findall(normalize("NFC", text).lower())
    ]


def is_number(token: str) -> bool:
    return token[-1].isdigit()


def wording(words: list[str]) -> str:
    """Join tokens without spaces, so that "Company's", "Company s" and "Companys" are equal. Numbers stay apart."""
    return "".join(f"<{word}>" if word[-1].isdigit() else word for word in words)
