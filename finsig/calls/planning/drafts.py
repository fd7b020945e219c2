"""A draft's numbers are a model's guesses unless the premise holds them (section 5.1), so each is marked."""

import re

from finsig.text.words import NUMBER_WORDS

_NUMBER = re.compile(
    rf"""(?:[$€£¥]\ ?|(?<![\w-])-|['’](?=\d))?
    \b(?:[A-Z]{{0,2}}\d(?:[\d,.]*\d)?[A-Za-z]{{0,3}}|{"|".join(sorted(NUMBER_WORDS))})\b
    (?:\ ?%|[\ -](?:percent|thousand|million|billion|trillion|basis\ points|bps|cents)\b)?|\d+""",
    re.I | re.X,
)


def _value(number: str) -> str:
    """With its unit: a premise's 40% does not vouch for $40 million."""
    return re.sub(r"[ ,]|(?<=\w)-", "", number.lower()).replace("percent", "%").replace("basispoints", "bps")


def with_numbers_marked(draft: str, premise: str) -> str:
    held = {_value(number) for number in _NUMBER.findall(premise)}
    return _NUMBER.sub(lambda found: found[0] if _value(found[0]) in held else f"[generated: {found[0]}]", draft)
