"""The rules, lexicon and planner that the stages of calls use, as the settings and the lake choose them."""

from collections.abc import Collection
from functools import cached_property

from finsig.calls.claims.terms import Lexicon, built_in, read_lexicon
from finsig.calls.planning.context import Planner
from finsig.calls.planning.loading import load_planner
from finsig.config.places import Place
from finsig.config.values import RecipeName
from finsig.engine.subject import EVERYONE
from finsig.lake.copies import on_disk
from finsig.lake.filers import Filers
from finsig.lake.lake import Lake
from finsig.lake.registry import Registry, Timeline
from finsig.lake.remembered import Attachment, Choices, Pin, attaching, recall


class CallResources:
    def __init__(self, choices: Choices) -> None:
        self._choices = choices

    @cached_property
    def filers(self) -> Filers:
        return Filers(self._choices.lake, recall(self._choices.lake, "tickers"))

    @property
    def claim_recipe(self) -> RecipeName:
        return self._choices["claim_recipe"]

    @cached_property
    def lexicon(self) -> Lexicon:
        terms = self._choices["terms"]
        return read_lexicon(on_disk(terms.place)) if terms else built_in()

    @cached_property
    def planners(self) -> Timeline:
        return Registry(self._choices.lake, "planner").timeline(self._choices["planner"])

    @cached_property
    def planner_names(self) -> dict[Place | None, str]:
        return {place: load_planner(place).name for place in self.planners.places}

    def facts(self, settings: Collection[str]) -> dict[str, str]:
        """What decides a call's filer, and the names of the lexicon and the planners if these settings need them."""
        planners = "planner" in settings and (self.planners.days, list(self.planner_names.values()))
        return {EVERYONE: str((self.filers.version, "terms" in settings and self.lexicon.digest, planners))}

    @property
    def planner(self) -> Planner:
        """The one for calls that are yet to be held."""
        return load_planner(self.planners.places[-1])


def _pin_planner(name: Place, lake: Lake) -> str | Attachment | None:
    return Registry(lake, "planner").pin(name, load_planner)


PINS: dict[str, Pin] = {"terms": attaching(read_lexicon), "planner": _pin_planner}
