"""The Spark session."""

import os
import sys
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from finsig.engine.java import java_home
from finsig.errors import Outage

_CONF = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.session.timeZone": "UTC",
    # A task's cost lies in the filings that its few rows name, so Spark must not merge small tasks.
    "spark.sql.adaptive.enabled": "false",
    # Rows hold whole sections.
    "spark.sql.execution.arrow.maxRecordsPerBatch": "200",
    "spark.sql.inMemoryColumnarStorage.batchSize": "200",
    # One core a task.
    "spark.executorEnv.OMP_NUM_THREADS": "1",
    "spark.executorEnv.TOKENIZERS_PARALLELISM": "false",
}
_LIGHT_JVM = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1"
"""The work is done in Python. The JVM would spend more on optimising its own code, and keep a larger heap."""


def session(master: str | None) -> SparkSession:
    """The session of this process, which all stages share. Under `spark-submit`, its JVM and master."""
    if active := SparkSession.getActiveSession():
        return active
    conf = dict(_CONF)
    if "PYSPARK_GATEWAY_PORT" not in os.environ:
        master = master or "local[*]"
        os.environ["JAVA_HOME"] = str(java_home())
        os.environ.setdefault("PYSPARK_DRIVER_PYTHON", sys.executable)
        log_settings = Path(__file__).with_name("log4j2.properties").as_uri()
        conf["spark.driver.defaultJavaOptions"] = f"-Dlog4j2.configurationFile={log_settings} {_LIGHT_JVM}"
        conf["spark.driver.memory"] = "2g"
        if master.startswith("local"):
            os.environ["PYSPARK_PYTHON"] = sys.executable
            os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    if master:
        conf["spark.master"] = master
    try:
        return SparkSession.builder.appName("finsig").config(map=dict(conf)).getOrCreate()
    except (Py4JError, PySparkException) as error:
        raise Outage(f"Spark did not start on {master or 'its master'}: {' '.join(str(error).split())[:300]}") from None
