"""The items of an annual report that finsig reads, and how each is recognised."""

import re
from dataclasses import dataclass

# An apostrophe may be typographic, garbled, a space, or gone.
_OWNER = r"(?:managements?|general\s+partners?|trustees?|registrants?)(?:[^\w\n]{0,3}s\b|['’])?"
_TOPIC = r"""(?:the\s+)?(?:company\W{0,3}s\s+)?(?:consolidated\s+)?
    (?:financial\s+(?:conditions?|position|resources)|(?:(?:results?|plans?)\s+of\s+)?operations?\b)"""
_MDNA = rf"""(?:(?:combined|consolidated)\s+)?
    (?: (?:{_OWNER}\s+)? (?:financial\s+)?
        (?: discussions?\s+(?:and|&|of)?\s*analys[ie]s | narrative\s+(?:discussion\s+and\s+)?analysis )
      | {_OWNER}\s+(?:discussion|plan\s+of\s+operations?|(?:financial\s+)?(?:review|commentary)|analysis)
      | (?:operating\s+and\s+)?financial\s+(?:review|discussion) | md\s?&\s?a\b )
    (?:[\s,]+(?:of|and|or|on|&)\s+{_TOPIC})*"""
_RISKS = r"risk\s+factors"


@dataclass(frozen=True)
class Item:
    number: str
    name: str
    filed_under: tuple[str, ...]
    """The numbers that the item's heading may carry. A 10-KSB has its MD&A under Item 6."""
    followed_by: tuple[str, ...]
    title: str
    hints: dict[str, str]
    """A pattern for each item number. Under that number, any title with a match counts, even a misspelt one."""
    vocabulary: str
    """A pattern for words that the item's text nearly always contains."""
    universal: bool
    """Whether every annual report has the item, if only to say that it is omitted. Item 1A dates from 2005."""

    def reads_like(self, text: str) -> bool:
        return len(re.findall(self.vocabulary, text)) >= 3


MDNA = Item(
    number="7",
    name="MD&A",
    filed_under=("6", "7", "8"),
    followed_by=("7", "7A", "8"),
    title=_MDNA,
    hints={"6": r"discus|plans?\s+of\s+op", "7": r"discus|analys|of\s+operation|financial\s+(?:condition|review)"},
    vocabulary=r"\b(?:(?:in|de)creased|compared (?:to|with))\b",
    universal=True,
)
RISK_FACTORS = Item(
    number="1A",
    name="risk factors",
    filed_under=("1", "1A", "1B"),
    followed_by=("1B", "1C", "2"),
    title=_RISKS,
    hints={"1A": r"risk|factors"},
    vocabulary=r"\b(?:adverse(?:ly)?|could)\b",
    universal=False,
)
ITEMS = {item.number: item for item in (MDNA, RISK_FACTORS)}
