"""The words that a row quotes for its metric, and for the part of the company that it is about."""

import re
from collections import defaultdict
from collections.abc import Iterator

from finsig.calls.guidance.chooser import Features
from finsig.calls.guidance.cues import CLASS_OF, around, distance, steps, tagged
from finsig.calls.guidance.guided import UNNAMED
from finsig.calls.guidance.metrics import MetricName
from finsig.calls.guidance.speech import NAME, Said, Sentence, Speech, between
from finsig.text.lexicon import DOWN, FILLER, FUNCTION_WORDS, MODALS, UP, word_set
from finsig.text.ranges import Figure

_NO_MODIFIER = (
    FUNCTION_WORDS | MODALS | FILLER | UP | DOWN | CLASS_OF.keys() | word_set(
        """so just think you i we're we've it's that's what how get make have around roughly generate deliver achieve
        produce like then really currently again finally lastly turning moving grow regarding bringing imply implies
        delivering generating driving achieving more"""
    )
) - word_set("total other consolidated product products")  # fmt: skip
_OF_THE_WHOLE = word_set(
    """adjusted non gaap organic core total net consolidated reported diluted overall constant currency underlying
    company annual quarterly fully effective"""
)
_PARTS = word_set("segment segments business businesses division region group unit portfolio brand")
_STREAMS = word_set("subscription recurring service services license licensing cloud segment international domestic")
_OPENS_WITH_PART = re.compile(r"(?:\w+, )?(?:in|for|within) (?:[\w&.-]+ ){1,5}(?:segment|division),")
_MOST_MODIFIERS, _SENTENCES_BACK = 4, 6


def metric_words(speech: Speech, name: Said[MetricName]) -> str:
    """The name with the words that qualify it, as in "adjusted diluted EPS" and "organic net sales"."""
    sentence, first = name.sentence, _phrase_start(speech, name.sentence, name.first)
    first += first < name.first and first > sentence.first and speech.words[first - 1] == "to"  # That is a verb.
    following = (
        between(speech.names, name.last + 1, min(sentence.last, name.last + 2)) if name.what.kind == "growth" else []
    )
    last = next((other for other in following if other.what.kind == "revenue"), name)
    return sentence.text[sentence.starts[first - sentence.first] : last.what.end]


def _phrase_start(speech: Speech, sentence: Sentence, head: int) -> int:
    first = head
    while first > max(sentence.first, head - _MOST_MODIFIERS) and _is_modifier(speech.words[first - 1]):
        first -= 1
    return first


def _is_modifier(word: str) -> bool:
    return word in (NAME, "<growth>", "<further>") or (word[0].isalpha() and word not in _NO_MODIFIER)


def names_a_part(speech: Speech, name: Said[MetricName], figure: Said[Figure]) -> bool:
    """Whether the words say outright that a metric is a part's: "subscription revenue", "in the Tools segment"."""
    modifiers = set(speech.words[_phrase_start(speech, name.sentence, name.first) : name.first])
    if name.sentence is not figure.sentence:
        return False
    if name.what.kind == "revenue" and not _STREAMS.isdisjoint(modifiers):
        return True
    return modifiers.isdisjoint(["total", "consolidated"]) and _OPENS_WITH_PART.match(name.sentence.plain) is not None


def scope_options(
    speech: Speech, figure: Said[Figure], name: Said[MetricName] | None
) -> Iterator[tuple[str, Features]]:
    """Each phrase that may name the part of the company, with the features of all the places where it is said."""
    options: dict[str, Features] = defaultdict(list, {UNNAMED: ["unnamed"]})
    number = figure.sentence.number
    found = [
        phrase
        for sentence in speech.sentences[max(0, number - _SENTENCES_BACK) : number + 1]
        for phrase in _phrases(speech, sentence, name)
    ]
    found.sort(key=lambda phrase: (phrase[0].first > figure.first, abs(phrase[0].first - figure.first)))
    for rank, (phrase, kind) in enumerate(found):
        place = distance(figure, phrase)
        options[phrase.what] += [f"{kind} {place}", f"rank {steps(rank)}", *tagged("is", phrase.what.lower().split())]
        options[phrase.what] += [f"gap {place} {steps(phrase.first - figure.first)}", *around(speech, phrase, "", 2)]
    yield from options.items()


def _phrases(speech: Speech, sentence: Sentence, name: Said[MetricName] | None) -> Iterator[tuple[Said[str], str]]:
    """Proper names, and the words before "segment" and its like or before the metric's name."""
    words = speech.words
    for end in range(sentence.first + 1, sentence.last + 2):
        following = words[end] if end <= sentence.last else ""
        if (name and end == name.first and following) or following in _PARTS:
            first, kind = _phrase_start(speech, sentence, end), "part" if following in _PARTS else "modifier"
        elif words[end - 1] == NAME != following:
            first, kind = end - 1, "name"
            while first > sentence.first and words[first - 1] == NAME:
                first -= 1
        else:
            continue
        kept = [at for at in range(first, end) if _spelt(sentence, at).lower() not in _OF_THE_WHOLE]
        if kept:
            start, last_start = (sentence.starts[at - sentence.first] for at in (kept[0], kept[-1]))
            text = sentence.text[start:last_start] + _spelt(sentence, kept[-1])
            yield Said(re.sub(r"['’]s$", "", text), sentence, kept[0], kept[-1]), kind


def _spelt(sentence: Sentence, position: int) -> str:
    return re.split(r"[^\w&'’]", sentence.text[sentence.starts[position - sentence.first] :], maxsplit=1)[0]
