#!/usr/bin/env bash
# Write docker/.env with new random secrets. An existing file is kept, since the volumes were made with its secrets.
set -euo pipefail -o noclobber
cd "$(dirname "$0")"
umask 077

for name in POSTGRES_PASSWORD REDIS_PASSWORD S3_ACCESS_KEY S3_SECRET_KEY ADMIN_PASSWORD JWT_SECRET API_SECRET; do
    echo "$name=$(python3 -c 'import secrets; print(secrets.token_hex(32))')"
done > .env
echo "FERNET_KEY=$(python3 -c 'import base64, os; print(base64.urlsafe_b64encode(os.urandom(32)).decode())')" >> .env
