"""Where models come from, and what they run on."""

import pytest
from huggingface_hub import constants

from metaphor import MetaphorError, UnavailableError
from metaphor.vectors import models
from tests.support.corpora import clause, write
from tests.support.servers import Proxy, serving


@pytest.mark.parametrize(
    ("fault", "kind"),
    [(503, UnavailableError), ("hang up", UnavailableError), (404, MetaphorError)],
)
def test_an_outage_of_the_model_hub_is_worth_a_retry(fault, kind, monkeypatch, tmp_path):
    monkeypatch.setattr(models, "_check_library", lambda: None)
    monkeypatch.setattr("time.sleep", lambda _: None)
    with serving(Proxy, None) as hub:
        hub.fault = lambda *_: fault
        address = f"http://127.0.0.1:{hub.server_port}"
        files = "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + files)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        with pytest.raises(MetaphorError, match="Could not download") as raised:
            models.resolve("someone/model", "en")
    assert (raised.type, hub.faults > 0) == (kind, True)


def test_a_provider_that_is_absent_is_refused_and_not_replaced(in_process, command, tmp_path):
    corpus = write(tmp_path / "a.conllu", clause("debt"))
    line = "run", corpus, "--lang", "en", "--out", tmp_path / "run", "--until", "expressions"
    status, _, message = command(*line, "--set", "tagging.provider=AbacusExecutionProvider")
    assert status == 2 and "AbacusExecutionProvider" in message and "CPUExecution" in message
    assert command(*line)[0] == 0
