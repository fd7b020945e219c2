"""Filings of invented companies, in each of the forms in which finsig meets them."""

import html
import json
import textwrap
from dataclasses import dataclass, field
from datetime import date, timedelta

MDNA_HEADING = "Item 7. Management's Discussion and Analysis of Financial Condition and Results of Operations"
STEADY = [
    "Overview",
    "We make lanterns and sell them to hardware stores in the northern states. Demand is highest in the autumn.",
    "Our glass comes from two suppliers, and we hold enough of it for about six weeks of production.",
    "Liquidity",
    "We fund our working capital from operations and from a credit line that is secured by our inventory.",
]


def long_mdna(paragraphs=30):
    """Enough prose for an MD&A that is known by its title alone."""
    return [
        f"Sales in district {number} increased because the weather was colder than in the year before, "
        "and because two of the stores that we supply there were open for the whole of the season."
        for number in range(paragraphs)
    ]


def wrap(paragraphs, width=72):
    return "\n\n".join(textwrap.fill(text, width) if "\n" not in text else text for text in paragraphs) + "\n"


def as_html(paragraphs):
    body = "\n".join(text if text.startswith("<") else f"<p>{html.escape(text)}</p>" for text in paragraphs)
    return f"<html><head><title>Annual report</title></head><body>\n{body}\n</body></html>\n"


@dataclass
class Filing:
    year: int = 2023
    mdna: list = field(default_factory=lambda: list(STEADY))
    cik: int = 9100001
    company: str = "Brindlewick Lantern Co"
    form: str = "10-K"
    heading: str = MDNA_HEADING
    risks: str = "A warm winter could adversely affect the demand for our lanterns."
    appendix: list = field(default_factory=list)
    exhibits: dict = field(default_factory=dict)
    serial: int = 1
    sic: int = 3640
    filed: str = ""
    period: str = ""
    legal: str | None = None
    controls: str | None = None

    def __post_init__(self):
        self.filed = self.filed or f"{self.year + 1}0301"
        self.period = self.period or f"{self.year}1231"

    @property
    def accession(self):
        return f"{self.cik:010}-{self.filed[2:4]}-{self.serial:06}"

    @property
    def paragraphs(self):
        return [
            f"FORM {self.form}",
            f"For the fiscal year ended December 31, {self.year}",
            self.company,
            "(Exact name of registrant as specified in its charter)",
            "Item 1. Business ........ 2",
            "Item 7. Management's Discussion and Analysis ........ 9",
            "Item 8. Financial Statements ........ 14",
            "Item 1. Business",
            "We have made lanterns in the same works since the company was founded.",
            "Item 1A. Risk Factors",
            self.risks,
            "Item 2. Properties",
            "We own the works and the land that they stand on.",
            *_item("Item 3. Legal Proceedings", self.legal),
            *([self.heading] if self.heading else []),
            *self.mdna,
            "Item 7A. Quantitative and Qualitative Disclosures About Market Risk",
            "Our credit line bears interest at a floating rate.",
            "Item 8. Financial Statements and Supplementary Data",
            "The statements follow the signatures of this report.",
            *_item("Item 9A. Controls and Procedures", self.controls),
            "SIGNATURES",
            *self.appendix,
        ]

    def header(self, other_filers=()):
        filers = "".join(
            f"FILER:\n\tCOMPANY DATA:\n\t\tCOMPANY CONFORMED NAME:\t{name}\n\t\tCENTRAL INDEX KEY:\t{cik:010}\n"
            f"\t\tSTANDARD INDUSTRIAL CLASSIFICATION:\tLIGHTING [{self.sic}]\n"
            for cik, name in [*other_filers, (self.cik, self.company)]
        )
        return (
            f"<ACCEPTANCE-DATETIME>{self.filed}163000\nACCESSION NUMBER:\t{self.accession}\n"
            f"CONFORMED SUBMISSION TYPE:\t{self.form}\nCONFORMED PERIOD OF REPORT:\t{self.period}\n"
            f"FILED AS OF DATE:\t{self.filed}\n{filers}"
        )

    def submission(self, render=as_html, other_filers=()):
        documents = {self.form: render(self.paragraphs), **self.exhibits}
        body = "".join(
            f"<DOCUMENT>\n<TYPE>{kind}\n<TEXT>\n{text}\n</TEXT>\n</DOCUMENT>\n" for kind, text in documents.items()
        )
        text = f"<SEC-DOCUMENT>\n<SEC-HEADER>\n{self.header(other_filers)}</SEC-HEADER>\n{body}</SEC-DOCUMENT>\n"
        return f"{self.cik}/{self.accession}.txt", text

    def sraf(self, body=None, was_html=False):
        body = body or wrap(self.paragraphs)
        body += "".join(f"<{kind}>\n{text}\n</{kind}>\n" for kind, text in self.exhibits.items())
        stats = f"<NetFileSize>{len(body)}</NetFileSize>\n<HTML_Chars>{5 * len(body) * was_html}</HTML_Chars>"
        header = f"<Header>\n<FileStats>\n{stats}\n</FileStats>\n<SEC-Header>\n{self.header()}</SEC-Header>\n</Header>"
        name = f"{self.filed}_{self.form.replace('/', '-')}_edgar_data_{self.cik}_{self.accession}.txt"
        return f"{self.filed[:4]}/QTR1/{name}", f"{header}\n{body}"

    def sraf_2024(self):
        lost = str.maketrans({"$": "", "%": " ", "'": " ", "&": " "})
        name, text = self.sraf("".join(f" {text.translate(lost)} \n" for text in self.paragraphs), was_html=True)
        return name, text.replace("\n", "\r\n")

    def document(self):
        return f"{self.cik}/{self.filed}_{self.accession}.htm", as_html(self.paragraphs)

    def text_document(self):
        return f"{self.cik}/{self.filed}_{self.accession}.txt", wrap(self.paragraphs)

    def crawler(self, **overrides):
        record = {
            "cik": str(self.cik),
            "company": self.company,
            "filing_type": self.form,
            "filing_date": f"{self.filed[:4]}-{self.filed[4:6]}-{self.filed[6:]}",
            "period_of_report": f"{self.period[:4]}-{self.period[4:6]}-{self.period[6:]}",
            "item_7": "\n".join([self.heading, *self.mdna]),
        }
        return f"{self.cik}_10K_{self.year}_{self.accession}.json", json.dumps(record | overrides)


