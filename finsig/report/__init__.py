"""`finsig report`: pages for analysts, which open offline."""
