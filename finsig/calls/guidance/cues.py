"""What the choosers' features have in common: kinds of word, and the words around a figure."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from finsig.calls.guidance.speech import Said, Speech
from finsig.text.lexicon import word_set

_CLASSES = {
    "forecast": """expect expects expecting expected anticipate anticipates anticipating anticipated project projects
        projecting projected forecasting forecasted estimate estimates estimating estimated guiding target targeting
        targeted plan planning planned assume assumes assuming assumed see modeling track believe intend budgeted""",
    "guidance": "guidance outlook guide forecast forecasts expectation expectations projection projections assumptions",
    "future": "will we'll should going it'll would be",
    "past": """was were had grew totaled delivered generated reported came achieved ended finished rose declined
        decreased saw recorded posted improved spent""",
    "earlier": "previous previously prior original originally earlier initial initially guided",
    "compared": "compared compares versus vs than from",
    "effect": """impact impacts impacted headwind headwinds tailwind tailwinds benefit benefits contribute contribution
        accretion accretive dilution dilutive incremental additional add related due drag""",
    "part": "segment segments business businesses division region group unit brand product products",
    "whole": "total consolidated overall company enterprise",
    "raised": """raise raises raised raising increasing increased increase upward bumping boosting lifting lifted
        improving upgrading""",
    "lowered": """lowering lowered reducing reduced reduce cutting cut downward decreasing trimming trimmed reduction
        moderating""",
    "reaffirmed": """reaffirm reaffirms reaffirmed reaffirming reiterate reiterates reiterated reiterating affirm
        affirms affirmed affirming maintain maintains maintained maintaining confirm confirming reconfirm reconfirming
        unchanged consistent keep keeping holding leaving sticking still remain remains continue continues stays
        intact""",
    "narrowed": "narrow narrowed narrowing tighten tightened tightening",
    "initiated": "initiate initiating initiated introduce introducing introduced establish establishing established",
    "updated": "update updated updating revise revised revising adjusting now new",
}
CLASS_OF = {word: name for name, words in _CLASSES.items() for word in word_set(words)}
FORWARD = ("forecast", "guidance", "future")


def classes(words: Iterable[str]) -> list[str]:
    return [CLASS_OF[word] for word in words if word in CLASS_OF]


def steps(count: float) -> int:
    """A count on a coarse scale: 0, 1, 2, 3 to 4, 5 to 7 and so on."""
    return round(2 * math.log1p(abs(count)))


def tagged(tag: str, values: Iterable[object]) -> list[str]:
    return [f"{tag} {value}" for value in values]


def pairs(words: Sequence[str]) -> Iterator[str]:
    return map(" ".join, pairwise(words))


def around(speech: Speech, said: Said, tag: str, reach: int = 3) -> list[str]:
    """The nearest words on each side, one by one and as phrases."""
    features = []
    for side, near in (("<", speech.before(said, reach)), (">", speech.after(said, reach))):
        near = [*near, "."][:reach]
        features += [f"{tag}{side}{place} {word}" for place, word in enumerate(near)]
        features += [f"{tag}{side} {' '.join(near[:count])}" for count in range(2, len(near) + 1)]
    return features


def gap(speech: Speech, one: Said, other: Said) -> list[str]:
    """The words between two things, in the order in which they are said."""
    earlier, later = (one, other) if one.first < other.first else (other, one)
    return speech.words[earlier.last + 1 : later.first]


def distance(figure: Said, other: Said) -> str:
    """On which side of a figure something is said, and how far away."""
    here, there = figure.sentence, other.sentence
    if here is there:
        return "before" if other.first < figure.first else "after"
    if there.is_question:
        return "asked"
    paragraphs = here.paragraph["paragraph_id"] - there.paragraph["paragraph_id"]
    side = "earlier" if there.number < here.number else "later"
    return (
        f"{side} paragraph {min(3, steps(paragraphs))}"
        if paragraphs
        else f"{side} {min(3, steps(here.number - there.number))}"
    )
