"""The digest that the daily DAGs write and post."""

import json
from datetime import date

import pytest

from finsig import pipeline
from finsig.config.settings import load
from tests.factory import STEADY, Filing, save
from tests.servers import Reply, StandIn
from tests.transcripts import Call


class Desk:
    """A lake with a webhook, to which filings come."""

    def __init__(self, folder, finsig, set_today, webhook):
        self.folder, self.finsig, self.set_today, self.webhook = folder, finsig, set_today, webhook

    def receive(
        self, *days, news="We opened a store in Wickford that sells wicks by the yard.", stages=pipeline.STAGES
    ):
        """For each day, the report that one more company filed then, and its prior."""
        for day in days:
            who = {"cik": int(day), "company": f"Filer {day} Inc"}
            both = Filing(2022, **who), Filing(2023, [*STEADY, news], filed=day, **who)
            save(self.folder / "in", *(filing.crawler() for filing in both))
        pipeline.run(load(filings=[self.folder / "in"], buckets=1, rouge_threshold=1), stages)

    def step(self, day, name="digest", status=0):
        """The days of filing in each message that the webhook got."""
        self.set_today(date.fromisoformat(day))
        self.webhook.posted.clear()
        self.finsig("step", name, status=status)
        return [[line.split()[1] for line in text.splitlines() if line.startswith("Filer")] for text in self.messages]

    @property
    def messages(self):
        return [json.loads(body)["text"] for body in self.webhook.posted]


@pytest.fixture
def desk(tmp_path, finsig, set_today, monkeypatch):
    with StandIn() as chat:
        monkeypatch.setenv("FINSIG_LAKE", str(tmp_path / "lake"))
        monkeypatch.setenv("FINSIG_DIGEST_URL", f"{chat.url}/secret")
        yield Desk(tmp_path, finsig, set_today, chat)


def test_each_filing_is_announced_once_even_if_it_is_late_and_history_is_not(desk):
    desk.receive("20240201", "20240304")
    assert desk.step("2024-03-05") == [["20240304"]]
    assert desk.step("2024-03-05") == []
    assert (desk.step("2024-03-06"), "It was quiet" in desk.messages[0]) == ([[]], True)
    desk.receive("20240215", "20240102")
    assert desk.step("2024-03-07") == [["20240215"]]
    written = desk.folder / "lake/_digests"
    assert [row["cik"] for row in json.loads((written / "2024-03-05.json").read_text())] == [20240304]
    assert "Filer 20240215" in (written / "2024-03-07.html").read_text()


def test_a_backfill_announces_nothing_and_hides_no_fresh_filing(desk):
    desk.receive("20240304")
    desk.step("2024-03-05")
    desk.receive("20240215", "20240305")
    assert desk.step("2024-03-05", "skip_digest") == []
    assert desk.step("2024-03-06") == [["20240305"]]


def test_a_retry_skips_nothing_however_long_the_outage(desk):
    desk.receive("20240304")
    desk.webhook.faults["/secret"].append(Reply(503))
    desk.step("2024-03-05", status=75)
    desk.receive("20240306")
    assert desk.step("2024-06-01") == [["20240304"], ["20240306"]]
    assert desk.step("2024-06-01") == []


def test_a_filings_words_notify_nobody_and_an_error_keeps_the_address_secret(desk):
    desk.receive(
        "20240304", news="We sell lamps to <!channel> and @everyone at [the shop](http://lamps.example) & more."
    )
    desk.webhook.faults["/secret"].append(Reply(404))
    desk.set_today(date(2024, 3, 5))
    assert "secret" not in desk.finsig("step", "digest", status=1)[2]
    (message,) = desk.messages
    assert ("&lt;!channel&gt;" in message, "@everyone" in message, "](" in message) == (True, False, False)


def test_a_call_without_a_date_is_announced_when_it_arrives(desk):
    def receive(quarter, low):
        call = Call(2023, quarter, remarks=(f"We expect full-year 2023 revenue of ${low} million to $500 million.",))
        pipeline.run(load(calls=[save(desk.folder / "calls", call.alpha_vantage())], buckets=1))

    receive(1, 480)
    desk.step("2023-07-01", "digest_calls")
    assert desk.messages == []
    receive(2, 400)
    desk.step("2023-07-25", "digest_calls")
    assert "Revenue for 2023 lowered" in desk.messages[0]


def test_a_call_waits_for_its_guidance(desk):
    call = Call(2023, 4, remarks=("We are withdrawing our guidance for 2024.",), day=date(2024, 3, 5))
    settings = load(calls=[save(desk.folder / "calls", call.seeking_alpha())])
    pipeline.run(settings, pipeline.until("paragraphs"))
    assert desk.step("2024-03-05", "digest_calls") == []
    pipeline.run(settings)
    desk.step("2024-03-05", "digest_calls")
    assert ["withdrawn" in message for message in desk.messages] == [True]


def test_a_report_waits_for_its_signals(desk):
    desk.receive("20240304", stages=[stage for stage in pipeline.STAGES if not stage.in_worker])
    assert desk.step("2024-03-05") == [[]]
    pipeline.run(load())
    assert desk.step("2024-03-06") == [["20240304"]]


def test_a_report_that_was_set_aside_is_not_called_quiet_and_is_told_once_it_is_built(desk, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr("finsig.filings.rank.ranker.Ranker.rank", lambda *_: 1 / 0)
        desk.receive("20240304")
    assert desk.step("2024-03-05") == [[]]
    assert ("set aside" in desk.messages[0], "quiet" in desk.messages[0]) == (True, False)
    desk.finsig("run", "--retry")
    assert desk.step("2024-03-06") == [["20240304"]]


def test_a_long_pause_of_the_dag_of_filings_loses_nothing_to_the_dag_of_calls(desk):
    desk.receive("20240301")
    desk.step("2024-03-02")
    desk.step("2024-05-01", "digest_calls")
    desk.receive("20240304")
    assert desk.step("2024-05-02", "skip_digest_calls") == desk.step("2024-05-02", "digest_calls") == []
    assert desk.step("2024-05-02") == [["20240304"]]


def test_a_longer_reach_announces_nothing_twice(desk, monkeypatch):
    desk.receive("20240304")
    desk.step("2024-03-05")
    desk.step("2024-05-01")
    monkeypatch.setenv("FINSIG_DIGEST_DAYS", "90")
    assert desk.step("2024-05-02") == [[]]


def test_a_message_that_is_always_refused_is_given_up(desk):
    desk.receive("20240304")
    for day, status in [("2024-03-05", 1), ("2024-03-06", 1), ("2024-03-20", 0)]:
        desk.webhook.faults["/secret"].append(Reply(400))
        assert desk.step(day, status=status)[0] == ["20240304"]
    assert desk.step("2024-03-21") == [[]]
