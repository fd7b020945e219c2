import pytest
import torch

from finsig.errors import FinsigError
from finsig.neural import device


@pytest.fixture
def old_gpu(monkeypatch):
    """A GPU that torch finds, and has no kernels for."""

    def refuse(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nAdvice follows.")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", refuse)
    device.has_gpu.cache_clear()
    yield
    device.has_gpu.cache_clear()


@pytest.mark.parametrize(("asked", "why"), [("auto", "no kernel image"), ("cpu", "the setting device is cpu")])
def test_models_run_on_the_cpu_and_the_reason_is_said(old_gpu, monkeypatch, capsys, asked, why):
    monkeypatch.setenv("FINSIG_DEVICE", asked)
    assert (device.current().type, why in capsys.readouterr().err) == ("cpu", True)


def test_a_gpu_that_is_asked_for_must_work(old_gpu, monkeypatch):
    monkeypatch.setenv("FINSIG_DEVICE", "cuda")
    with pytest.raises(FinsigError, match="no kernel image"):
        device.current()


def test_the_file_of_settings_that_a_command_is_given_chooses_the_device(old_gpu, finsig, monkeypatch, tmp_path):
    (config := tmp_path / "own.toml").write_text('device = "cuda"')
    monkeypatch.delenv("FINSIG_DEVICE", raising=False)
    monkeypatch.setattr("finsig.lake.lake.Lake.open", lambda _: device.current())
    assert "the setting device is cuda" in finsig("models", "--config", config, status=1)[2]
    assert device.current().type == "cpu"


def test_a_batch_is_halved_when_the_cpus_allocator_refuses():
    sizes = []

    def work(parts):
        sizes.append(len(parts[0]))
        torch.empty(2**60 if sizes[-1] > 2 else 1, dtype=torch.uint8)

    device.Halving().run(range(8), work)
    assert sizes == [8, 4, 2]
