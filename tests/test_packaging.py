import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_runs_the_demo_outside_the_checkout_and_without_java(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
    subprocess.run([*pip, "install", "--no-deps", "--target", tmp_path / "site", *tmp_path.glob("*.whl")], check=True)

    too_old = tmp_path / "jdk" / "bin" / "java"
    too_old.parent.mkdir(parents=True)
    too_old.write_text("#!/bin/sh\necho 'java version \"1.8.0\"' >&2\n")
    too_old.chmod(0o755)
    environment = os.environ | {
        "PYTHONPATH": str(tmp_path / "site"),
        "FINSIG_MASTER": "local[1]",
        "JAVA_HOME": str(tmp_path / "jdk"),
        "PATH": f"{too_old.parent}{os.pathsep}{Path(shutil.which('bash')).parent}{os.pathsep}/usr/bin",
    }
    script = "import finsig.cli; print(finsig.__file__); finsig.cli.main(['demo'])"
    out = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True)
    assert out.startswith(str(tmp_path / "site"))
    assert "$940.5" in out

    where = [sys.executable, "-m", "finsig", "airflow", "--dags"]
    dags = Path(subprocess.check_output(where, cwd=tmp_path, env=environment, text=True).strip())
    shipped = [dags / "finsig_tables.py", dags / "pools.json", dags.parent / "jobs/extract.py"]
    assert all(file.is_file() and file.is_relative_to(tmp_path / "site") for file in shipped)
