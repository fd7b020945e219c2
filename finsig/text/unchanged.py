"""The sentences by which a quarterly report says that it has nothing to add to the annual report."""

import re

_REPORT = r"(?:10\W?K|annual\s+report|previously\s+(?:disclosed|reported|described))"
_NO_CHANGE = re.compile(
    rf"""\b(?:no|not\s+(?:been\s+|had\s+|aware\s+of\s+|experienced\s+|identified\s+)?any)\s+(?:\w+\s+){{0,2}}?
            (?:material|significant)\w*\s+(?:\w+\s+)?(?:changes?|developments?|updates?|additions?)\b
      | \bnot\s+(?:(?:material|significant)ly\s+)?changed\b(?:\s+(?:material|significant)ly|.*(?:since|from))
      | \bnot\s+(?:differ\s+materially|materially\s+differ)\w*\s+from\b.*{_REPORT}
      | \bno\s+changes?\s+(?:to|in|from)\b.*{_REPORT}""",
    re.I | re.X,
)
_REFERS_BACK = re.compile(
    rf"""\b(?:consider|see|refer|reference|review|read|discuss\w+|descri\w+|disclosed|set\s+forth|included|contained
        | identified|supplement\w*|update\w*)\b.*{_REPORT}
      | {_REPORT}.*\b(?:describes|includes|contains|discusses|sets\s+forth)\b
      | \bnot\s+the\s+only\s+(?:risks|ones) | ^additional\s+risks\b.*\bknown""",
    re.I | re.X,
)
_ADDS_SOMETHING = re.compile(
    r"\$ ?\d|\d (?:million|billion)|\b(?:except|other\s+than|but|however)\b[^.]*\b(?:that|was|filed)\b", re.I
)


def says_no_change(sentence: str) -> bool:
    return _NO_CHANGE.search(sentence) is not None and not _ADDS_SOMETHING.search(sentence)


def refers_back(sentence: str) -> bool:
    """Whether the sentence only sends the reader to the risks of the annual report."""
    is_news = _ADDS_SOMETHING.search(sentence) or re.match(r"(?:As|On|In \w+ \d{4})\b", sentence)
    return _REFERS_BACK.search(sentence) is not None and not is_news
