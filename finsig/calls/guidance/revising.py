"""What a call says about whether its guidance has changed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from finsig.calls.guidance.answers import REVISIONS
from finsig.calls.guidance.attaching import Meaning, Target, relation, resolved
from finsig.calls.guidance.chooser import Features
from finsig.calls.guidance.cues import CLASS_OF, around, classes, distance, pairs, steps, tagged
from finsig.calls.guidance.metrics import meanings, shape
from finsig.calls.guidance.speech import Said, Speech, within
from finsig.text.lexicon import word_set
from finsig.text.ranges import Figure

_REACH, _CLOSE = 16, 8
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
    last = next((one for one in reversed(stated) if one.first < figure.first), None)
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
