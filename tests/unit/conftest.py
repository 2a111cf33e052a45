"""These tests need no VM, no network and no cache."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from textwrap import dedent

import pytest

from kubefault.errors import InvalidInput
from kubefault.guests import debian
from kubefault.lab import needs, snapshot
from kubefault.scenario.loader import load


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KUBEFAULT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def host_can_build(monkeypatch):
    monkeypatch.setattr(debian, "build_obstacle", lambda: "")


@pytest.fixture
def web_folder(tmp_path):
    """An empty folder, and its URL on loopback."""
    (folder := tmp_path / "served").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def load_text(tmp_path):
    """Saves the text as `case.yaml`, and returns its scenarios by variant."""

    def save_and_load(text):
        path = tmp_path / "case.yaml"
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        return load(path)

    return save_and_load


@pytest.fixture
def refusal(load_text, tmp_path):
    """The message with which the text is refused, without the name of the folder."""

    def message(text):
        with pytest.raises(InvalidInput) as caught:
            load_text(text)
        return str(caught.value).replace(f"{tmp_path}/", "")

    return message


@pytest.fixture
def project(pytester, monkeypatch):
    """An empty project. A lab that gets as far as fetching or booting ends the run instead."""

    def refuse(*arguments):
        pytest.exit("a unit test tried to build a lab")

    monkeypatch.setattr(needs, "needs_of", lambda spec: {})
    monkeypatch.setattr(snapshot, "exact_version", refuse)
    monkeypatch.setattr(snapshot, "ensure_guest_can_fetch", refuse)
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    monkeypatch.delenv("CI", raising=False)
    return pytester


@pytest.fixture
def add_scenario(project):
    def add(name="web", keys=""):
        (project.path / f"{name}.yaml").write_text(
            "kubefault: 1\n"
            "summary: The node stays up.\n"
            "steps: [{check: up, always: {shell: uptime}, for: 1s}]\n" + dedent(keys)
        )

    return add


@pytest.fixture
def collected(project):
    """The names of the tests that pytest collects with these arguments."""

    def names(*arguments):
        run = project.inline_run("--collect-only", *arguments)
        assert run.ret == pytest.ExitCode.OK
        return [item.name for item in run.getcall("pytest_collection_finish").session.items]

    return names


@pytest.fixture
def results(project):
    """The results in the latest summary.json."""

    def read(reports="reports"):
        return json.loads((project.path / reports / "latest/summary.json").read_text())["results"]

    return read
