"""A first and quick judgement of each figure's role, by its words. It spares the encoder most of a call."""

import re
from collections.abc import Iterator, Sequence

from finsig.calls.guidance import metrics
from finsig.calls.guidance.chooser import Features
from finsig.calls.guidance.cues import FORWARD, around, classes, gap, pairs, steps, tagged
from finsig.calls.guidance.dating import relation, resolved
from finsig.calls.guidance.speech import Said, Speech, between, mark_of, quoted, within
from finsig.text.ranges import Figure

_AHEAD = frozenset([*FORWARD, "raised", "lowered", "reaffirmed", "earlier"])
_SENTENCES_BACK = 8
_OTHERS_EXPECT = re.compile(r"\b(?:analysts|consensus|the street|sell[- ]side)\b(?!.*\b(?:we|our|i|guidance)\b)")
_PLAIN_FORECAST = re.compile(
    r"we (?:(?:now |still |also )?expect|are providing)(?: <(?:quarter|year|this_year)>| adjusted| total| net)*"
    r" (?:guidance|<(?:revenue|eps|ebitda|capex|free_cash_flow|gross_margin|operating_margin)>)(?: <growth>)?"
    r" (?:of|to be|to (?:grow|increase)(?: % to)?)(?: between| approximately| about| <name>)?$"
)
_COMPOUND = re.compile(r"cagr|compound(?:ed)? annual|long-term (?:[\w-]+ ){0,3}growth")
_BASIS_POINTS = re.compile(r"(?:basis|bps|percentage)$")


def candidates(speech: Speech) -> Iterator[tuple[Said[Figure], Features]]:
    """Yield the figures that may be guidance, with their features."""
    cues = [classes(speech.words_of(sentence)) for sentence in speech.sentences]
    for sentence in dict.fromkeys(figure.sentence for figure in speech.figures):
        number = sentence.number
        is_ahead = "past" not in cues[number] or not _AHEAD.isdisjoint(cues[number])
        context = _context(speech, number, cues)
        for figure in within(speech.figures, sentence):
            if (is_ahead or figure.what.form != "point") and not _is_excluded(figure):
                yield figure, [*context, *_words(speech, figure), *_form(speech, figure), *_neighbours(speech, figure)]


def is_plain_forecast(speech: Speech, figure: Said[Figure]) -> bool:
    """Whether the figure completes "we expect revenue of" or its like, and is not half of a range."""
    is_whole = not any(
        other.first <= figure.first and figure.last <= other.last and other is not figure
        for other in within(speech.figures, figure.sentence)
    )
    return is_whole and _PLAIN_FORECAST.search(" ".join(speech.before(figure, 12)[::-1])) is not None


def _is_excluded(figure: Said[Figure]) -> bool:
    """No guidance is a change in basis points, a rate of growth over several years, or an analyst's number."""
    what = figure.what
    if _OTHERS_EXPECT.search(figure.sentence.plain, max(0, what.start - 90), what.start):
        return True
    if what.form != "margin" and _BASIS_POINTS.search(quoted(figure)):
        return True
    return what.unit == "percent" and bool(
        _COMPOUND.search(figure.sentence.plain, max(0, what.start - 40), what.end + 30)
    )


def _context(speech: Speech, number: int, cues: Sequence[Sequence[str]]) -> Features:
    """What the sentence, and the sentences before it, are about."""
    sentence = speech.sentences[number]
    earlier = speech.sentences[max(0, number - _SENTENCES_BACK) : number][::-1]
    opener = next((one for one in earlier[::-1] if one.paragraph is sentence.paragraph), sentence)
    guiding = (steps(back) for back, one in enumerate(earlier) if "guidance" in cues[one.number])
    return [
        *(sentence.paragraph["part"], f"guidance {next(guiding, None)} back"),
        *(f"back {back} {cue}" for back, one in enumerate(earlier[:2]) for cue in cues[one.number]),
        *tagged("topic", (word for one in earlier[:2] for word in speech.words_of(one)[:6])),
        *tagged("paragraph opens", speech.words_of(opener)[:8]),
        *tagged("opens", speech.words_of(sentence)[:3]),
    ]


def _words(speech: Speech, figure: Said[Figure]) -> Features:
    before, after = speech.before(figure, 40), speech.after(figure, 20)
    cues = classes(before)
    tenses = [cue for cue in cues if cue in (*FORWARD, "past", "earlier")]
    return [
        *around(speech, figure, ""),
        *(*tagged("near<", before[:8]), *tagged("far<", before[8:]), *tagged("pair<", pairs(before[:12]))),
        *(*tagged("near>", after[:6]), *tagged("far>", after[6:])),
        *(f"tense {tenses[:1]}", f"tenses {tenses[:2]}", f"cue {cues[:2]}"),
        *(*tagged("cue<", cues), *tagged("cue>", classes(after))),
    ]


def _form(speech: Speech, figure: Said[Figure]) -> Features:
    """The figure's own shape, and those of the other readings of its numbers and of the ranges beside it."""
    what = figure.what
    digits = re.sub(r"\D", "", quoted(figure).rpartition(what.joint or "|")[2]).strip("0")
    features = [f"{what.form}{what.joint}", f"{what.form} {_spread(what)}", f"{what.joint} {speech.before(figure, 1)}"]
    features += [f"digits {what.form} {mark_of(what)} {min(4, len(digits))}", f"{what.form} {speech.after(figure, 1)}"]
    features.append(f"listed {what in figure.sentence.listed}")
    for other in between(speech.figures, figure.first - 20, figure.last + 20):
        side = "before" if other.first < figure.first else "after"
        if other is not figure and other.first <= figure.last and figure.first <= other.last:
            rival = f"{what.form} rival {other.what.form} {side}"
            features += tagged(rival, [other.what.joint, _spread(other.what), speech.before(other, 1)])
        elif other is not figure and other.what.form == "range" and metrics.shape(other.what) == metrics.shape(what):
            features.append(f"{what.form} beside range {side} {other.what.first <= what.last <= other.what.last}")
    return features


def _spread(figure: Figure) -> str:
    if figure.first >= figure.last or figure.first <= 0:
        return f"spread {figure.first == figure.last}"
    return f"spread {metrics.shape(figure)} {min(9, steps(20 * (figure.last / figure.first - 1)))}"


def _neighbours(speech: Speech, figure: Said[Figure]) -> Iterator[str]:
    """The nearest periods, and the last name of a metric before the figure."""
    sentence = figure.sentence
    for side, periods in (
        ("<", between(speech.periods, sentence.first, figure.first)[::-1]),
        (">", between(speech.periods, figure.last, sentence.last)),
    ):
        for rank, period in enumerate(periods[:2]):
            yield f"period{side}{rank} {period.what.kind} {relation(speech, resolved(speech, period.what))}"
    for name in between(speech.names, sentence.first, figure.first)[-1:]:
        yield from (f"name {quoted(name)}", f"{name.what.kind} {mark_of(figure.what)}", *around(speech, name, "name"))
        yield from (f"gap {steps(figure.first - name.last)}", *tagged("gap is", classes(gap(speech, figure, name))))
