"""Guidance that a call withdraws, or declines to give."""

import re
from collections.abc import Iterator
from itertools import product, takewhile
from typing import NamedTuple

from finsig.calls.claims.withdrawing import withdrawal
from finsig.calls.guidance.dating import Target, is_past, resolved
from finsig.calls.guidance.metrics import meanings
from finsig.calls.guidance.naming import metric_words
from finsig.calls.guidance.speech import Sentence, Speech, within
from finsig.calls.vocabulary import Metric
from finsig.text.lexicon import FUNCTION_WORDS, word_set

_END_OF_OBJECT = re.compile(
    r"[;.,](?!\d)| (?:but|because|due|given|until|as|since|although|we|i|so|just|with|that|at this|in light"
    r"|and (?:are|will|now|\w+ing))\b|$"
)
_TAKES_BACK = re.compile(r"withdr|suspen|pull|rescind|retract")
_PARRIES = re.compile(
    r"\b(?:specific|detailed|exact|concrete|quarterly|more|lot of)\b|guidance (?:\w+ly )?(?:on|about)\b"
)
_VAGUE = ("growth", "rate", "margin", "spending", "per share")
_OF_ALL_GUIDANCE = FUNCTION_WORDS | word_set(
    """you your any all both previous previously prior earlier original existing current issued provided announced
    communicated stated published given formal official specific detailed financial quantitative numerical updated new
    further additional usual customary typical normal traditional regular meaningful full total annual quarterly year
    fiscal forward looking company company's consolidated business firm precise an update not no longer or"""
)
"""The words that may stand between "withdraw" and "guidance" without naming a part of it."""


class Withdrawal(NamedTuple):
    sentence: Sentence
    target: Target | None
    metric: Metric | None
    metric_text: str | None
    span: range
    """The words of the withdrawal within the sentence. A figure among them is the one that is withdrawn."""


def withdrawals(speech: Speech) -> Iterator[Withdrawal]:
    """Yield one for each metric and period that such a sentence names. A sentence may name neither."""
    for sentence in speech.sentences:
        if found := _phrase(sentence):
            ending = _END_OF_OBJECT.search(sentence.plain, found.end())
            span = range(found.start(), ending.start() if ending else found.end())
            metrics = _metrics(speech, sentence, span) or _other_matter(speech, sentence, found) or [(None, None)]
            targets = _targets(speech, sentence, span) or [None]
            # In "our quarterly sales guidance and our annual EPS guidance", each metric has a period of its own.
            is_paired = len(targets) == len(metrics) == sentence.plain.count("guidance", span.start, span.stop)
            for target, metric in zip(targets, metrics, strict=True) if is_paired else product(targets, metrics):
                yield Withdrawal(sentence, target, *metric, span)


def _phrase(sentence: Sentence) -> re.Match[str] | None:
    """In an answer, "we're not giving specific guidance on that" only parries the question."""
    plain = sentence.plain
    if sentence.is_context or not (found := withdrawal(plain)):
        return None
    parries = (
        sentence.is_in_qa
        and not _TAKES_BACK.search(found[0])
        and _PARRIES.search(plain, found.start(), found.end() + 20)
    )
    return None if parries else found


def _metrics(speech: Speech, sentence: Sentence, span: range) -> list[tuple[Metric | None, str | None]]:
    names = (name for name in within(speech.names, sentence) if name.what.start in span)
    return [
        (meanings(name.what.kind, "percent")[0][0], metric_words(speech, name))
        for name in names
        if name.what.kind not in _VAGUE
    ]


def _other_matter(speech: Speech, sentence: Sentence, found: re.Match[str]) -> list[tuple[Metric | None, str | None]]:
    """To withdraw "our store opening guidance" is not to withdraw all guidance."""
    span = range(*found.span(found.lastgroup)) if found.lastgroup else range(0)
    words = [
        (start, word) for start, word in zip(sentence.starts, speech.words_of(sentence), strict=True) if start in span
    ]
    matter = list(takewhile(lambda pair: pair[1].isalpha() and pair[1] not in _OF_ALL_GUIDANCE, reversed(words)))
    return [("other", sentence.text[matter[-1][0] : span.stop].strip())] if matter else []


def _targets(speech: Speech, sentence: Sentence, span: range) -> list[Target | None]:
    periods = [period.what for period in within(speech.periods, sentence) if period.what.kind != "this_quarter"]
    earlier = [period for period in periods if period.end <= span.start]
    targets = (resolved(speech, one) for one in [period for period in periods if period.start in span] or earlier[-1:])
    return list(dict.fromkeys(target for target in targets if target and not is_past(speech, target)))
