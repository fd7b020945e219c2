"""The types and columns that the tables of filings and of calls share."""

import pyarrow as pa

from finsig.lake.schema import Column

TEXT, INT, FLOAT, DATE = pa.string(), pa.int32(), pa.float64(), pa.date32()


def count(name: str, meaning: str, required: bool = True) -> Column:
    return Column(name, INT, meaning, required, minimum=0)


SOURCE_NAME = Column("source_name", TEXT, "The name of the file that the row was read from.", required=True)
FINGERPRINT = Column(
    "fingerprint", TEXT, "A hash of everything that the rows of the filing or call were built from.", required=True
)
ADDRESS = Column(
    "address",
    TEXT,
    "The file's absolute path or address, followed by its name within a zip. "
    "The path of a fetched file starts at the lake's folder.",
)
IN_FILE = (
    ADDRESS,
    count("document", "The place of the filing or call in the file, from 0."),
    Column("is_last", pa.bool_(), "No other filing or call follows it in the file."),
    Column("reader_version", INT, "The version of the code that read the file. Null stands for 1."),
    Column("modified", pa.int64(), "When the file was last changed, in milliseconds since 1970. Null if unknown."),
    Column("kept_because", TEXT, "Why the row is left from an earlier reading of the file. Null if it is not."),
)
"""Every row of a catalogue has these columns."""
