"""The settings of the outside services that files are fetched from."""

from pydantic import Field, SecretStr

from finsig.config.group import Group
from finsig.config.values import Names, Texts, Url


class Edgar(Group):
    """These settings are for fetching filings from EDGAR."""

    edgar: Names = Field((), description="The tickers and CIKs that the DAG fetches from EDGAR, or `all`.")
    edgar_days: int = Field(
        10,
        ge=0,
        le=20_000,
        description="Without `years`, the DAG looks back this many days before its last complete fetch.",
    )
    contact: str | None = Field(None, description="Your name and e-mail address, which EDGAR requires.")
    edgar_rate: float = Field(8, gt=0, le=10, description="Requests a second, for all fetches into a lake together.")
    edgar_url: Url = Field("https://www.sec.gov", description="EDGAR's archive, or a mirror of it.")
    edgar_data_url: Url = Field("https://data.sec.gov", description="EDGAR's submissions API.")


class Sraf(Group):
    """These settings are for fetching SRAF's zips."""

    sraf: Texts = Field((), description="The folders or addresses from which the DAG fetches SRAF's zips.")
    drive_url: Url = Field("https://drive.google.com", description="Where Google Drive lists folders.")
    drive_download_url: Url = Field(
        "https://drive.usercontent.google.com", description="Where Google Drive serves files."
    )


class Transcripts(Group):
    """These settings are for fetching earnings calls."""

    alpha_vantage: Names = Field((), description="The tickers whose calls the DAG fetches from Alpha Vantage.")
    alpha_vantage_key: SecretStr | None = Field(
        None, description="Your API key. It has no flag, because other users of a machine can see a command's flags."
    )
    alpha_vantage_rate: float = Field(1, gt=0, description="Requests a second to Alpha Vantage.")
    alpha_vantage_url: Url = Field("https://www.alphavantage.co", description="Alpha Vantage, or a mirror of it.")
    call_datasets: Names = Field((), description="The Hugging Face data sets of calls that the DAG fetches.")
    hub_url: Url = Field(
        "https://huggingface.co", description="The hub that has those data sets. A private data set needs `HF_TOKEN`."
    )
