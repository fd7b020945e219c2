"""The metrics that a figure may belong to, each with the features that speak for or against it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from finsig.calls.guidance import metrics
from finsig.calls.guidance.chooser import Features
from finsig.calls.guidance.cues import around, distance, gap, steps, tagged
from finsig.calls.guidance.metrics import MetricName
from finsig.calls.guidance.speech import AMOUNTS, Said, Speech, between, counterpart, mark_of, quoted
from finsig.calls.vocabulary import Measure, Metric
from finsig.text.ranges import Figure

_NAME_REACH, _NEAREST_NAMES = 120, 6
"""How many words back a name may have been said, and how many of the names before a figure are options."""


class Meaning(NamedTuple):
    name: Said[MetricName] | None
    metric: Metric | None
    measure: Measure


def metric_options(speech: Speech, figure: Said[Figure]) -> Iterator[tuple[Meaning, Features]]:
    sentence, shape = figure.sentence, metrics.shape(figure.what)
    earlier = between(speech.names, min(sentence.first, figure.first - _NAME_REACH), figure.first - 1)[::-1]
    later = between(speech.names, figure.last + 1, sentence.last)
    close = [*tagged("<", speech.before(figure, 4)), *tagged(">", speech.after(figure, 3))]
    size = f"{mark_of(figure.what)} {steps(figure.what.last / figure.what.scale)}"
    for measure in ("level", "growth")[: 1 + (shape == "percent")]:
        yield Meaning(None, None, measure), ["none", f"none {shape}", *tagged(measure, close)]  # type: ignore[arg-type]
    nearest = list(earlier[:_NEAREST_NAMES])
    if shape == "small" and not any(name.what.kind in metrics.PER_SHARE for name in nearest):
        # "Our guidance" is often that for earnings per share, which were named long before.
        nearest += [name for name in between(speech.names, 0, figure.first) if name.what.kind in metrics.PER_SHARE][-1:]
    for side in [[matched]] if (matched := counterpart(figure, speech.names)) else (nearest, later[:3]):
        passed: list[str] = []
        for name in side:
            link, kind = _link(speech, figure, name, passed), name.what.kind
            beside = [quoted(name), *around(speech, name, "name", 1)]
            for metric, measure in metrics.meanings(kind, shape):
                meant = f"{metric} {measure}"
                features = [meant, f"{meant} {kind} {shape}", f"{meant} {size}", f"{kind} {link[0]} {shape}"]
                yield (
                    Meaning(name, metric, measure),
                    [*link, *features, *tagged(meant, beside), *tagged(measure, close)],
                )
            passed.append(kind)


def _link(speech: Speech, figure: Said[Figure], name: Said[MetricName], passed: Sequence[str]) -> Features:
    """How a name is joined to a figure. `passed` has the kinds of the names between them."""
    place, words = distance(figure, name), gap(speech, figure, name)
    features = [
        place,
        f"listed {figure.what in figure.sentence.listed}",
        f"{place} rank {len(passed)}",
        *tagged(f"{place[:5]} past", passed),
    ]
    features += [*tagged(place[:5], around(speech, name, "name", 2)), *tagged(place[:5], around(speech, figure, "", 2))]
    if name.sentence is figure.sentence:
        amounts = sum(word in AMOUNTS for word in words)
        features += [f"{place} {steps(len(words))}", f"{place} amounts {min(amounts, 4)}", *tagged(place, words[:25])]
        features += [f"{place} {' '.join(words)}"] * (len(words) < 5)
    return features
