import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

REAL_DATA = os.environ.get("FINSIG_TEST_DATA")
# Before any JVM starts: the developer's own settings must not reach a test.
for name in [name for name in os.environ if name.startswith(("FINSIG_", "AWS_"))]:
    del os.environ[name]
os.environ |= {
    "FINSIG_CONFIG": os.devnull,
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA:
        pytest.skip("FINSIG_TEST_DATA does not name the folder of real filings and labels")
    return Path(REAL_DATA)


@pytest.fixture
def finsig(capsys):
    """Run the command in this process, which shares one Spark session. Gives (exit code, stdout, stderr)."""
    from finsig.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return exit.value.code, *capsys.readouterr()

    return run
