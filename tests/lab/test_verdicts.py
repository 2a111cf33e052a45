"""Scenario files that must not pass, run as a user would run them."""

import shutil
from pathlib import Path

import pytest

from kubefault.judge.history import FaultReport, History

pytestmark = pytest.mark.lab


@pytest.fixture
def run_case(project, run_project):
    def run(name):
        return run_project(shutil.copy(Path(__file__).parent / "cases" / name, project.path))

    return run


def test_a_fault_that_changes_nothing_is_inconclusive(run_case):
    status, [result] = run_case("unproven-fault.yaml")
    assert (status, result["verdict"], result["outcome"]) == (125, "inconclusive", "error")
    assert result["faults"] == [{"name": "shell", "landed": False, "undone": None}]


def test_a_check_that_fails_in_the_control_is_inconclusive(run_case):
    status, [result] = run_case("fails-in-the-control.yaml")
    assert (status, result["verdict"], result["control"]) == (125, "inconclusive", "violated")
    assert result["faults"] == [{"name": "shell", "landed": True, "undone": True}]


def test_an_undo_that_does_nothing_is_inconclusive(run_case):
    status, [result] = run_case("undo-does-nothing.yaml")
    assert (status, result["verdict"]) == (125, "inconclusive")
    assert result["checks"] == {"node-is-up": "held"}
    assert result["faults"] == [{"name": "shell", "landed": True, "undone": False}]


def test_a_removal_that_healed_is_inconclusive(run_case, project):
    status, [result] = run_case("healed-removal.yaml")
    assert (status, result["verdict"]) == (125, "inconclusive")
    assert "not in place at the end of node-is-up" in result["reason"]
    history = History.load(project.path / "reports/latest" / result["folder"] / "history.jsonl")
    notes = [report.detail for report in history.of(FaultReport) if report.state == "note"]
    assert notes[:2] == ["cpuset is absent", "cpuset is present"]


def test_misspelt_names_are_unknown(run_case):
    status, [result] = run_case("misspelt.yaml")
    assert (status, result["verdict"]) == (125, "inconclusive")
    misspelt = dict.fromkeys(["pod", "field", "kind", "unit", "command"], "unknown")
    assert result["checks"] == misspelt | {"absent-field": "held"}


def test_what_is_down_is_unknown_and_the_rest_is_still_seen_and_undone(run_case):
    status, [result] = run_case("api-down.yaml")
    assert (status, result["verdict"]) == (125, "inconclusive")
    unreadable = dict.fromkeys(["is-running", "is-gone", "census"], "unknown")
    assert result["checks"] == unreadable | {"processes": "held"}
    assert result["faults"] == [{"name": "stop-service", "landed": True, "undone": True}] * 2


def test_on_a_slow_guest_only_what_is_late_and_undeclared_is_excused(run_case, project):
    project.makeconftest("from kubefault.run import trial\ntrial.slowness_of = lambda _: 4")
    status, results = run_case("comes-late.yaml")
    assert status == 1
    assert [(r["variant"], r["verdict"], r["outcome"]) for r in results] == [
        ("late", "inconclusive", "error"),
        ("late", "inconclusive", "error"),
        ("declared", "violated", "reproduced"),
        ("far-too-late", "violated", "failed"),
    ]
    assert "after its 6 s but within 24 s" in results[0]["reason"]


def test_a_violation_has_a_control_and_a_pass_needs_none(run_case):
    status, results = run_case("runtime-kill-mode.yaml")
    assert status == 0
    assert [(r["variant"], r["verdict"], r["outcome"], r["control"]) for r in results] == [
        ("shims-spared", "held", "passed", None),
        ("shims-killed", "violated", "reproduced", "held"),
    ]
