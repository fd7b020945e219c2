"""Pretrained models, by folder or by name on the Hugging Face hub."""

from functools import cache, partial
from pathlib import Path

from finsig.errors import FinsigError, Outage, is_passing

_CONVERTER = "SFconvertbot"
_MODEL_FILES = ["*.json", "*.txt", "*.model", "*.safetensors"]
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_PINNED = {DEFAULT_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"}
"""The revision that finsig's default encoder always has. Changing it needs a new version of the stage `pairs`, and
a new adapter for guidance.
"""


@cache
def download(name: str) -> str:
    """The folder of a model, given as a folder, as a name on the hub or as `NAME@REVISION`.

    Once a model is cached, the hub is not asked. Weights in a pickle are never taken.
    """
    folder = name if Path(name).is_dir() else _from_hub(name)
    if not any(Path(folder).rglob("*.safetensors")):
        raise FinsigError(f"the encoder {name!r} has no weights in safetensors")
    return folder


def with_revision(name: str) -> str:
    """`NAME@COMMIT`, which stays the same model whatever happens on the hub."""
    return f"{name.partition('@')[0]}@{Path(download(name)).name}"


def _from_hub(given: str) -> str:
    from huggingface_hub import get_cached_repo_tree, snapshot_download
    from huggingface_hub.errors import CachedRepoTreeNotFoundError, LocalEntryNotFoundError
    from huggingface_hub.utils import disable_progress_bars

    disable_progress_bars()
    name, _, stated = given.partition("@")
    revision = stated or _PINNED.get(name)
    fetch = partial(snapshot_download, name, allow_patterns=_MODEL_FILES)
    try:
        try:
            # Only with its list of files can the client tell that a copy is whole.
            get_cached_repo_tree(name, revision=revision)
            folder = fetch(revision=revision, local_files_only=True)
        except (CachedRepoTreeNotFoundError, LocalEntryNotFoundError):
            folder = fetch(revision=revision)
        if not any(Path(folder).rglob("*.safetensors")) and (converted := _converted_revision(name)):
            return fetch(revision=converted)
        return folder
    except Exception as error:  # The hub's client raises errors of many unrelated classes.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        kind = Outage if is_passing(error) else FinsigError
        raise kind(f"the encoder {given!r} is no folder, and the model hub did not give it: {cause}") from error


def _converted_revision(name: str) -> str | None:
    """Where an older model has only a pickle, the hub's own bot has usually proposed the weights as safetensors."""
    from huggingface_hub import get_repo_discussions

    proposals = get_repo_discussions(name, author=_CONVERTER, discussion_type="pull_request")
    return next((one.git_reference for one in proposals if one.author == _CONVERTER), None)


def quiet() -> None:
    """Keep the library's progress bars and notes about unused weights off the terminal."""
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