@dataclass
class Quarterly(Filing):
    """A 10-Q for the quarter that ends on `period`. An item that is None is left out."""

    form: str = "10-Q"
    heading: str = MDNA_HEADING.replace("Item 7", "Item 2")
    risks: str | None = "There have been no material changes to the risk factors in our Annual Report on Form 10-K."

    def __post_init__(self):
        end = date.fromisoformat(self.period)
        self.year, self.serial = end.year, 100 + end.month
        self.filed = self.filed or f"{end + timedelta(days=40):%Y%m%d}"

    @property
    def paragraphs(self):
        return [
            f"FORM {self.form}",
            f"For the quarterly period ended {date.fromisoformat(self.period):%B %d, %Y}",
            self.company,
            "(Exact name of registrant as specified in its charter)",
            "PART I. FINANCIAL INFORMATION",
            "Item 1. Financial Statements",
            "The statements of the quarter were prepared on the same basis as those of the year.",
            self.heading,
            *self.mdna,
            *_item("Item 4. Controls and Procedures", self.controls),
            "PART II. OTHER INFORMATION",
            *_item("Item 1. Legal Proceedings", self.legal),
            *_item("Item 1A. Risk Factors", self.risks),
            "Item 2. Unregistered Sales of Equity Securities and Use of Proceeds",
            "We bought back none of our own shares in the course of the quarter.",
            "SIGNATURES",
        ]


def _item(heading, text):
    return [heading, text] if text else []


def save(folder, *files):
    """Write (name, content) pairs under a folder, and give the folder back."""
    for name, content in files:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def yearly(year, **changes):
    """A filing whose MD&A differs from the year before in one amount."""
    sales = f"Net sales were ${year - 2000}.5 million in {year}, and came mostly from our storm lanterns."
    return Filing(year, [*STEADY, sales], **changes)
