"""The formulas in which the items on controls and on lawsuits state their events.

The model of events learnt from MD&As and risk factors, which seldom have them.
"""

import re
from collections.abc import Iterator, Sequence

from finsig.filings.rank.wordings import HYPOTHETICAL
from finsig.filings.vocabulary import Event

_CONTROLS = r"(?:controls?|icfr|procedures)"
_NOT_EFFECTIVE = r"(?:(?:not|no\ longer)\ (?:\w+\ ){0,6}?effective(?:ly)?|ineffective)"
_FORMULAS: dict[Event, tuple[frozenset[str], re.Pattern[str]]] = {
    "internal control": (
        frozenset(["effective", "effectively", "ineffective"]),
        re.compile(
            rf"""\b(?:{_CONTROLS}\b.*|concluded\ that\ they)\ (?:was|were|is|are)\ {_NOT_EFFECTIVE}\b
              | \bnot\ (?:maintain|design|have)(?:\ \w+){{0,2}}\ effective\ (?:\w+\ ){{0,2}}{_CONTROLS}
              | \bnot\ (?:believe|conclude)\b.*\b{_CONTROLS}\b.*\ (?:was|were|is|are)\ effective""",
            re.X,
        ),
    ),
    "lawsuit": (
        frozenset(["class", "situated"]),
        re.compile(
            r"""^(?!.*\b(?:no|not|time\ to\ time|such\ as|including)\b)
                (?=.*\b(?:class\ action|a\ class|similarly\ situated)\b)
                .*\b(?:filed|served|commenced|brought|defending|certified|is\ pending|named\ as|a\ defendant)\b
                (?!.*\bclass\ [a-c]\b)""",
            re.X,
        ),
    ),
}


def plainly_stated(words: Sequence[str]) -> Iterator[Event]:
    for event, (cues, formula) in _FORMULAS.items():
        if not cues.isdisjoint(words) and HYPOTHETICAL.isdisjoint(words) and formula.search(" ".join(words)):
            yield event
