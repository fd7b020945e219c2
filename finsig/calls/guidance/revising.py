"""What a call says about whether its guidance has changed."""

import heapq
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from finsig.calls.guidance.answers import REVISIONS
from finsig.calls.guidance.attaching import Meaning
from finsig.calls.guidance.chooser import Features
from finsig.calls.guidance.cues import CLASS_OF, around, classes, distance, pairs, steps, tagged
from finsig.calls.guidance.dating import Target, relation, resolved
from finsig.calls.guidance.history import HINT
from finsig.calls.guidance.metrics import meanings, shape
from finsig.calls.guidance.speech import AMOUNTS, Said, Speech, within
from finsig.calls.vocabulary import Revision
from finsig.text.lexicon import word_set
from finsig.text.ranges import Figure

SIZE_WORDS = re.compile(r"\b(?:reduc|increas|narrow|widen)ing (?:\S+ ){0,4}loss")
"""These words speak of the size of a loss, which moves against the figure."""
_OUTRIGHT: dict[str, Revision] = {
    **dict.fromkeys(["raising", "increasing", "lifting"], "raised"),
    **dict.fromkeys(["lowering", "reducing", "cutting", "trimming"], "lowered"),
    **dict.fromkeys(["reaffirming", "reiterating", "affirming", "maintaining", "confirming"], "reaffirmed"),
    **dict.fromkeys(["introducing", "initiating", "establishing"], "initiated"),
    "widening": "widened",
}
_UPDATES = word_set("revise revised revising update updated updating adjusting now")
_REACH, _CLOSE, _OUTRIGHT_REACH, _MOST_STATEMENTS = 16, 8, 20, 40
_FITTING = [f"{metric} metric {period} period" for metric in ("this", "no") for period in ("this", "no")]
_OBJECTS = word_set("range ranges midpoint target targets view estimate estimates")
_EVERYDAY = word_set("increase increased reduce reduced continue continues still")


class Statement(NamedTuple):
    """A word such as "raising", said near a word such as "guidance"."""

    word: str
    kind: str


def statements(speech: Speech) -> Iterator[Said[Statement]]:
    for sentence in (sentence for sentence in speech.sentences if not sentence.is_context):
        words = speech.words_of(sentence)
        is_object = [CLASS_OF.get(word) == "guidance" or word in _OBJECTS for word in words]
        for index, word in enumerate(words):
            # "Increased" and "lower" are about results as often as not, unless guidance follows at once.
            reach = (0, _CLOSE) if word in _EVERYDAY else (_REACH, _REACH)
            if CLASS_OF.get(word) in REVISIONS[1:] and any(is_object[max(0, index - reach[0]) : index + reach[1]]):
                yield Said(Statement(word, CLASS_OF[word]), sentence, sentence.first + index, sentence.first + index)


def said_outright(speech: Speech, figure: Said[Figure]) -> Revision | None:
    """Read "we are raising our guidance to" before a figure, with no other figure or verb of change between them."""
    before = speech.before(figure, _OUTRIGHT_REACH)
    for index, word in enumerate(before):
        if word in AMOUNTS or word in ("but", ";", "which") or CLASS_OF.get(word) == "forecast":
            break
        if word in _OUTRIGHT and ("guidance" in classes(before[:index]) or not _OBJECTS.isdisjoint(before[:index])):
            if "not" in before[index + 1 : index + 3]:
                return "reaffirmed" if _OUTRIGHT[word] in ("raised", "lowered") else None
            is_one_of_two = before[index + 1 : index + 2] == ["and"] and not _OUTRIGHT.keys().isdisjoint(
                before[index + 2 : index + 3]
            )
            return None if is_one_of_two or {"end", "midpoint"}.intersection(before[:index]) else _OUTRIGHT[word]
    return None


