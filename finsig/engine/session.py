"""The connection to Spark."""

import os
import signal
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway

from finsig.engine.java import java_home
from finsig.errors import Outage

_CONF = {
    "spark.app.name": "finsig",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    # Each task keeps to one core.
    "spark.executorEnv.OMP_NUM_THREADS": "1",
    "spark.executorEnv.TOKENIZERS_PARALLELISM": "false",
    # Otherwise every worker of a machine would take its first GPU.
    "spark.executorEnv.FINSIG_DEVICE": "cpu",
}
_LIGHT_JVM = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1"
"""The work is done in Python. The JVM would spend more on optimising its own code, and keep a larger heap."""


def spark_context(master: str | None) -> SparkContext:
    """The one context of this process, which all stages share. Under `spark-submit`, it has that JVM and master."""
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        if "PYSPARK_GATEWAY_PORT" in os.environ:
            return SparkContext.getOrCreate(_conf({"spark.master": master} if master else {}))
        return SparkContext._active_spark_context or _launch(master or "local[*]")
    except (Py4JError, PySparkException) as error:
        _jvm_log().seek(0)
        said = " ".join(f"{str(error)[:300]} {_jvm_log().read()[-500:].decode(errors='replace')}".split())
        raise Outage(f"Spark did not start on {master or 'its master'}: {said}") from None
    finally:
        signal.signal(signal.SIGINT, on_interrupt)  # Spark installs a handler of its own, which prints traces.


def _launch(master: str) -> SparkContext:
    os.environ["JAVA_HOME"] = str(java_home())
    os.environ.setdefault("PYSPARK_DRIVER_PYTHON", sys.executable)
    if master.startswith("local"):
        os.environ["PYSPARK_PYTHON"] = sys.executable
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    log_settings = Path(__file__).with_name("log4j2.properties").as_uri()
    java_options = f"-Dlog4j2.configurationFile={log_settings} {_LIGHT_JVM}"
    conf = _conf({"spark.master": master, "spark.driver.memory": "2g", "spark.driver.defaultJavaOptions": java_options})
    return SparkContext(conf=conf, gateway=launch_gateway(conf, {"stderr": _jvm_log()}))


def _conf(more: dict[str, str]) -> SparkConf:
    return SparkConf().setAll(list((_CONF | more).items()))


@cache
def _jvm_log() -> IO[bytes]:
    """The JVM greets the user with warnings that no option turns off. Its errors reach Python as exceptions too."""
    return TemporaryFile()
