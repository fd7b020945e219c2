# Three images from one environment, so that drivers, executors and workers run the same code:
#   docker build --file docker/Dockerfile --target airflow|spark|gpu-worker .
FROM python:3.11-slim-bookworm AS base
RUN useradd --create-home --uid 50000 finsig
WORKDIR /opt/finsig
COPY pyproject.toml constraints.txt README.md ./
COPY finsig finsig
COPY dags dags
COPY jobs jobs
# The wheels of torch bring their own CUDA libraries. The host supplies the driver.
RUN pip install --no-cache-dir --constraint constraints.txt '.[celery]' && rm -r finsig
COPY docker/set_up.sh ./
ENV AIRFLOW_HOME=/home/finsig/airflow \
    AIRFLOW__CORE__DAGS_FOLDER=/opt/finsig/dags \
    AIRFLOW__CORE__LOAD_EXAMPLES=false \
    SPARK_HOME=/usr/local/lib/python3.11/site-packages/pyspark \
    DO_NOT_TRACK=1
# A named volume takes its owner from the folder that it is mounted on.
RUN install --directory --owner finsig /home/finsig/airflow /home/finsig/airflow/logs /home/finsig/.cache
WORKDIR /home/finsig

FROM base AS with-java
RUN apt-get update && apt-get install --yes --no-install-recommends openjdk-17-jre-headless procps \
    && rm -r /var/lib/apt/lists/*

FROM with-java AS airflow
USER finsig
CMD ["airflow", "scheduler"]

FROM with-java AS spark
USER finsig
CMD ["spark-class", "org.apache.spark.deploy.master.Master"]

FROM base AS gpu-worker
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER finsig
CMD ["airflow", "celery", "worker", "--queues", "gpu", "--concurrency", "8"]
