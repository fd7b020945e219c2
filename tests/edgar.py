"""What a stand-in for EDGAR serves."""

from tests.factory import Filing, yearly

CIK = Filing().cik
REPORTS = [yearly(year) for year in range(2017, 2025)]


def address(filing):
    return f"/Archives/edgar/data/{filing.cik}/{filing.accession}.txt"


def iso(filing):
    return f"{filing.filed[:4]}-{filing.filed[4:6]}-{filing.filed[6:]}"


def columns(filings):
    return {
        "accessionNumber": [filing.accession for filing in filings],
        "filingDate": [iso(filing) for filing in filings],
        "form": [filing.form for filing in filings],
    }


def publish_index(server, year, quarter, lines):
    head = "Description: Master Index\n\nCIK|Company Name|Form Type|Date Filed|Filename\n" + "-" * 80 + "\n"
    body = "".join(
        f"{cik}|Caf\xe9 | Co|{filing.form}|{iso(filing)}|edgar/data/{cik}/{filing.accession}.txt\n"
        for cik, filing in lines
    )
    server.files[f"/Archives/edgar/full-index/{year}/QTR{quarter}/master.idx"] = (head + body).encode("latin-1")
