"""Which sentences look forward, and a paragraph split into its claim and its premise."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from finsig.calls.claims.terms import SEED_WORDS
from finsig.calls.vocabulary import Role
from finsig.config.values import RecipeName
from finsig.text.sentences import sentences

_SEED = re.compile(rf"\b(?:{'|'.join(sorted(SEED_WORDS))})\b", re.I)

_FORECASTS = re.compile(
    r"""\b(?:expects?|anticipates?|foresees?|intends?|predicts?)\b
    | \b(?:is|are|be|'re|'m|am|remains?)\ (?:\w+\ ){0,2}
      (?:expect|anticipat|project|forecast|estimat|target|guid|plann)(?:ed\ (?:to|at|in|for)|ing)\b
    | \b(?:we|I|company)\ (?:now\ |currently\ |still\ |also\ |continue\ to\ )?
      (?:(?:project|forecast|target)s?|plans?\ (?:to|on)|aims?\ to|see\ (?:[\w-]+\ ){1,4}(?:of|between)(?=\ \$))\b
    | \b(?:guidance|outlook|forecast|expectation|goal|target)s?\ (?:[\w%$.-]+\ ){0,7}
      (?:is|are|remains?|assumes?|implies|calls\ for|includes?|reflects?|contemplates)\ (?=.{0,300}(?:\$\d|\d%))
    | \b(?:rais|lower|reaffirm|reiterat|maintain|narrow|increas|updat|tighten|reduc)(?:ed?|ing)?\ (?:[\w-]+\ ){1,7}
      (?:guidance|outlook|forecast)\b
    | \b(?:believe|confident)\b.{0,200}(?:\bwill|'ll)\b
    | \bon\ (?:track|pace)\ (?:to|for)\b""",
    re.I | re.X,
)
# In mid-sentence, "Will" is a name.
_MODALS = re.compile(r"\b(?:will|won't|should|going to|(?:is|are) likely to)\b|'ll\b|\b(?:[Ww]e|I) estimate\b")
_HEDGES = re.compile(r"\b(?:believe|think|estimate|confident)\b.{0,200}\b(?:could|would|can)\b", re.I)
_AMOUNT = re.compile(r"[$€£]\d|\d ?(?:%|percent|million|billion|basis points|bps)|(?:single|double)[- ]digit", re.I)
_MOVEMENT = re.compile(
    r"\b(?:grow(?:th)?|increase|decrease|decline|improve|rise|fall|drop|expand|recover|accelerate|moderate|normalize"
    r"|ramp|reach|exceed|offset|double|launch|open|close|higher|lower|flat|be (?:up|down)|headwind|tailwind|accretive"
    r"|dilutive|persist|invest|reduce|remain (?:strong|weak|robust|stable)|next (?:fiscal )?(?:year|quarter)"
    r"|(?:second|back) half)s?\b",
    re.I,
)
_NO_FORECAST = re.compile(
    r"\b(?:as|like|what|than) (?:you|one|we|I|people)? ?(?:would|might|'d|can|could) ?(?:expect|anticipate)\b"
    r"|\bdid(?:n't| not)? (?:expect|anticipate|foresee|predict)\b|\b(?:hard|difficult|impossible|early) to predict\b"
    r"|\bcan(?:'t|not| not) predict\b|\bwhat to expect\b|\bI(?: will|'ll) (?:\w+ )?cover\b"
    r"|(?:\bwill|'ll|\bgoing to|\bshould) (?:\w+ ){0,2}?"
    r"(?:(?:turn|hand|pass|move|go) (?:to|on|the (?:call|floor)|it|things|over|back|now|through)|discuss|review"
    r"|(?:begin|start) (?:with|by|on)|walk|talk|speak|comment|mention|say|tell|note|notice|recall|remember|refer"
    r"|highlight|conclude|summarize|touch|answer|ask|let|share|close (?:with|by)"
    r"|open (?:it |up )?(?:the (?:call|line|floor)|up|for q|to q)|take (?:you|your|that|the first|questions)"
    r"|(?:provide|give) (?:\w+ ){0,3}(?:detail|color|update|overview|comment)s?)\b"
    r"|\byou(?:'ll| will) (?:see|find|hear) (?:that |this )?(?:on|in) (?:the |our )?(?:slide|page|table|chart|press)",
    re.I,
)
_SAFE_HARBOUR = re.compile(
    r"forward[- ]looking (?:statement|information|comment|remark|in nature)|safe[- ]harbou?r|litigation reform act"
    r"|(?:differ|vary|different) materially|materially (?:differ|vary|from those)|undue reliance|words such as"
    r"|actual results (?:\w+ ){0,3}(?:differ|vary)|risks and uncertainties"
    r"|(?:no|not (?:\w+ ){1,3}|any )(?:obligation|duty|intention) to (?:\w+ ){0,2}(?:update|revise)",
    re.I,
)
_HOUSEKEEPING = re.compile(
    r"\b(?:replay|webcast|reconciliations?|listen-only|conference call|earnings call|press release|website|10-[KQ]|8-K"
    r"|SEC filings?|prepared remarks|Q&A|today's call|this call|unless (?:otherwise|we|stated|noted))\b",
    re.I,
)
_CUE_STEMS = re.compile(
    "expect|anticipat|foresee|intend|predict|project|forecast|estimat|target|guid|plan|aim|outlook|goal|on track"
    "|on pace|will|won['’]t|['’]ll|should|going to|likely|believe|think|confident|future|would|could|we see"
)


def has_seed_word(sentence: str) -> bool:
    """The paper's rule (section 3.1)."""
    return _SEED.search(sentence) is not None


def looks_forward(sentence: str) -> bool:
    """Whether the sentence is a forecast, or is in the future tense and says how much or which way.

    Remarks about running the call count as neither.
    """
    if not _may_look_forward(sentence) or sentence.endswith("?"):
        return False
    plain = _NO_FORECAST.sub("", sentence.replace("’", "'"))
    has_amount = _AMOUNT.search(plain) is not None
    if not has_amount and _SAFE_HARBOUR.search(plain):
        return False
    if _FORECASTS.search(plain):
        return has_amount or not _HOUSEKEEPING.search(plain) or _MOVEMENT.search(plain) is not None
    cue = _MODALS.search(plain) or _HEDGES.search(plain)
    return cue is not None and (
        has_amount or bool(_MOVEMENT.search(plain, cue.start()) and not _HOUSEKEEPING.search(plain))
    )


def _may_look_forward(text: str) -> bool:
    """A quick test that spares most text the slow patterns."""
    return _CUE_STEMS.search(text.lower()) is not None


DETECTORS: dict[RecipeName, Callable[[str], bool]] = {"default": looks_forward, "paper": has_seed_word}


@dataclass(frozen=True)
class ClaimSplit:
    claim: str
    premise: str
    lead_in: str
    """The part of the premise that was said before the claim began."""


def split(paragraph: str, role: Role | None, recipe: RecipeName) -> ClaimSplit | None:
    """Split a paragraph into its claim and its premise, or return None if it makes no claim."""
    if not _may_look_forward(paragraph) or (recipe == "default" and role in ("analyst", "operator")):
        return None
    spoken = [paragraph[start:end] for start, end in sentences(paragraph, 0, len(paragraph))]
    forward = list(map(DETECTORS[recipe], spoken))
    if recipe == "default" and _SAFE_HARBOUR.search(paragraph):
        # The sentences around a disclaimer only list what "we expect" stands for. Real guidance among them has figures.
        forward = [
            is_forward and _AMOUNT.search(sentence) is not None
            for sentence, is_forward in zip(spoken, forward, strict=True)
        ]
    if not any(forward):
        return None
    return ClaimSplit(
        claim=" ".join(sentence for sentence, is_forward in zip(spoken, forward, strict=True) if is_forward),
        premise=" ".join(sentence for sentence, is_forward in zip(spoken, forward, strict=True) if not is_forward),
        lead_in=" ".join(spoken[: forward.index(True)]),
    )
