# docker/make_secrets.sh && docker compose --file docker/compose.yaml up --build
# Your own settings, such as FINSIG_EDGAR and FINSIG_CONTACT, go into docker/finsig.env.
name: finsig

x-settings: &settings [lake.defaults, {path: finsig.env, required: false}]

x-service: &service
  restart: unless-stopped
  init: true
  security_opt: [no-new-privileges:true]

x-airflow-environment: &airflow-environment
  AIRFLOW__CORE__EXECUTOR: CeleryExecutor
  AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
  AIRFLOW__CORE__FERNET_KEY: ${FERNET_KEY:?}
  AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /home/finsig/airflow/passwords.json
  AIRFLOW__API__SECRET_KEY: ${API_SECRET:?}
  AIRFLOW__API_AUTH__JWT_SECRET: ${JWT_SECRET:?}
  AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://airflow:${POSTGRES_PASSWORD:?}@postgres:5432/airflow
  AIRFLOW__CELERY__RESULT_BACKEND: db+postgresql+psycopg2://airflow:${POSTGRES_PASSWORD:?}@postgres:5432/airflow
  AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?}@redis:6379/0
  AIRFLOW_CONN_FINSIG_SPARK: '{"conn_type": "spark", "host": "spark://spark-master", "port": 7077}'

x-airflow: &airflow
  <<: *service
  build: {context: .., dockerfile: docker/Dockerfile, target: airflow}
  environment: *airflow-environment
  env_file: *settings
  volumes: [airflow:/home/finsig/airflow, cache:/home/finsig/.cache]
  depends_on:
    set-up: {condition: service_completed_successfully}

x-spark: &spark
  <<: *service
  build: {context: .., dockerfile: docker/Dockerfile, target: spark}
  env_file: *settings

services:
  postgres:
    <<: *service
    image: postgres:17
    user: postgres
    environment:
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck: {test: [CMD, pg_isready, --host, localhost, --username, airflow], interval: 5s, retries: 20}

  redis:
    <<: *service
    image: redis:7
    user: redis
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]

  s3:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    user: seaweed
    # Only the S3 gateway asks for keys, so the other servers listen within the container alone.
    command: [server, -s3, -ip=127.0.0.1, -ip.bind=127.0.0.1, -s3.ip.bind=0.0.0.0, -master.telemetry=false]
    environment:
      AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?run docker/make_secrets.sh}
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?}
      AWS_EC2_METADATA_DISABLED: "true"
    volumes: [s3:/data]
    ports: ["127.0.0.1:8333:8333"]

  set-up:
    <<: *airflow
    restart: "no"
    command: [/opt/finsig/set_up.sh]
    environment:
      <<: *airflow-environment
      ADMIN_PASSWORD: ${ADMIN_PASSWORD:?}
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}
      s3: {condition: service_started}

  api-server:
    <<: *airflow
    command: [airflow, api-server]
    ports: ["127.0.0.1:8080:8080"]

  scheduler:
    <<: *airflow
    command: [airflow, scheduler]

  dag-processor:
    <<: *airflow
    command: [airflow, dag-processor]

  worker:
    <<: *airflow
    command: [airflow, celery, worker, --queues, default, --concurrency, "4"]

  gpu-worker:
    <<: *airflow
    build: {context: .., dockerfile: docker/Dockerfile, target: gpu-worker}
    # The pool finsig_gpu limits the tasks. A lower limit here would leave them to time out in the queue.
    command: [airflow, celery, worker, --queues, gpu, --concurrency, "8"]

  spark-master:
    <<: *spark
    command: [spark-class, org.apache.spark.deploy.master.Master, --host, spark-master]

  spark-worker:
    <<: *spark
    command: [spark-class, org.apache.spark.deploy.worker.Worker, --work-dir, /tmp/work, "spark://spark-master:7077"]
    deploy: {replicas: 2}
    depends_on: [spark-master]

volumes: {airflow: {}, cache: {}, postgres: {}, s3: {}}
