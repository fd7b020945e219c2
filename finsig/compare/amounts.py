"""The amounts in a sentence, and which of last year's each one replaces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from finsig.compare import dates
from finsig.text.lexicon import DOWN, UP
from finsig.text.words import SCALES, is_number

_NUMBERED = frozenset(["note", "notes", "item", "page", "pages", "table", "no", "part", "section", "topic", "asu"])
_MOVEMENTS = (UP | DOWN | {"change", "changed"}) - {"loss", "losses"}
_MARK = "#"


@dataclass(frozen=True, slots=True)
class Amount:
    value: float
    scaled: bool
    """It was given in thousands, millions or more."""
    is_movement: bool
    """It is the size of a rise or fall, which swings far more from year to year than a level does."""


def replaced_amounts(before: Sequence[str], now: Sequence[str]) -> Iterator[tuple[Amount, Amount]]:
    """Last year's amount and this year's, wherever the same word leads up to both."""
    (old_words, old), (new_words, new) = _masked(before), _masked(now)
    for block in Indel.opcodes(old_words, new_words).as_matching_blocks():
        for offset in range(0 if block.a == block.b == 0 else 1, block.size):
            if block.a + offset in old:
                yield old[block.a + offset], new[block.b + offset]


def _masked(tokens: Sequence[str]) -> tuple[list[str], dict[int, Amount]]:
    """The tokens with a mark for each amount, and the amounts by their place among them."""
    dated = {at for mention in dates.mentions(tokens) for at in range(mention.start, mention.end)}
    words: list[str] = []
    amounts = {}
    for at, token in enumerate(tokens):
        previous = words[-1] if words else ""
        if at in dated or (token in SCALES and previous == _MARK):
            continue
        if not is_number(token):
            words.append(token)
        elif previous not in _NUMBERED and previous not in dates.MONTHS:
            scale = SCALES.get(tokens[at + 1] if at + 1 < len(tokens) else "", 1)
            following = tokens[at + 1 : at + 4]
            movement = previous not in ("to", "from") and not _MOVEMENTS.isdisjoint([*words[-4:], *following])
            amounts[len(words)] = Amount(float(token) * scale, scale > 1, movement)
            words.append(_MARK)
    return words, amounts
