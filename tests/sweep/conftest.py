import io
import os

import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty home, so that no test reads the developer's keys, agent or passwords."""
    folder = tmp_path / "home"
    (folder / ".ssh").mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in list(os.environ):
        if name == "SSH_AUTH_SOCK" or (name.startswith("SITESWEEP_") and "PASS" in name):
            monkeypatch.delenv(name)
    return folder


@pytest.fixture(params=["asyncssh", "paramiko"])
def transport(request):
    return request.param


class Person:
    """Types `secrets` at hidden prompts in turn, then Enter."""

    def __init__(self, monkeypatch):
        self.asked, self.secrets = [], []
        self._monkeypatch = monkeypatch
        monkeypatch.setattr("getpass.getpass", self._secret)

    def says(self, text):
        self._monkeypatch.setattr("sys.stdin", io.StringIO(text))

    def _secret(self, question):
        self.asked.append(question)
        return self.secrets.pop(0) if self.secrets else ""


@pytest.fixture
def person(monkeypatch):
    return Person(monkeypatch)
