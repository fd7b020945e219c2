"""The values of the column `outcome` in the view of problems."""

OUTCOMES = {
    "skipped": "The file is of another kind, and was not meant to be read.",
    "failed": "The file, or a filing or call in it, could not be read.",
    "kept": "The file is damaged or no longer holds the filing or call, so the lake keeps the last good text.",
    "set_aside": "A step could not build the filing or call, or lacked an input that was set aside.",
}
