"""Short, stable hashes of plain values."""

import hashlib
import json


def fingerprint(*parts: object) -> str:
    """Twenty hexadecimal digits. Lakes and models store these hashes, so the formula must never change."""
    return hashlib.blake2b(json.dumps(parts, default=str).encode(), digest_size=10).hexdigest()
