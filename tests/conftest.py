import os
import shutil
import sys
from datetime import datetime, time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

REAL_DATA = os.environ.get("FINSIG_TEST_DATA", "")
# Before any JVM starts: the developer's own settings must not reach a test.
for name in [name for name in os.environ if name.startswith(("FINSIG_", "AWS_", "HF_TOKEN"))]:
    del os.environ[name]
os.environ |= {
    "FINSIG_CONFIG": os.devnull,
    "OMP_NUM_THREADS": "1",  # The tests run side by side, and threads that wait for a core only spin.
    "FINSIG_TEST_DATA": REAL_DATA,  # For the processes that pytest-xdist starts.
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA:
        pytest.skip("FINSIG_TEST_DATA does not name the folder of real filings and labels")
    return Path(REAL_DATA)


def pytest_collection_modifyitems(items):
    for item in items:
        if "real_data" in item.fixturenames:
            item.add_marker("real")


@pytest.fixture
def finsig(capsys):
    """Run the command in this process, and require its exit status. Gives (status, stdout, stderr)."""
    from finsig.cli import main

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert exit.value.code == status, out + err
        return status, out, err

    return run


@pytest.fixture
def without_spark(monkeypatch):
    monkeypatch.setattr("finsig.engine.session.spark_context", lambda _: pytest.fail("Spark was started"))


@pytest.fixture(scope="session")
def small_encoder(tmp_path_factory):
    """A real pretrained encoder, cut to its first layer so that it trains in seconds."""
    from transformers import AutoModel, AutoTokenizer

    from finsig.config.settings import load
    from finsig.neural.hub import download

    source, folder = download(load().filings.encoder), tmp_path_factory.mktemp("encoder")
    AutoModel.from_pretrained(source, num_hidden_layers=1).save_pretrained(folder)
    AutoTokenizer.from_pretrained(source).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def _training_lake(tmp_path_factory):
    from finsig import pipeline
    from finsig.config.settings import load
    from tests.corpus import ALIGNMENT, filings
    from tests.factory import save

    folder = tmp_path_factory.mktemp("training")
    pipeline.run(load(lake=folder / "lake", filings=[save(folder / "in", *filings())], **ALIGNMENT))
    return folder / "lake"


@pytest.fixture
def training_lake(_training_lake, tmp_path, monkeypatch):
    """A lake with enough changed pairs to train on, which commands use unless told otherwise."""
    from tests.corpus import ALIGNMENT

    for name, value in {"lake": tmp_path / "lake", **ALIGNMENT}.items():
        monkeypatch.setenv(f"FINSIG_{name.upper()}", str(value))
    return shutil.copytree(_training_lake, tmp_path / "lake")


@pytest.fixture(scope="session")
def _s3_server(tmp_path_factory):
    from tests.servers import seaweed

    if not shutil.which("weed"):
        pytest.skip("the S3 server, SeaweedFS, is not installed")
    with seaweed(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def bucket(_s3_server, tmp_path, monkeypatch):
    """A new folder on a real S3 server, which the settings point to."""
    from tests.lakes import Bucket

    url, client = _s3_server
    monkeypatch.setenv("FINSIG_S3_ENDPOINT", url)
    monkeypatch.setattr("finsig.lake.copies.cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr("finsig.lake.bucket.cache_folder", lambda: tmp_path / "cache")
    return Bucket(url, client, tmp_path.name)


@pytest.fixture(scope="session")
def demo_lake(tmp_path_factory):
    """Tests only read it."""
    from finsig import pipeline
    from finsig.demo import demo_settings

    folder = tmp_path_factory.mktemp("demo")
    pipeline.run(demo_settings(str(folder)))
    return folder


@pytest.fixture
def set_today(monkeypatch):
    """A function that sets the day in New York."""
    from finsig.text import days

    return lambda day: monkeypatch.setattr(days, "now", lambda: datetime.combine(day, time(5), days.NEW_YORK))
