import subprocess
import sys
from pathlib import Path

from finsig.config.settings import Settings

PARTLY_CACHED = """
import sys, huggingface_hub
from finsig.neural.hub import download
for file in ("model.safetensors", "tokenizer_config.json"):
    huggingface_hub.hf_hub_download(sys.argv[1], file)
print(download(sys.argv[1]))
"""


def test_a_model_that_another_program_cached_in_part_is_completed(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    folder = Path(subprocess.check_output([sys.executable, "-c", PARTLY_CACHED, Settings().encoder], text=True).strip())
    assert folder.is_relative_to(tmp_path)
    assert (folder / "1_Pooling/config.json").is_file()
