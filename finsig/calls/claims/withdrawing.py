"""The words with which a company withdraws its guidance, or declines to give any."""

import re

_GUIDANCE = r"(?:guidance|outlook|forecasts?)"
_QUALIFIER = r"(?:(?!(?:but|because|that|which|to|on|in|with|we)\ |and\ \w+ing\ )[\w'’&,-]{1,30}\ )"
_REFUSES = r"""(?:\bare|\bam|['’]re|['’]m|\bwill|\bis)\ (?:\w+\ )?(?:not|no\ longer|unable)
    | \b(?:won|aren|can)['’]t|\bcannot
    | \b(?:decided|chosen|elected|prudent)\ (?:(?:to\ )?not|against) | \brefrain(?:ing)?\ from | \bdeclin(?:e|ed|ing)
    | \b(?:do|does)(?:\ not|n['’]t)\ (?:plan|intend|have\ (?:\w+\ ){0,2}visibility)"""
_PHRASE = re.compile(
    rf"""\b(?:withdr[ae]w(?:n|ing|al\ of)?|suspen(?:d|ded|ding|sion\ of)|withh[eo]ld(?:ing)?|pull(?:ed|ing)
          |(?:rescind|retract|discontinu|revok)(?:e|ed|ing)?|no\ longer\ expect\ to\ (?:achieve|meet|reach))
      \ (?P<withdrawn>{_QUALIFIER}{{0,9}}?){_GUIDANCE}\b
    | \b(?:our|the|all)\ (?P<passive>{_QUALIFIER}{{0,6}}?){_GUIDANCE}\ (?:(?!that\ |which\ )\S{{1,30}}\ ){{0,8}}?
      (?:(?:is|are|been|was|remains?)\ (?:\w+\ )?(?:withdrawn|suspended)|should\ (?:not|no\ longer)\ be\ relied)
    | (?:{_REFUSES})\ (?:(?:be|going|to|able|prepared|ready|in|a|position|comfortable|yet|currently)\ ){{0,5}}
      (?:(?:provid|giv|(?:re)?issu|offer|reinstat)(?:e|ing)?\ (?P<declined>{_QUALIFIER}{{0,9}}?){_GUIDANCE}
        |guid(?:e|ing)(?=\ for))\b""",
    re.I | re.X,
)
_NOT_MEANT = re.compile(
    r"(?:\bnot|n['’]t|\bnever|\bno (?:plans?|need|reason|intention)|\bif|\bwhether|\blast year,?"
    r"|\b(?:others|peers|competitors|customers|companies)(?! *,| we\b))(?: \w+){0,2} $",
    re.I,
)
_FOR_LACK_OF_RECONCILIATION = re.compile(r"reconcil|unreasonable effort|on a gaap basis", re.I)
_REACH = 60


def withdrawal(sentence: str) -> re.Match[str] | None:
    """Find the phrase. Its last group has the words that say which guidance it is about.

    A standing policy, "we don't give guidance", is no withdrawal. Nor is one that is denied, or is another company's.
    """
    found = None if sentence.endswith("?") else _PHRASE.search(sentence)
    if not found or _FOR_LACK_OF_RECONCILIATION.search(sentence):
        return None
    return None if _NOT_MEANT.search(sentence, max(0, found.start() - _REACH), found.start()) else found
