"""Statements that companies repeat every year for as long as they are true."""

import re

from finsig.filings.compare.wording import Reading
from finsig.text.lexicon import word_set

_NEAR = r"(?:\w+ ){0,8}?"

_ASSURANCES = {
    "covenant compliance": re.compile(
        rf"(?<!not )\bin compliance with {_NEAR}(?:covenant|ratio|requirement)|covenants? {_NEAR}in compliance"
    ),
    "enough liquidity": re.compile(
        rf"(?<!not be )\b(?:sufficient|adequate) {_NEAR}(?:to (?:meet|fund|satisfy|finance|support)|liquidity)"
    ),
    "no impairment": re.compile(rf"\b(?:no|not) {_NEAR}impair"),
}
_CONDITIONS = word_set("if may could would might whether unless cannot")


def assurances(reading: Reading) -> set[str]:
    sentence = " ".join(reading.tokens)
    matches = {name: pattern.search(sentence) for name, pattern in _ASSURANCES.items()}
    return {
        name for name, match in matches.items() if match and _CONDITIONS.isdisjoint(sentence[: match.start()].split())
    }
