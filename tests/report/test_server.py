"""The server that a test starts answers its own page alone."""

import subprocess
import sys
import uuid
from urllib.parse import urlsplit

import psutil
import pytest
import requests


class Tab:
    def __init__(self, address):
        self.session, self.root = requests.Session(), address.partition("?")[0]
        self.session.trust_env = False
        self.page = self.session.get(address)
        self.run = self.page.text.partition('"run": "')[2].partition('"')[0]

    def ask(self, path, headers=(), **body):
        headers = {"X-Run": self.run, **dict(headers)}
        return self.session.post(self.root + path, json={"coder": "Anna"} | body, headers=headers)

    def rejection(self):
        setup = self.ask("view", route="code?source=water").json()["desk"]
        (item,) = self.ask("items", keys=setup["queue"][:1], result=setup["result"]).json()["items"]
        word = item["words"][item["focus"]] | {"verdict": "rejected"}
        return item["place"] | {"decisions": [word], "id": uuid.uuid4().hex}


def test_other_pages_and_other_users_neither_read_nor_write(study, serve):
    tab = Tab(address := serve(study.folder))
    decision, port = tab.rejection(), urlsplit(address).port
    for headers in (
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": f"rebound.example:{port}"},
        {"X-Run": ""},
        {"Cookie": f"metaphor-{port}=guess"},
    ):
        assert tab.ask("decide", headers, **decision).status_code in (400, 403), headers
    assert (
        tab.session.get(
            tab.root + "export.csv", headers={"Sec-Fetch-Site": "cross-site"}
        ).status_code
        == 403
    )
    assert "frame-ancestors 'none'" in tab.page.headers["Content-Security-Policy"]
    assert "Access-Control-Allow-Origin" not in tab.page.headers
    assert "wave" in tab.session.get(tab.root + "export.csv").text
    tab.session.cookies.clear()
    for path in "", "export.csv", "?key=guess":
        assert tab.session.get(tab.root + path).status_code == 403
    assert study.run.decisions().empty


@pytest.mark.parametrize(
    "fault", [{"verdict": "maybe"}, {"start": 900}, {"start": 0, "source": ""}]
)
def test_a_faulty_decision_is_refused_and_spoils_nothing(study, serve, fault):
    tab = Tab(serve(study.folder))
    decision = tab.rejection()
    decision["decisions"][0] |= {"verdict": "accepted"} | fault
    assert "error" in tab.ask("decide", **decision).json()
    assert study.run.decisions().empty


def test_the_command_listens_on_loopback_and_a_kill_loses_no_decision(study):
    words = [
        sys.executable,
        "-m",
        "metaphor",
        "explore",
        study.folder,
        "--no-browser",
        "--port",
        "0",
    ]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            tab = Tab(server.stdout.readline().strip())
            sockets = psutil.Process(server.pid).net_connections()
            assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
            assert tab.ask("decide", **tab.rejection()).json() == {}
        finally:
            server.kill()
    assert len(study.run.tag(source="water")) == 35
