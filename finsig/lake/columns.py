"""The types and columns that the tables of filings and of calls share."""

import pyarrow as pa

from finsig.lake.schema import Column

TEXT, INT, FLOAT, DATE = pa.string(), pa.int32(), pa.float64(), pa.date32()


def count(name: str, meaning: str, required: bool = True) -> Column:
    return Column(name, INT, meaning, required, minimum=0)


SOURCE_NAME = Column("source_name", TEXT, "The name of the file that the row was read from.", required=True)
FINGERPRINT = Column(
    "fingerprint", TEXT, "A hash of all that the rows of the filing or call were built from.", required=True
)
IN_FILE = (
    Column("address", TEXT, "Where the file was: its absolute path or address, and its name within a zip."),
    count("document", "The place of the filing or call in the file, from 0."),
    Column("is_last", pa.bool_(), "No other follows it in the file."),
)
"""What every row of a catalogue has."""
