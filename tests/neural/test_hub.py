import subprocess
import sys
from pathlib import Path

import httpx
import huggingface_hub
import pytest

from finsig.config.settings import load
from finsig.errors import Outage
from finsig.neural import hub

PARTLY_CACHED = """
import sys, huggingface_hub
from finsig.neural.hub import download
for file in ("model.safetensors", "tokenizer_config.json"):
    huggingface_hub.hf_hub_download(sys.argv[1], file)
print(download(sys.argv[1]))
"""


def test_a_model_that_another_program_cached_in_part_is_completed(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    folder = Path(
        subprocess.check_output([sys.executable, "-c", PARTLY_CACHED, load().filings.encoder], text=True).strip()
    )
    assert folder.is_relative_to(tmp_path)
    assert (folder / "1_Pooling/config.json").is_file()


def test_the_default_encoder_is_asked_for_by_its_pinned_revision(monkeypatch):
    asked, snapshot_download = [], huggingface_hub.snapshot_download

    def recording(name, revision, **more):
        asked.append(revision)
        return snapshot_download(name, revision=revision, **more)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", recording)
    folder = hub._from_hub(load().filings.encoder)
    assert set(asked) == {Path(folder).name} and len(asked[0]) == 40


def test_an_outage_of_the_hub_may_pass(monkeypatch):
    def unreachable(*_, **__):
        raise httpx.ConnectError("no route")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", unreachable)
    with pytest.raises(Outage, match="no route"):
        hub._from_hub("wick/encoder")
