"""The settings of training. Each kind of model has its own, so that tuning one never changes another."""

from typing import Literal

from pydantic import Field

from finsig.config.group import Group
from finsig.config.values import AnyPlace, LabelSet, LocalPath, LocalPaths, RecipeName, Url
from finsig.errors import FinsigError


class TrainerSettings(Group):
    recipe: RecipeName = Field("default", description="How the model is trained: `default` or `paper`.")
    base_model: str | None = Field(None, description="The pretrained model to fine-tune. Unset, the recipe's.")
    train_steps: int | None = Field(None, ge=0, description="The steps on the lake's data. Unset, the recipe's.")
    train_pairs: int | None = Field(
        None, ge=1, description="How many of the lake's examples are sampled. Unset, the recipe's number."
    )
    learning_rate: float | None = Field(None, gt=0, le=1, description="The learning rate. Unset, the recipe's.")

    def require_steps(self) -> None:
        if self.train_steps == 0:
            raise FinsigError("--steps must be at least 1: only a highlighter has anything else to learn from")


class HighlighterSettings(TrainerSettings):
    """These settings are for training and judging a highlighter."""

    condition: Literal["zero-shot", "pseudo", "warm-up-pseudo", "warm-up-pseudo-soft"] | None = Field(
        None, description="One of the paper's four training conditions. Unset, the recipe's."
    )
    warm_up_steps: int | None = Field(None, ge=0, description="The steps on e-SNLI. Unset, the recipe's.")
    labels: LocalPath | None = Field(None, description="Labelled pairs in FINAL's format, to train on and to judge by.")
    lexicon: LocalPath | None = Field(
        None, description="The Loughran-McDonald CSV, to label the lake's pairs as table 5 of the paper does."
    )
    esnli: LocalPaths = Field((), description="e-SNLI's training files. Unset, they are downloaded.")
    esnli_url: Url = Field(
        "https://raw.githubusercontent.com/OanaMariaCamburu/e-SNLI/master/dataset",
        description="Where e-SNLI is downloaded from.",
    )


class SegmenterSettings(TrainerSettings):
    """These settings are for training a segmenter."""

    prefix = "segmenter_"


class ClaimModelSettings(TrainerSettings):
    preprocessing: str | None = Field(
        None, description="One of the paper's 12 ways to write a premise. Unset, `finterm-only+emph-num`."
    )


class PlannerSettings(ClaimModelSettings):
    """These settings are for training a planner."""

    prefix = "planner_"
    unprefixed = ("preprocessing",)


class WriterSettings(ClaimModelSettings):
    """These settings are for training a writer."""

    prefix = "writer_"


class Sampling(Group):
    """These settings choose the examples that models are trained and judged on."""

    label_set: LabelSet = Field(
        "paper", description="The terms to plan: `paper` for the paper's 50, or a number of the lake's most frequent."
    )
    split: Literal["company", "random"] = Field("company", description="How claims are held out from training.")
    seed: int = Field(0, ge=0, le=1_000_000, description="The seed of every sample and random choice in training.")


class Drafting(Group):
    """This setting is for `finsig plan` and `finsig evaluate writer`."""

    writer: AnyPlace | None = Field(
        None, description="The model that drafts claims, as a path or a version. Unset, the promoted one, if any."
    )
