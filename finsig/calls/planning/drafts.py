"""Mark each number in a draft that is not in the premise, because the model only guessed it (section 5.1)."""

import re

from finsig.text.words import NUMBER_WORDS

_NUMBER = re.compile(
    rf"""(?:[$€£¥]\ ?|(?<![\w-])-|['’](?=\d))?
    \b(?:[A-Z]{{0,2}}\d(?:[\d,.]*\d)?[A-Za-z]{{0,3}}|{"|".join(sorted(NUMBER_WORDS))})\b
    (?:\ ?%|[\ -](?:percent|thousand|million|billion|trillion|basis\ points|bps|cents)\b)?|\d+""",
    re.I | re.X,
)


def _value(number: str) -> str:
    """Normalise a number and keep its unit, so that 40% in a premise does not match $40 million in a draft."""
    return re.sub(r"[ ,]|(?<=\w)-", "", number.lower()).replace("percent", "%").replace("basispoints", "bps")


def with_numbers_marked(draft: str, premise: str) -> str:
    in_premise = {_value(number) for number in _NUMBER.findall(premise)}
    return _NUMBER.sub(lambda match: match[0] if _value(match[0]) in in_premise else f"[generated: {match[0]}]", draft)
