"""`finsig airflow`: Airflow on this machine, on loopback only.

`airflow standalone` would bind its log servers to every interface, and leave tasks running when it is stopped.
"""

import ctypes
import json
import os
import secrets
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
import psutil

from finsig.config import settings
from finsig.engine.java import java_home
from finsig.errors import FinsigError

_SERVICES = (["api-server"], ["scheduler", "--skip-serve-logs"], ["dag-processor"])
_SET_CHILD_SUBREAPER = 36
_PATH_OR_NAME = ("model", "ranker", "segmenter", "planner", "writer", "encoder")


def serve(dags: Path) -> None:
    home = Path(os.environ.get("AIRFLOW_HOME", ".airflow")).absolute()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    environment = _environment(dags.absolute(), home)
    address = environment["AIRFLOW__API__BASE_URL"]
    if sys.platform == "linux":  # A task whose parent has died then stays a descendant of this process.
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    try:
        with (home / "services.log").open("ab") as log:

            def airflow(arguments: list[str]) -> subprocess.Popen[bytes]:
                command = ["airflow", *arguments]
                return subprocess.Popen(command, env=environment, stdout=log, stderr=log, start_new_session=True)

            print(f"Starting Airflow. Its log is {log.name}", file=sys.stderr)
            for arguments in (
                ["db", "migrate"],
                ["pools", "import", str(dags / "pools.json")],
                ["dags", "reserialize"],
            ):
                if airflow(arguments).wait():
                    raise FinsigError(f"`airflow {' '.join(arguments)}` failed: see {log.name}")
            services, announced = list(map(airflow, _SERVICES)), False
            while all(service.poll() is None for service in services):
                if not announced and (announced := _answers(address)):
                    print(
                        f"Airflow is at {address}. Log in as admin, with the password in {_passwords(home)}", flush=True
                    )
                time.sleep(1)
            raise FinsigError(f"a service of Airflow has stopped: see {log.name}")
    except KeyboardInterrupt:
        print("Stopping Airflow.", file=sys.stderr)
    finally:
        _stop_descendants()


def _passwords(home: Path) -> Path:
    path = home / "passwords.json"
    if not path.exists():
        path.touch(mode=0o600)
        path.write_text(json.dumps({"admin": secrets.token_urlsafe(16)}))
    return path


def _environment(dags: Path, home: Path) -> dict[str, str]:
    chosen, port = settings.load(), os.environ.get("AIRFLOW__API__PORT", "8080")
    config = Path(os.environ.get("FINSIG_CONFIG") or "finsig.toml")
    defaults = {
        "AIRFLOW__CORE__PARALLELISM": "4",
        "AIRFLOW_CONN_FINSIG_SPARK": json.dumps({"conn_type": "spark", "host": chosen.deployment.master or "local[*]"}),
    }
    java = str(java_home())
    return {
        **defaults,
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "JAVA_HOME": java,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__CORE__DAGS_FOLDER": str(dags),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(_passwords(home)),
        "AIRFLOW__API__HOST": "127.0.0.1",
        "AIRFLOW__API__BASE_URL": f"http://127.0.0.1:{port}",
        "FINSIG_CONFIG": str(config.absolute()) if config.exists() else "",
        **dict(_absolute_places(chosen)),
    }


def _absolute_places(chosen: settings.Settings) -> Iterator[tuple[str, str]]:
    """The settings that name files, as variables with absolute paths.

    Tasks run in folders of their own, where a relative path would lead nowhere.
    """
    values: dict[str, Any] = {"lake": chosen.storage.lake, **chosen.given()}
    for name, value in values.items():
        variable = f"FINSIG_{name.upper()}"
        if name.endswith(_PATH_OR_NAME):
            if isinstance(value, str | Path) and Path(value).exists():
                yield variable, str(Path(value).absolute())
        elif isinstance(value, Path):
            yield variable, str(value.absolute())
        elif name in ("filings", "calls", "esnli"):
            yield variable, json.dumps([str(place.absolute() if isinstance(place, Path) else place) for place in value])


def _answers(address: str) -> bool:
    try:
        return httpx.get(f"{address}/api/v2/monitor/health", trust_env=False).is_success
    except httpx.HTTPError:
        return False


def _stop_descendants() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    stop = signal.SIGTERM
    while running := psutil.Process().children(recursive=True):
        for process in running:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(stop)
        psutil.wait_procs(running, timeout=10)
        stop = signal.SIGKILL