def support(
    speech: Speech, figure: Said[Figure], revision: Revision | None, stated: Sequence[Said[Statement]]
) -> float:
    """The highest certainty that the call's words allow. "We now expect" says nothing about the direction."""
    near = [one for one in stated if one.what.kind == revision]
    if any(one.sentence.paragraph is figure.sentence.paragraph and one.what.word not in _EVERYDAY for one in near):
        return 1
    cues = classes(speech.words_of(figure.sentence))
    only_updates = not _UPDATES.isdisjoint(speech.words_of(figure.sentence)) and not near and revision not in cues
    return 0 if only_updates and "earlier" not in cues else HINT


def revision_features(
    speech: Speech, figure: Said[Figure], meaning: Meaning, target: Target | None, stated: Sequence[Said[Statement]]
) -> Features:
    before, after = speech.before(figure, 40), speech.after(figure, 25)
    changes = [word for word in before if CLASS_OF.get(word) in (*REVISIONS, "updated")]
    seen = f"{relation(speech, target)} Q{speech.reported.quarter}"
    features = [seen, f"{meaning.metric}", f"nearest {changes[:1]}", f"nearest is {classes(changes[:1])}"]
    features += [
        *tagged("<", before),
        *tagged(">", after),
        *tagged("pair<", pairs(before)),
        *tagged("pair>", pairs(after)),
    ]
    features += [*around(speech, figure, ""), *tagged("cue<", classes(before)), *tagged("cue>", classes(after))]
    features += tagged(f"{meaning.measure} >", after[:8])
    # In a list, the verb stands before the first item.
    leading = [word for word in speech.before(figure, 150) if CLASS_OF.get(word) in (*REVISIONS[1:], "updated")]
    features += [f"leading {classes(leading[-1:])} {classes(leading[:1])}", f"leading {leading[-1:]}"]
    following = speech.words[figure.last + 1 : figure.last + 45]
    for index, word in enumerate(following):
        if CLASS_OF.get(word) == "earlier" or word in ("last", "our"):
            looks_back = "guidance" in classes(following[index : index + 6]) or "view" in following[index : index + 4]
            features += tagged(f"against {looks_back}", following[max(0, index - 3) : index])
    for step, number in (("previous", figure.sentence.number - 1), ("next", figure.sentence.number + 1)):
        for neighbour in speech.sentences[number : number + 1]:
            features += tagged(step, (word for word in speech.words_of(neighbour) if word in CLASS_OF))
    stated = heapq.nsmallest(_MOST_STATEMENTS, stated, key=lambda one: abs(one.first - figure.first))
    last = next((one for one in stated if one.first < figure.first), None)
    for statement in stated:
        fit = f"{_names_metric(speech, statement, figure, meaning)} {_names_period(speech, statement, target)}"
        word, kind = statement.what
        place = distance(figure, statement)
        features += [f"{word} {fit}", f"{kind} {fit}", f"{kind} {place} {fit}", f"{word} {place}"]
        features.append(
            f"{kind} {fit} {meaning.metric in ('revenue', 'eps', 'ebitda', 'ffo')} {relation(speech, target)}"
        )
        if statement is last:
            features += [
                f"last {kind}",
                f"last {kind} {fit}",
                f"last {kind} {place}",
                f"last {kind} {classes(changes[:1])}",
            ]
        if fit in _FITTING:
            features += [f"fitting {kind} {classes(changes[:1])}", f"fitting {kind} {seen}"]
        if statement.sentence is figure.sentence:
            features.append(f"{kind} {place} {steps(statement.first - figure.first)}")
    return features


def _names_metric(speech: Speech, statement: Said[Statement], figure: Said[Figure], meaning: Meaning) -> str:
    names = [name for name in within(speech.names, statement.sentence) if abs(name.first - statement.first) < _REACH]
    meant = {metric for name in names for metric, _ in meanings(name.what.kind, shape(figure.what))[:1]}
    return "no metric" if not names else "this metric" if meaning.metric in meant else "another metric"


def _names_period(speech: Speech, statement: Said[Statement], target: Target | None) -> str:
    named = {resolved(speech, period.what) for period in within(speech.periods, statement.sentence)}
    return "this period" if target in named else "another period" if named else "no period"
