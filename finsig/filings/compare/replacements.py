"""Match the amounts of a sentence with those that they replace in last year's. In doubt, an amount has no match."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rapidfuzz.distance import Indel

from finsig.filings.compare.outline import stem
from finsig.filings.compare.wording import Reading
from finsig.text.amounts import FALLS, GAINS, LOSSES, MARK, RISES, Amount, Masked, masked
from finsig.text.lexicon import FILLER, FUNCTION_WORDS, PERIOD_WORDS, word_set
from finsig.text.periods import MONTHS

_IGNORED = (FUNCTION_WORDS | FILLER | PERIOD_WORDS | MONTHS.keys() | word_set("about nearly totaled totaling")) - {
    *("to", "from", "per", "compared", "versus")
}
_CLASSES = dict.fromkeys(RISES | FALLS, "~moved") | dict.fromkeys(GAINS | LOSSES, "~outcome")
_COMPARATIVES = ("from", "compar", "versu")
_CONTEXT = 3


@dataclass(frozen=True, slots=True)
class Replacement:
    old: Amount
    new: Amount

    @property
    def changes_sign(self) -> bool:
        return self.old.value * self.new.value < 0

    @property
    def ratio(self) -> float | None:
        """None from zero, and across a change of sign."""
        return abs(self.new.value / self.old.value) if self.old.value and not self.changes_sign else None

    @property
    def magnitudes(self) -> float:
        """The number of powers of ten by which the size moved. A move to or from zero counts as one."""
        return abs(math.log10(abs(self.new.value / self.old.value))) if self.old.value and self.new.value else 1


def replacements(before: Reading, now: Reading) -> list[Replacement]:
    """Pair the amounts that changed and are of the same thing. Last year's figure, quoted again, is no change."""
    old, new = _outline(before.text), _outline(now.text)
    years_differ = before.years != now.years
    first_positions = {abs(amount.value): position for position, amount in reversed(old.amounts.items())}
    changed = []
    for position, new_position in _matching(old, new):
        earlier, later = old.amounts[position], new.amounts[new_position]
        quoted_from = first_positions.get(abs(later.value), position)
        is_quoted = quoted_from < position or (years_differ and quoted_from != position)
        if not (is_quoted or (years_differ and _is_older(new, new_position))) and _are_alike(
            earlier, later, before, now
        ):
            changed.append(_signed(earlier, later))
    return [pair for pair in changed if pair.old.value != pair.new.value]


def _is_older(sentence: Masked, position: int) -> bool:
    """Whether an amount is a figure of an earlier year, as the second is in "$5 million and $4 million"."""
    if position == min(sentence.amounts):
        return False
    before = sentence.amounts.get(position - 1)
    is_listed = before is not None and before.unit == sentence.amounts[position].unit
    return is_listed or any(word in _COMPARATIVES for word in sentence.words[max(0, position - 3) : position])


def _outline(text: str) -> Masked:
    """Keep the words that say what each amount is. All words of direction become one, and so do gain and loss."""
    words, amounts = masked(text)
    kept = [position for position, word in enumerate(words) if word not in _IGNORED]
    return Masked(
        [_CLASSES.get(words[position]) or stem(words[position]) for position in kept],
        {index: amounts[position] for index, position in enumerate(kept) if position in amounts},
    )


def _matching(old: Masked, new: Masked) -> Iterator[tuple[int, int]]:
    """The positions of the amounts that stand in the same words in both years."""
    for block in Indel.opcodes(old.words, new.words).as_matching_blocks():
        opens = block.a == block.b == 0
        for offset in range(block.size):
            position, new_position = block.a + offset, block.b + offset
            if old.words[position] != MARK:
                continue
            before, after = offset, block.size - offset - 1
            closes = block.a + block.size == len(old.words) and block.b + block.size == len(new.words)
            is_first = position == min(old.amounts) and new_position == min(new.amounts)
            # A sentence's first amount is of its subject. A later amount may be named by the words after it.
            subject_stays = opens or (is_first and _share_subject(old.words[:position], new.words[:new_position]))
            is_named_before = is_first and position > 1 and new.amounts[new_position].unit is not None
            if (
                subject_stays
                and (closes or after >= _CONTEXT or (is_named_before and _ends(old, new, position, new_position)))
            ) or (before >= _CONTEXT and (closes or after >= _CONTEXT)):
                yield position, new_position


def _share_subject(old: list[str], new: list[str]) -> bool:
    return old[-1:] == new[-1:] and len(set(old) ^ set(new)) <= min(1, len(old) // 4)


def _ends(old: Masked, new: Masked, position: int, new_position: int) -> bool:
    """Whether the subject is all that names the amount, in both years: no noun of its own follows it."""
    following = {
        "".join(old.words[position + 1 : position + 2]),
        "".join(new.words[new_position + 1 : new_position + 2]),
    }
    is_result = old.words[position - 1] in ("~moved", "~outcome", "to")
    return is_result or following <= {"", MARK, "to", "~moved", *_COMPARATIVES}


def _are_alike(old: Amount, new: Amount, before: Reading, now: Reading) -> bool:
    """A level is not like a rise, nor a count like a sum, nor a sum like one whose "millions" stand in a heading."""
    bare = min(old, new, key=lambda amount: amount.scale)
    lost_scale = bare.scale == 1 != max(old.scale, new.scale) and abs(bare.value) < 10_000 and bare.value != 0
    lost_unit = any(amount.unit is None and not {*"$%"} & {*year.text} for amount, year in ((old, before), (new, now)))
    same_unit = old.unit == new.unit or (lost_unit and before.letters == now.letters)
    may_be_marks = before.letters != now.letters and all(
        one.unit is None and one.value in range(10) for one in (old, new)
    )
    return not may_be_marks and same_unit and not lost_scale and bool(old.movement) == bool(new.movement)


def _signed(old: Amount, new: Amount) -> Replacement:
    """A fall is negative, and so is a loss beside a gain or a minus. A loss that only grew keeps its written sign."""
    turned = old.outcome * new.outcome < 0 or min(old.value, new.value) < 0

    def signed(amount: Amount) -> Amount:
        is_negative = amount.movement < 0 or (turned and amount.outcome < 0)
        return replace(amount, value=-abs(amount.value) or 0.0) if is_negative else amount

    return Replacement(signed(old), signed(new))
