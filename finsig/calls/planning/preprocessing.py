"""The twelve methods in table 2 of Chen and Takamura for rewriting a premise before a model reads it."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

from finsig.calls.claims.terms import Lexicon
from finsig.errors import FinsigError

MARKERS = ("[FIN]", "[NUM]", "[EXP]", "[SEP]")
BEST = "finterm-only+emph-num"
"""The method that did best in the paper for BERT, T5 and BART."""

_NUMERAL = re.compile(r"(?<![\w.,])(?:\d{1,3}(?:,\d{3})+|\d{1,30})(?:\.\d{1,30})?(?!\w|[.,]\d)")
_SENTENCE_END = re.compile(r"[.?!] (?=[A-Z])")


class _Span(NamedTuple):
    start: int
    end: int
    text: str


class _Premise(NamedTuple):
    text: str
    terms: list[_Span]
    numerals: list[_Span]

    def rewritten(self, term: Callable[[str], str] = str, numeral: Callable[[str], str] = str) -> str:
        edits = [(span, term) for span in self.terms] + [(span, numeral) for span in self.numerals]
        parts, done = [], 0
        for span, edit in sorted(edits, key=lambda pair: pair[0]):
            parts += [self.text[done : span.start], edit(span.text)]
            done = span.end
        return "".join([*parts, self.text[done:]])


def _emphasised_term(term: str) -> str:
    return f"[FIN] {term} [FIN]"


def _emphasised_numeral(numeral: str) -> str:
    return f"[NUM] {numeral} [NUM]"


def _scientific(numeral: str) -> str:
    value = Decimal(numeral.replace(",", ""))
    digits, exponent = f"{value:.1e}".split("e")
    return f"{digits} [EXP] {int(exponent) if value else 0}"


def _terms_only(premise: _Premise) -> str:
    return " ".join(term.text for term in premise.terms)


def _attached(premise: _Premise) -> str:
    """Write the premise as `term | numeral | numeral [SEP] term`. A numeral joins the nearest term in its sentence."""
    linked: dict[_Span, list[str]] = {term: [] for term in premise.terms}
    for numeral in premise.numerals:
        gaps = {term: premise.text[min(term.end, numeral.end) : max(term.start, numeral.start)] for term in linked}
        if near := [term for term, gap in gaps.items() if not _SENTENCE_END.search(f"{gap}A")]:
            linked[min(near, key=lambda term: len(gaps[term]))].append(numeral.text)
    return " [SEP] ".join(" | ".join([term.text, *numerals]) for term, numerals in linked.items())


def _both(first: str, second: str) -> Callable[[_Premise], str]:
    return lambda premise: f"{METHODS[first](premise)} [SEP] {METHODS[second](premise)}".strip()


METHODS: dict[str, Callable[[_Premise], str]] = {
    "original": lambda premise: premise.text,
    "finterm-only": _terms_only,
    "emph-finterm": lambda premise: premise.rewritten(term=_emphasised_term),
    "num-tag": lambda premise: premise.rewritten(numeral=lambda _: "[NUM]"),
    "emph-num": lambda premise: premise.rewritten(numeral=_emphasised_numeral),
    "sci-1": lambda premise: premise.rewritten(numeral=_scientific),
    "attach": _attached,
    "emph-finterm+emph-num": lambda premise: premise.rewritten(_emphasised_term, _emphasised_numeral),
    "finterm-only+emph-num": _both("emph-num", "finterm-only"),
    "finterm-only+sci-1": _both("sci-1", "finterm-only"),
    "emph-num+attach": _both("emph-num", "attach"),
    "sci-1+attach": _both("sci-1", "attach"),
}


def method_named(name: str) -> str:
    """Return the key in `METHODS` for a name, which may be spelt as in the paper: "FinTerm Only + Emph Num"."""
    plain = re.sub(r"[ _]+", "-", re.sub(r" *\+ *", "+", name.strip().lower()))
    if plain not in METHODS:
        raise FinsigError(f"there is no preprocessing named {name!r}: choose from {', '.join(METHODS)}")
    return plain


def preprocess(method: str, premise: str, terms: Sequence[str], most_words: int) -> str:
    """Rewrite the premise by the method. A long premise keeps its last words, because they lead into the claim."""
    text = " ".join(premise.split()[-most_words:])
    mentions = [_Span(start, end, text[start:end]) for start, end, _ in Lexicon(terms).mentions(text)]
    numerals = (_Span(*match.span(), match[0]) for match in _NUMERAL.finditer(text))
    outside_terms = [
        span for span in numerals if not any(span.start < term.end and term.start < span.end for term in mentions)
    ]
    return METHODS[method](_Premise(text, mentions, outside_terms))
