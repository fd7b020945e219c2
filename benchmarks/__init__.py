"""finsig's cost beside that of the plain way. `make benchmark` runs them, and docs/speed.md has the figures."""

import finsig  # noqa: F401  It turns telemetry off, before any library is imported.
