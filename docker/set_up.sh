#!/usr/bin/env bash
# Make Airflow's database, pools and login, and the lake's bucket. It is safe to run again.
set -euo pipefail

airflow db migrate
airflow pools import "$AIRFLOW__CORE__DAGS_FOLDER/pools.json"
python - <<'PYTHON'
import json, os, pathlib

from tenacity import Retrying, stop_after_delay, wait_fixed

from finsig.config import settings
from finsig.lake import s3

passwords = pathlib.Path(os.environ["AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE"])
passwords.touch(mode=0o600)
passwords.write_text(json.dumps({"admin": os.environ["ADMIN_PASSWORD"]}))

lake = settings.load().storage.lake
is_on_s3 = hasattr(lake, "bucket") and lake.endpoint  # A bucket at AWS is the user's to make.
for attempt in Retrying(stop=stop_after_delay(120), wait=wait_fixed(2), reraise=True) if is_on_s3 else ():
    with attempt:
        if lake.bucket not in [bucket["Name"] for bucket in s3.client(lake).list_buckets().get("Buckets", [])]:
            s3.client(lake).create_bucket(Bucket=lake.bucket)
PYTHON
