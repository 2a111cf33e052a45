"""When a violated `always` or `never` ends before its time, on the fake lab."""

import pytest
from fake_lab import FakeLab, build_instead
from fake_traps import UNREACHED, never, trap, use_fake_traps

from kubefault.judge.history import CensusTaken, Checked, LeftBehind
from kubefault.lab.spec import LabSpec
from kubefault.report.stored import StoredTest
from kubefault.run import trial
from kubefault.run.early_end import is_the_last_word
from kubefault.scenario.model import Scenario
from kubefault.search.recorded_run import RecordedRun, job_of

CHECK = never("broken", "c", 0.4) | {"since": "step"}
LONG = CHECK | {"for": 60, "control": {"shell": "uptime"}}


@pytest.fixture
def run(tmp_path, monkeypatch):
    build_instead(monkeypatch, FakeLab())
    use_fake_traps(monkeypatch)

    def stored(*steps, **keys):
        scenario = Scenario.model_validate({"summary": "s", "steps": list(steps), **keys})
        (file := tmp_path / "web.yaml").touch()
        recorded = RecordedRun(tmp_path / "reports")
        result = recorded.conclude(job_of(file, None, scenario, LabSpec()), further_pairs=0)
        return StoredTest(recorded.folder.path, result)

    return stored


def was_cut(stored, check=CHECK):
    window = stored.history.of(Checked)[0].window
    return window.until < window.reached + check["for"]


@pytest.mark.parametrize(
    ("later", "keys"),
    [
        ([], {}),
        ([{"undo": "all"}], {}),
        ([], {"reproduces": {"checks": "c", "shows": {"shell": "test -e sign"}}}),
    ],
)
def test_the_last_check_ends_at_its_breach(run, later, keys):
    test = run({"shell": "touch sign"}, trap(), LONG, *later, **keys)
    assert test.result["verdict"] == "violated"
    assert was_cut(test.trial(), LONG)


def test_its_control_takes_the_whole_time(run):
    test = run(trap(), CHECK)
    assert test.result["control"] == "held"
    assert not was_cut(test.control())


@pytest.mark.parametrize(
    ("steps", "keys"),
    [
        ([trap(), CHECK, never("other")], {}),
        ([trap(), CHECK, {"shell": "touch more"}], {}),
        ([trap(), trap(UNREACHED, "other"), CHECK], {}),
        ([trap() | {"undo_after": 60}, CHECK], {}),
        ([trap(), CHECK], {"reproduces": {"checks": "c", "shows": {"shell": "test -e sign"}}}),
    ],
    ids=["a-check", "a-step", "a-trap", "an-undo", "a-signature"],
)
def test_it_takes_its_time_while_something_is_still_to_come(run, steps, keys):
    test = run(*steps, **keys)
    assert test.result["checks"]["c"] == "violated"
    assert not was_cut(test.trial())


def test_requests_are_counted_to_the_end_and_a_python_test_may_go_on():
    steps = [
        {"traffic": {"name": "t", "http": "http://web"}},
        {"check": "answered", "always": {"requests": "t", "failed": 0}, "for": 1},
        CHECK,
    ]
    _, requests, plain = Scenario.model_validate({"summary": "s", "steps": steps}).steps
    assert is_the_last_word(plain, [plain])
    assert not is_the_last_word(requests, [requests])
    assert not is_the_last_word(plain, [])


@pytest.mark.parametrize(("later", "censuses"), [([], 1), ([{"shell": "touch more"}], 2)])
def test_the_census_of_a_last_check_is_not_taken_again(run, monkeypatch, later, censuses):
    monkeypatch.setattr(trial, "_FRESH_CENSUS_SECONDS", 60)
    monkeypatch.setattr("kubefault.record.samplers._CENSUS_PERIOD", 60)
    clean = {"check": "clean", "eventually": {"leftovers": "none"}, "within": 30}
    history = run(clean, *later).trial().history
    assert (len(history.of(CensusTaken)), len(history.of(LeftBehind))) == (censuses, 1)
