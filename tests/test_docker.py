"""What can be checked of docker/ without an engine."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DOCKERFILE = (ROOT / "docker/Dockerfile").read_text()

pytestmark = pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not installed")


def configure(folder):
    files = ["--file", folder / "compose.yaml", "--file", folder / "compose.gpu.yaml"]
    return subprocess.run(["docker-compose", *files, "config", "--format", "json"], capture_output=True, text=True)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "docker", tmp_path / "docker", ignore=shutil.ignore_patterns("*.env"))


def test_the_stack_does_not_start_without_secrets_and_never_loses_them(folder):
    assert "required variable" in configure(folder).stderr
    assert not re.search(r"\$\{\w+(?::?-|\})", (folder / "compose.yaml").read_text())
    subprocess.run([folder / "make_secrets.sh"], check=True)
    secrets = (folder / ".env").read_text()
    assert subprocess.run([folder / "make_secrets.sh"], capture_output=True).returncode == 1
    assert ((folder / ".env").read_text(), (folder / ".env").stat().st_mode & 0o077) == (secrets, 0)


def test_no_port_is_open_beyond_localhost_and_nothing_runs_as_root(folder):
    subprocess.run([folder / "make_secrets.sh"], check=True)
    services = json.loads(configure(folder).stdout)["services"]
    assert {port["host_ip"] for one in services.values() for port in one.get("ports", ())} == {"127.0.0.1"}
    stages = dict(re.findall(r"^FROM \S+ AS (\S+)\n(.*?)(?=^FROM|\Z)", DOCKERFILE, re.M | re.S))
    for service in services.values():
        user = service.get("user") or re.findall(r"^USER (\S+)", stages[service["build"]["target"]], re.M)[-1]
        assert user not in ("root", "0")
    assert "gpu" in services["gpu-worker"]["command"]


def test_the_image_copies_only_what_exists_and_is_let_in():
    let_in = (ROOT / "docker/Dockerfile.dockerignore").read_text().split()
    for source in (one for line in re.findall(r"^COPY (.*) \S+$", DOCKERFILE, re.M) for one in line.split()):
        assert ((ROOT / source).exists(), f"!{source}" in let_in) == (True, True)


def test_a_users_lake_and_keys_replace_the_stacks_own(folder):
    subprocess.run([folder / "make_secrets.sh"], check=True)
    own = json.loads(configure(folder).stdout)["services"]
    assert own["worker"]["environment"]["AWS_ACCESS_KEY_ID"] == own["s3"]["environment"]["AWS_ACCESS_KEY_ID"]
    (folder / "finsig.env").write_text("FINSIG_LAKE=s3://mine/lake\nAWS_ACCESS_KEY_ID=mine\n")
    services = json.loads(configure(folder).stdout)["services"]
    for name in ("worker", "gpu-worker", "spark-worker"):
        assert [services[name]["environment"][key] for key in ("FINSIG_LAKE", "AWS_ACCESS_KEY_ID")] == [
            "s3://mine/lake",
            "mine",
        ]
