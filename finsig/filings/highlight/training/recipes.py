"""What a highlighter is trained on, and for how long. Section and table numbers refer to Ju et al."""

from dataclasses import dataclass, replace
from typing import Literal

from finsig.config.training import HighlighterSettings
from finsig.errors import FinsigError
from finsig.neural import hub


@dataclass(frozen=True)
class HighlighterRecipe:
    """The options of a training run. The fields are written to the model's card and hashed into its version."""

    encoder: str
    warm_up_steps: int
    """The number of steps on e-SNLI's contradictions (section 3.3)."""
    steps: int
    """The number of steps on the lake's pairs (section 3.4)."""
    pairs: int
    """The number of pairs to sample from the lake."""
    longest_pair: int
    """A sampled pair with more words than this is left out, because a few long pairs can take most of the time."""
    pseudo_labels: Literal["revised", "lexicon", "rules"]
    soft_labels: bool
    with_diff: bool
    """Whether each word's diff status is added to its embedding."""
    partner_share: float
    learning_rate: float
    ramp: float
    layers: int | None = None
    """How many of the first layers of the recipe's encoder are kept. Another encoder in the settings is kept whole."""
    batch_size: int = 24
    label_epochs: int = 3
    seed: int = 0


RECIPES = {
    "default": HighlighterRecipe(
        encoder=hub.DEFAULT_ENCODER,
        warm_up_steps=300,
        steps=120,
        pairs=3000,
        longest_pair=120,
        pseudo_labels="rules",
        soft_labels=False,
        with_diff=True,
        partner_share=0.5,
        learning_rate=1e-4,
        ramp=0.1,
        layers=3,
    ),
    "paper": HighlighterRecipe(
        encoder="google-bert/bert-base-uncased",
        warm_up_steps=15_000,
        steps=10_000,
        pairs=30_000,
        longest_pair=250,
        pseudo_labels="revised",
        soft_labels=True,
        with_diff=False,
        partner_share=0,
        learning_rate=5e-5,
        ramp=0,
    ),
}


def chosen(settings: HighlighterSettings, seed: int = 0) -> HighlighterRecipe:
    """Return the recipe that the settings name, with the fields that the settings override."""
    changes = {
        "encoder": settings.base_model,
        "warm_up_steps": settings.warm_up_steps,
        "steps": settings.train_steps,
        "pairs": settings.train_pairs,
        "learning_rate": settings.learning_rate,
        "pseudo_labels": settings.lexicon and "lexicon",
        "seed": seed,
    }
    recipe = replace(RECIPES[settings.recipe], **{name: value for name, value in changes.items() if value is not None})  # type: ignore[arg-type]
    if recipe.encoder != RECIPES[settings.recipe].encoder:
        recipe = replace(recipe, layers=None)
    # The four conditions of table 3.
    match settings.condition:
        case "zero-shot":
            recipe = replace(recipe, steps=0, soft_labels=False)
        case "pseudo":
            recipe = replace(recipe, warm_up_steps=0, soft_labels=False)
        case "warm-up-pseudo" | "warm-up-pseudo-soft":
            recipe = replace(recipe, soft_labels=settings.condition.endswith("soft"))
    if recipe.soft_labels and not recipe.warm_up_steps:
        raise FinsigError("soft labels come from the warm-up: give it steps, or choose --condition pseudo")
    if not (recipe.warm_up_steps or recipe.steps or settings.labels):
        raise FinsigError("there is nothing to train on: no warm-up, no steps on the lake, and no labels")
    return recipe
