"""Pretrained models, by folder or by name on the Hugging Face hub."""

from functools import cache
from pathlib import Path

from finsig.errors import FinsigError

_CONVERTER = "SFconvertbot"
_MODEL_FILES = ["*.json", "*.txt", "*.model", "*.safetensors"]


@cache
def download(name: str) -> str:
    """The folder of a model. Once it is cached, the hub is not asked. Weights in a pickle are never taken."""
    folder = name if Path(name).is_dir() else _from_hub(name)
    if not any(Path(folder).rglob("*.safetensors")):
        raise FinsigError(f"the encoder {name!r} has no weights in safetensors")
    return folder


def _from_hub(name: str) -> str:
    from huggingface_hub import get_cached_repo_tree, snapshot_download
    from huggingface_hub.errors import CachedRepoTreeNotFoundError, LocalEntryNotFoundError
    from huggingface_hub.utils import disable_progress_bars

    disable_progress_bars()
    try:
        try:
            get_cached_repo_tree(name)  # Only with its list of files can the client tell that a copy is whole.
            folder = snapshot_download(name, allow_patterns=_MODEL_FILES, local_files_only=True)
        except (CachedRepoTreeNotFoundError, LocalEntryNotFoundError):
            folder = snapshot_download(name, allow_patterns=_MODEL_FILES)
        if not any(Path(folder).rglob("*.safetensors")) and (converted := _converted_revision(name)):
            return snapshot_download(name, revision=converted, allow_patterns=_MODEL_FILES)
        return folder
    except Exception as error:  # The hub's client raises errors of many unrelated classes.
        cause = str(error).strip().splitlines()[0]
        raise FinsigError(f"the encoder {name!r} is no folder, and the model hub did not give it: {cause}") from error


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
