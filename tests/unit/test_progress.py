"""Nothing that takes time passes in silence."""

import logging
import threading

import pytest
from fake_lab import FakeLab, FakeSnapshot, build_instead

from kubefault import progress
from kubefault.lab.spec import LabSpec
from kubefault.record.observer import Observer
from kubefault.run import trial
from kubefault.scenario.model import Scenario
from kubefault.search.recorded_run import RecordedRun, job_of

CHECK = {"check": "c", "eventually": {"shell": "test -e absent"}, "within": 0.1}


@pytest.fixture
def run(tmp_path, monkeypatch, caplog):
    build_instead(monkeypatch, FakeLab())
    caplog.set_level(logging.INFO, progress.log.name)

    def progress_of(*steps):
        scenario = Scenario.model_validate({"summary": "s", "steps": list(steps)})
        (file := tmp_path / "web.yaml").touch()
        RecordedRun(tmp_path / "reports").conclude(job_of(file, None, scenario, LabSpec()), 0)
        return caplog.text

    return progress_of


@pytest.mark.parametrize(
    ("owner", "work", "words"),
    [
        (FakeSnapshot, "restore", "restoring the lab"),
        (Observer, "catch_up", "time is up"),
        (trial.Signatures, "record", "signatures"),
        (trial.Trial, "left_behind", "what was left behind"),
        (trial.Faults, "finish", "undoing the faults"),
        (trial, "gather_logs", "gathering the logs"),
    ],
)
def test_slow_work_is_announced_while_it_lasts(run, monkeypatch, owner, work, words):
    announced, heard, real = threading.Event(), [], getattr(owner, work)

    def listen(record):
        if words in record.getMessage():
            announced.set()
        return True

    def slowly(*arguments, **keys):
        heard.append(announced.wait(10))
        return real(*arguments, **keys)

    monkeypatch.setattr(progress, "MOMENT_SECONDS", 0.01)
    monkeypatch.setattr(progress.log, "filters", [listen])
    monkeypatch.setattr(owner, work, slowly)
    run(CHECK)
    assert set(heard) == {True}


def test_quick_work_is_not(run, monkeypatch):
    monkeypatch.setattr(progress, "MOMENT_SECONDS", 600)
    said = run(CHECK)
    assert "expected: within 0.1 s, `test -e absent` succeeds" in said
    assert "..." not in said


def test_the_extra_time_of_a_slow_guest_is_announced(run, monkeypatch):
    monkeypatch.setattr(trial, "slowness_of", lambda node: 2)
    assert "2 times as slow as usual, so watching until 0.2 s" in run(CHECK)
