"""The periods that a figure may be for, each with the features that speak for or against it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from finsig.calls.guidance.attaching import Meaning
from finsig.calls.guidance.chooser import Features
from finsig.calls.guidance.cues import FORWARD, around, classes, distance, gap, steps, tagged
from finsig.calls.guidance.speech import AMOUNTS, Said, Speech, between, counterpart, quoted
from finsig.text.periods import PeriodMention
from finsig.text.ranges import Figure

_PERIOD_REACH, _NEAREST_PERIODS = 700, 10
"""How many words back a period may have been said, and how many of the periods before a figure are options."""


class Target(NamedTuple):
    year: int
    quarter: int | None


def coming_year(speech: Speech) -> Target:
    return Target(speech.reported.following.year, None)


def resolved(speech: Speech, period: PeriodMention) -> Target | None:
    """The fiscal period that some words name, if they look ahead. A bare "third quarter" is the next one to end."""
    reported, following = speech.reported, speech.reported.following
    match period.kind:
        case "year" | "quarter" if period.year:
            return Target(period.year, period.quarter)
        case "next_year" if period.quarter:
            return Target(reported.year + 1, period.quarter)
        case "quarter" if period.quarter:
            return Target(reported.year + (period.quarter < reported.quarter), period.quarter)
        case "month" if speech.month and period.month and (period.month - speech.month + 1) % 12 > 3:
            return None
        case "next_quarter" | "this_quarter" | "month":
            return Target(*following)
        case "this_year":
            return coming_year(speech)
        case "next_year":
            return Target(reported.year + 1, None)
    return None


def relation(speech: Speech, target: Target | None) -> str:
    """Where a period lies, as seen from the call."""
    if target is None:
        return "unknown"
    reported = speech.reported
    if target.quarter:
        return f"quarter {max(-1, min(3, 4 * (target.year - reported.year) + target.quarter - reported.quarter))}"
    return f"year {max(-1, min(2, target.year - coming_year(speech).year))}"


def is_past(speech: Speech, target: Target | None) -> bool:
    return target is not None and (target.year, target.quarter or 4) <= speech.reported


class Earlier(NamedTuple):
    """A figure that the call has already guided."""

    figure: Said[Figure]
    meaning: Meaning
    target: Target | None


def period_options(
    speech: Speech, figure: Said[Figure], meaning: Meaning, guided: Sequence[Earlier]
) -> Iterator[tuple[Target | None, Features]]:
    """The option None stands for any period that is not among the others."""
    sentence, following = figure.sentence, Target(*speech.reported.following)
    options: dict[Target | None, Features] = defaultdict(list, {None: [], following: [], coming_year(speech): []})
    earlier = between(speech.periods, figure.first - _PERIOD_REACH, figure.first - 1)[::-1]
    for side in (earlier[:_NEAREST_PERIODS], between(speech.periods, figure.last + 1, sentence.last)[:3]):
        ranks: Counter[str] = Counter()
        for period in side:
            target = _in_its_sentence(speech, period)
            if period.what.kind == "part" and speech.reported.quarter == 3:
                options[following].append(f"rest {quoted(period)[:4]} {distance(figure, period)}")
            options[target] += _pointer(speech, figure, period, target, ranks)
    for previous in guided[-1:]:
        named = [
            period
            for period in earlier
            if period.first > previous.figure.last and "compared" not in classes(speech.before(period, 6))
        ]
        place = distance(figure, previous.figure)
        options[previous.target] += [
            "as previous",
            f"as previous {place}",
            f"as previous {place[:9]} {min(2, len(named))}",
        ]
    alike = [one for one in guided if one.meaning[1:] == meaning[1:] and meaning.metric != "other"][-3:]
    if not any(options.values()) and not between(speech.periods, 0, figure.first):
        options = {None: []}  # No period has been named at all.
    if (matched := counterpart(figure, speech.periods)) and (target := resolved(speech, matched.what)):
        options = {target: options[target]}
    for target, features in options.items():
        facts = ["", f"Q{speech.reported.quarter}", meaning.metric, f"named {bool(features)}"]
        yield target, [*features, *tagged(relation(speech, target), facts), *_sizes(figure, target, alike)]


def _in_its_sentence(speech: Speech, period: Said[PeriodMention]) -> Target | None:
    """In "for 2022, our full-year guidance is", the full year is the one that the sentence has named."""
    target = resolved(speech, period.what)
    if period.what.kind == "this_year" and target:
        named = [
            one.what.year
            for one in between(speech.periods, period.sentence.first, period.first)
            if one.what.kind == "year"
        ]
        return Target(max(target.year, *filter(None, named[-1:]), 0), None)
    return target


def _sizes(figure: Said[Figure], target: Target | None, alike: Sequence[Earlier]) -> Iterator[str]:
    """Compare a figure with those guided for its metric. A year's amount is about four times a quarter's."""
    for other in alike if target else ():
        if other.target and figure.what.last and other.figure.what.last:
            ratio = abs(figure.what.last / other.figure.what.last)
            size = "equal" if ratio == 1 else max(-2, min(2, round(math.log2(ratio))))
            spans = "same" if target == other.target else f"{bool(target.quarter)} {bool(other.target.quarter)}"  # type: ignore[union-attr]
            yield f"size {size} {spans} {figure.what.unit == 'percent'}"


def _pointer(
    speech: Speech, figure: Said[Figure], period: Said[PeriodMention], target: Target | None, ranks: Counter[str]
) -> Features:
    """How strongly the mention of a period points at a figure. `ranks` counts the nearer mentions."""
    place, kind, before = distance(figure, period), period.what.kind, speech.before(period, 5)
    is_compared = "compared" in classes(before) or before[:1] in (["over"], ["off"])
    looks_ahead = any(cue in FORWARD for cue in classes(speech.words_of(period.sentence)))
    looks_back = kind == "last" or is_past(speech, target)
    sort = "past" if looks_back else "compared" if is_compared else f"ahead {looks_ahead}"
    opens = period.first - period.sentence.first < 5
    features = [f"{sort} {place}", f"{sort} {place[:5]} rank {min(3, ranks[sort])}", f"{kind} {place}"]
    if ranks[sort] == 0:
        features += [f"opens {opens} {place}", *tagged(place[:5], around(speech, period, "", 2))]
        if opens and not ranks["opens"]:
            features.append("last opener")
    is_heading = not looks_back and "guidance" in classes([*before, *speech.after(period, 4)])
    if is_heading and not ranks["heading"]:
        features += ["last heading", f"last heading {place}"]
    if period.sentence is figure.sentence:
        words = gap(speech, figure, period)
        features += [f"{place} {steps(len(words))}", f"{place} amounts {min(3, sum(w in AMOUNTS for w in words))}"]
        features += [f"{place} {' '.join(words)}"] * (len(words) < 4) + tagged(f"{place} over", classes(words))
    ranks.update([sort] + ["opens"] * (opens and not looks_back) + ["heading"] * is_heading)
    return features
