"""Tag a call's figures with their roles, metrics and periods.

The choosers go by hand-made features, and the encoder by the words themselves. They err in different places, so each
answer rests on the product of their probabilities.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from finsig.calls.guidance import chooser, encoder
from finsig.calls.guidance.answers import MEANINGS, RELATIONS, ROLES, Role
from finsig.calls.guidance.attaching import Meaning, metric_options
from finsig.calls.guidance.chooser import Chooser, Choosers, Features
from finsig.calls.guidance.dating import Earlier, Target, is_past, period_options, relation
from finsig.calls.guidance.encoder import Encoder
from finsig.calls.guidance.naming import names_a_part
from finsig.calls.guidance.screening import candidates, is_plain_forecast
from finsig.calls.guidance.speech import Said, Speech, within
from finsig.errors import Unreadable
from finsig.text.ranges import Figure

T = TypeVar("T")

_WORTH_READING = 0.03
"""The encoder reads a sentence if the screen gives one of its figures this probability of being guidance."""
_MOST_FIGURES, _REMEMBERED = 2000, 100
_GUIDANCE = 0.5
_TOLD = 0.5
"""A metric or a period that is less probable than this is left null."""
_IN_ANSWER = 0.8
"""Figures in answers are loosely put, and are wrongly read more often than the models can tell."""
_ENCODER_SHARE = {"role": 0.5, "meaning": 0.4, "period": 0.3, "revision": 0.4}


class Models(NamedTuple):
    choosers: Choosers
    encoder: Encoder


def built_in() -> Models:
    return Models(chooser.built_in(), encoder.built_in())


@dataclass(frozen=True)
class Tag:
    figure: Said[Figure]
    role: Role
    meaning: Meaning
    target: Target | None
    certainty: float
    revisions: np.ndarray
    """The encoder's probability for each of `REVISIONS`."""


def screened(speech: Speech, screen: Chooser, least: float = _WORTH_READING) -> list[tuple[Said[Figure], np.ndarray]]:
    """The figures of the sentences that are worth reading, each with the probabilities of its roles."""
    judged = [(figure, screen([features])) for figure, features in candidates(speech)]
    worthy = {figure.sentence for figure, roles in judged if 1 - roles[0] >= least or is_plain_forecast(speech, figure)}
    return [(figure, roles) for figure, roles in judged if figure.sentence in worthy]


def tag(speech: Speech, models: Models) -> list[Tag]:
    """Return the figures that are guidance, or that guidance has replaced, in order."""
    if not (judged := screened(speech, models.choosers["role"])):
        return []
    if len(judged) > _MOST_FIGURES:
        raise Unreadable(f"it has over {_MOST_FIGURES:,} figures that may be guidance")
    figures, by_features = zip(*judged, strict=True)
    read = models.encoder(speech, figures)
    roles = blend(np.array(by_features), read["role"], "role")
    # The models doubt even the plainest forecast if its period or its form is unusual.
    plain = np.array([is_plain_forecast(speech, figure) for figure in figures])
    roles[plain, 1] += roles[plain, 0]
    roles[plain, 0] = 0
    _share_within_lists(figures, roles)
    tags: list[Tag] = []
    for index in _best_readings(figures, 1 - roles[:, 0]):
        guided = [Earlier(one.figure, one.meaning, one.target) for one in tags[-_REMEMBERED:] if one.role != "old"]
        answers = {name: rows[index] for name, rows in read.items()} | {"role": roles[index]}
        tags.append(_tagged(speech, figures[index], answers, guided, models.choosers))
    return tags


def blend(by_features: np.ndarray, by_encoder: np.ndarray, question: str) -> np.ndarray:
    encoder_share = _ENCODER_SHARE[question]
    odds = by_features ** (1 - encoder_share) * by_encoder**encoder_share + 1e-20
    return odds / odds.sum(axis=-1, keepdims=True)


def _share_within_lists(figures: Sequence[Said[Figure]], roles: np.ndarray) -> None:
    """If one figure before "respectively" is guidance, the others are too."""
    lists = defaultdict(list)
    for index, figure in enumerate(figures):
        if place := figure.sentence.listed.get(figure.what):
            lists[figure.sentence, place.start].append(index)
    for indices in lists.values():
        roles[indices] = roles[indices[roles[indices, 0].argmin()]]


def _best_readings(figures: Sequence[Said[Figure]], certainties: np.ndarray) -> list[int]:
    """Of figures that read the same number in different ways, keep the most certain."""
    kept, taken = [], set[int]()
    for index in np.argsort(-certainties, kind="stable"):
        words = range(figures[index].first, figures[index].last + 1)
        if certainties[index] >= _GUIDANCE and taken.isdisjoint(words):
            kept.append(index)
            taken.update(words)
    return sorted(kept)


def _tagged(
    speech: Speech, figure: Said[Figure], read: Mapping[str, np.ndarray], guided: Sequence[Earlier], choosers: Choosers
) -> Tag:
    meaning, of_meaning = _meaning(speech, figure, read["meaning"], choosers["metric"])
    targets, features = zip(*period_options(speech, figure, meaning, guided), strict=True)
    by_encoder = read["period"][[RELATIONS.index(relation(speech, target)) for target in targets]]
    dated = blend(choosers["period"](features), by_encoder, "period")
    target, of_target = (targets[dated.argmax()], float(dated.max())) if dated.max() >= _TOLD else (None, 1)
    role, of_role = ROLES[1 + read["role"][1:].argmax()], float(read["role"][1:].max())
    if role == "company" and meaning.name and names_a_part(speech, meaning.name, figure):
        role, of_role = "part", 1 - float(read["role"][0])
    certainty = of_role * math.sqrt(of_meaning * of_target) * (_IN_ANSWER if figure.sentence.is_in_qa else 1)
    is_for_part_of_a_year = target is None and any(
        one.what.kind == "part" for one in within(speech.periods, figure.sentence)
    )
    return Tag(
        figure,
        role,
        meaning,
        target,
        0 if is_for_part_of_a_year or is_past(speech, target) else certainty,
        read["revision"],
    )


def _meaning(speech: Speech, figure: Said[Figure], by_encoder: np.ndarray, choose: Chooser) -> tuple[Meaning, float]:
    """Choose the metric, and then the name that stands for it. Also return the probability, if the metric is told."""
    meanings, features = zip(*metric_options(speech, figure), strict=True)
    chances = choose(features)
    kinds = np.array([MEANINGS.index((meaning.metric or "other", meaning.measure)) for meaning in meanings])
    blended = blend(np.bincount(kinds, chances, len(MEANINGS)), by_encoder, "meaning")
    meaning = meanings[np.argmax(chances * (kinds == blended.argmax()))]
    return (meaning, float(blended.max())) if blended.max() >= _TOLD else (Meaning(None, None, meaning.measure), 1)


def best(options: Iterable[tuple[T, Features]], choose: Chooser) -> T:
    choices, features = zip(*options, strict=True)
    return choices[choose(features).argmax()]
