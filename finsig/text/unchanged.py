"""The sentences by which a quarterly report says that it has nothing to add to the annual report.

Such a formula may stand in one sentence with news. So a sentence counts only if all its words are the formula's.
"""

import re

from finsig.text.lexicon import FUNCTION_WORDS, word_set
from finsig.text.periods import MONTHS

_REPORT = r"(?:10\W?K|annual\s+report|previously\s+(?:disclosed|reported|described))"
_NO_CHANGE = re.compile(
    rf"""\b(?:no|not\s+(?:\w+\s+){{0,2}}any)\s+(?:\w+\s+){{0,3}}?(?:changes?|developments?|updates?|additions?)\b
      | \bnot\s+(?:\w+ly\s+)?(?:changed|differ\w*) | \bno\s+new\s+risk
      | \b(?:unchanged|the\s+same|remain\s+current)\b.*{_REPORT} | {_REPORT}.*\b(?:unchanged|remain\s+current)""",
    re.I | re.X,
)
_OWN_WORDS = word_set(
    """no not any there been have has had were was are is be being we our us its company registrant management believe
    believes aware except other than set forth below above herein elsewhere following follows material materially
    significant significantly substantially substantive change changes changed unchanged same differ differs different
    development developments update updates updated updating addition additions additional new remain remains current
    currently respect respects regarding relating related concerning risk risks factor factors uncertainties
    disclosure disclosures disclose disclosed described describes description discussed discusses discussion reported
    presented provided included includes including contained contains identified outlined listed noted found stated
    previously prior recent recently most last latest annual quarterly report reports form part item items section
    caption heading titled entitled filed filing filings securities exchange commission sec fiscal year years quarter
    period periods month months week weeks ended ending end date first second third three six nine since during
    through time future information legal proceedings proceeding matters litigation market exposure exposures
    quantitative qualitative critical accounting policies estimates contractual obligations commitments internal
    control controls financial reporting occurred affected affect affecting reasonably likely covered you should
    carefully consider read review see refer reference please conjunction together detailed complete could may can
    would adversely adverse business condition results operations operating cash flows only ones facing face faces
    known presently deem deemed immaterial also supplement supplements supplemented incorporated investors such those
    these this which
    revisions investing investment common stock shares involves high degree subject many various number result effect
    occurrence cause trading price decline harm analysis statements statement note notes consolidated condensed
    unaudited contingencies commitments forward looking cautionary ii inc corp corporation group fy"""
)
_FORMULA = _OWN_WORDS | FUNCTION_WORDS | MONTHS.keys()
_FILERS_NAME = re.compile(
    r"""(?:(?<=[a-z,][ ])|^) (?:[A-Z][\w&.,-]*+[ ]?){1,6}
        (?=['’]s?\s | (?:\d{4}[ ])?(?:Annual[ ]Report|Form[ ]10) | (?:believes|is[ ]not|has[ ](?:not|had[ ]no))\b)""",
    re.X,
)
_POINTS_BACK = re.compile(rf"{_REPORT}|\b(?:item\s+\d|notes?\s+\d|risks\b|risk\s+factors|reports?\b)", re.I)


def says_no_change(sentence: str) -> bool:
    return _NO_CHANGE.search(sentence) is not None and _is_all_formula(sentence)


def only_points_back(sentence: str) -> bool:
    """Whether the sentence does no more than refer to what another report or item has said."""
    return _POINTS_BACK.search(sentence) is not None and _is_all_formula(sentence)


def _is_all_formula(sentence: str) -> bool:
    """Whether the sentence has only words that such notices have, and perhaps the filer's name."""
    words = re.findall(r"(?<![\w’'-])[a-z]{2,}", _FILERS_NAME.sub(" ", sentence).lower())
    return _FORMULA.issuperset(words) and not re.search(r"\$ ?\d|\d ?%", sentence)
