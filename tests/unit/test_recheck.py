"""`kubefault recheck`, on histories of real runs, and on runs of the fake lab."""

import gzip
import json
import re
from pathlib import Path

import pytest
import yaml
from fake_lab import FakeLab, build_instead
from recordings import FOLDER

from kubefault.cli import main
from kubefault.judge.history import History, KnownBug, StepBegan
from kubefault.report.recheck.recording import Recording
from kubefault.run import trial

NEW_RUN = "needs a new run: "
FAULT = {"fault": "shell", "run": "touch broken", "landed": "test -e broken", "undo": "rm broken"}
HOLDS = {"check": "c", "never": {"shell": "test -e other"}, "for": "50ms"}
BREAKS = HOLDS | {"never": {"shell": "test -e broken"}}


@pytest.fixture
def recheck(project, capsys):
    """Returns each row of the output by its heading and its label, such as `outcome now`."""

    def rows_of(run, scenario):
        Path("edited.yaml").write_text(yaml.safe_dump(scenario))
        capsys.readouterr()
        rows, heading = {"status": main(["recheck", str(run), "edited.yaml"])}, ""
        for line in capsys.readouterr().out.splitlines():
            if found := re.fullmatch(r"    (\w+) +(.*)", line):
                rows[f"{heading} {found[1]}"] = found[2]
            elif line.startswith("  note: "):
                rows["notes"] = rows.get("notes", "") + line
            else:
                heading = line.strip().removeprefix("check ")
        return rows

    return rows_of


def scenario_of(*steps, **keys):
    return {"kubefault": 1, "summary": "It holds.", "steps": list(steps), **keys}


@pytest.fixture
def refresh(stored_run):
    """The folder of a test whose pod was restarted, and its scenario, to edit."""
    [folder] = stored_run.glob("refresh-kill-mode*")
    return folder, yaml.safe_load((folder / "scenario.yaml.txt").read_text())


def instead(scenario, name, **statement):
    steps = [
        {"check": name, **statement} if s.get("check") == name else s for s in scenario["steps"]
    ]
    return scenario | {"steps": steps}


def never(condition, seconds=1):
    return {"never": condition, "for": seconds}


@pytest.fixture
def trap(tmp_path):
    """A run folder of those histories, and the scenario that they show."""

    def unpack(name):
        folder = tmp_path / "run" / name
        for packed in (FOLDER / "traps" / name).rglob("*.gz"):
            file = folder / packed.relative_to(FOLDER / "traps" / name).with_suffix("")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(gzip.decompress(packed.read_bytes()))
        result = {"id": name, "scenario": name, "variant": None, "attempt": 1, "folder": name}
        summary = {"format": 1, "results": [result | {"outcome": "error", "reason": ""}]}
        (folder.parent / "summary.json").write_text(json.dumps(summary))
        history = History.load(folder / "history.jsonl")
        bugs = [{"checks": bug.checks, "shows": bug.shows} for bug in history.of(KnownBug)]
        return folder, scenario_of(*(each.step for each in history.of(StepBegan)), reproduces=bugs)

    return unpack


@pytest.mark.parametrize(
    "name", ["untrue-checks", "coin-shared", "coin-not-again", "frozen-api-always", "power-cut"]
)
def test_checks_that_are_judged_anew_get_the_verdicts_of_the_run(trap, recheck, monkeypatch, name):
    monkeypatch.setattr(Recording, "is_unchanged", lambda *_: False)
    rows = recheck(*trap(name))
    checks = [key.removesuffix(" was") for key in rows if key.endswith(" was")]
    assert checks[:-1]
    for check in checks[:-1]:
        was, now = rows[f"{check} was"], rows[f"{check} now"]
        expected = NEW_RUN if was.startswith("unknown") else ("the same", was.partition(":")[0])
        assert now.startswith(expected)


def test_the_repeats_that_did_not_confirm_it_still_count(trap, recheck):
    assert "did not recur" in recheck(*trap("coin-not-again"))["outcome now"]


def test_a_signature_that_shows_in_the_control_too_is_no_signature(trap, recheck):
    folder, scenario = trap("other-signature")
    flag = {"shell": "test -e /run/flag"}
    scenario["reproduces"][0]["shows"] = {"any": [flag, {"not": flag}]}
    rows = recheck(folder, scenario)
    assert rows["signature of known was"].startswith("not shown")
    assert rows["signature of known now"].startswith("shown")
    assert re.match("failed: .* shows without the fault too", rows["outcome now"])


def test_a_mended_signature_reproduces(trap, recheck):
    folder, scenario = trap("other-signature")
    scenario["reproduces"][0]["shows"] = {"shell": "test -e /run/flag"}
    rows = recheck(folder, scenario)
    assert rows["signature of known control"].startswith("not shown")
    assert (rows["status"], rows["outcome now"].partition(":")[0]) == (0, "reproduced")


@pytest.mark.parametrize(
    ("statement", "now"),
    [
        (never({"copies": "web", "at_least": 3}), "held: 1 copy"),
        (never({"copies": "web", "is": 0}), "violated: 0 copies"),
        (never({"copies": "web", "is": 0}) | {"since": "step"}, "held: 1 copy"),
        (never({"copies": "web", "is": 0}, 600), "violated: 0 copies"),
        (never({"copies": "web", "at_least": 3}, 600), f"{NEW_RUN}it needs 600 s, and "),
        (never({"copies": "web", "at_least": 3}, 4), f"{NEW_RUN}the processes: sampled for "),
        (never({"copies": "web", "at_least": 3}) | {"since": "start"}, f"{NEW_RUN}the processes"),
        ({"eventually": {"copies": "web", "is": 1}, "within": 600}, "held: 1 copy"),
        ({"eventually": {"copies": "web", "is": 7}, "within": 600}, f"{NEW_RUN}it needs 600 s"),
        ({"eventually": {"copies": "web", "is": 1}, "within": 9, "stable_for": 4}, NEW_RUN),
        (never({"not": {"leftovers": "none"}}), f"{NEW_RUN}the census: sampled for 0.0 s"),
        (never({"shell": "false"}), f"{NEW_RUN}this script on node1: not recorded"),
        (never({"object": "deployment/web"}), f"{NEW_RUN}the deployment objects: not recorded"),
        (never({"object": "web", "field": "spec.hostPDI"}), f"{NEW_RUN}no pod ever had spec.host"),
        (never({"journal": "shim disconnected", "unit": "runtime"}), "violated: runtime logged"),
        (never({"journal": "no such line", "unit": "runtime"}), "held: 0 lines of runtime"),
        # Of these units, only journal.log has the lines.
        (never({"journal": "Started kubelet"}), "violated: kubelet logged: "),
        (never({"journal": "no such line"}), "held: 0 lines of kubelet"),
        (never({"journal": "stop-sigterm. timed out"}), f"{NEW_RUN}journal.log does not say"),
        (never({"journal": "x", "unit": "kubelte"}), f"{NEW_RUN}the journal of kubelte on node1"),
    ],
)
def test_an_edited_check_holds_only_for_what_was_observed(refresh, recheck, statement, now):
    folder, scenario = refresh
    rows = recheck(folder, instead(scenario, "never-twice", **statement))
    assert rows["never-twice was"].startswith("held")
    assert rows["never-twice now"].replace("the same", rows["never-twice was"]).startswith(now)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("journal.log", lambda text: text + "\n[kubefault: cut; the node did not send the rest]\n"),
        ("journal.log", lambda text: text.replace("Dec 25 12:11:2", "Dec 25 11:11:2")),
        ("journal.log", lambda text: text + "Dec 25 12:13:30.000000 kernel: Linux version 6\n"),
        ("processes.txt", lambda text: ""),
    ],
)
def test_a_journal_log_that_may_lack_lines_or_misdate_them_is_not_used(
    refresh, recheck, name, spoil
):
    folder, scenario = refresh
    (folder / "node1" / name).write_text(spoil((folder / "node1" / name).read_text()))
    rows = recheck(folder, instead(scenario, "never-twice", **never({"journal": "no such line"})))
    assert rows["never-twice now"] == f"{NEW_RUN}the journal of kubelet on node1: not recorded"


def test_a_new_violation_is_set_against_the_control(refresh, recheck):
    folder, scenario = refresh
    scenario["variants"]["control-group"].pop("reproduces")
    rows = recheck(folder, instead(scenario, "undisturbed", **never({"copies": "web", "is": 0})))
    assert rows["undisturbed control"].startswith("held: 1 copy")
    assert rows["outcome now"].startswith("failed: undisturbed: 0 copies")
    assert "would also repeat" in rows["notes"]
    assert "may move" in rows["notes"]
    rows = recheck(folder, instead(scenario, "never-twice", **never({"copies": "web", "is": 0})))
    assert rows["outcome now"].startswith(f"{NEW_RUN}in the control: ")


def test_checks_before_a_changed_step_are_still_judged(refresh, recheck):
    folder, scenario = refresh
    scenario["steps"].insert(4, {"shell": "sync"})
    rows = recheck(folder, scenario)
    assert rows["running-again now"] == "the same"
    assert rows["undisturbed now"] == f"{NEW_RUN}the steps before it are not the run's"
    assert rows["outcome now"] == f"{NEW_RUN}the steps differ: the run did not have `shell: sync`"


@pytest.fixture
def ran(project, monkeypatch):
    def run(scenario):
        build_instead(monkeypatch, FakeLab())
        Path("web.yaml").write_text(yaml.safe_dump(scenario))
        project.runpytest("web.yaml", "--lab-confirm=0")
        return project.path / "reports"

    return run


def test_a_renamed_check_and_a_new_label_change_nothing(ran, recheck):
    run = ran(scenario_of({"shell": "sync"}, FAULT, BREAKS))
    steps = [{"shell": "sync", "name": "flush"}, FAULT, BREAKS | {"check": "d"}]
    rows = recheck(run, scenario_of(*steps, reproduces={"checks": "d"}))
    assert (rows["status"], rows["d now"]) == (0, "the same")
    assert rows["outcome was"].startswith("failed")
    assert rows["outcome now"].startswith("reproduced")


@pytest.mark.parametrize(
    ("edited", "why"),
    [
        (scenario_of(FAULT | {"run": "true"}, HOLDS), "differs from the run's step in `run`"),
        (scenario_of(HOLDS), "the run had `fault: shell`, and the scenario does not"),
        (scenario_of(FAULT, HOLDS, lab={"nodes": 2}), "the run had another `nodes`"),
        (scenario_of(FAULT, HOLDS, lab={"distro": "labsnap"}), "needs distro labsnap"),
        (scenario_of(FAULT, HOLDS, HOLDS | {"check": "d", "for": 5}), "it needs 5 s"),
        (
            scenario_of(FAULT, {"check": "c", "always": HOLDS["never"], "for": "50ms"}),
            "the run had no control",
        ),
    ],
)
def test_what_needs_a_new_run_says_why(ran, recheck, edited, why):
    rows = recheck(ran(scenario_of(FAULT, HOLDS)), edited)
    assert rows["status"] == 1
    assert rows["outcome now"].startswith(NEW_RUN)
    assert why in rows["outcome now"]


def test_a_signature_is_not_absent_from_a_run_that_ended_at_its_breach(ran, recheck):
    check = BREAKS | {"for": 60, "control": {"shell": "uptime"}}
    run = ran(scenario_of(FAULT, check, reproduces={"checks": "c", "shows": BREAKS["never"]}))
    bug = {"checks": "c", "shows": {"all": [BREAKS["never"], {"not": BREAKS["never"]}]}}
    rows = recheck(run, scenario_of(FAULT, check, reproduces=bug))
    assert rows["c now"] == "the same"
    assert rows["outcome now"].startswith(f"{NEW_RUN}it may yet show")


MENDS = {"check": "c", "eventually": {"not": BREAKS["never"]}, "within": "50ms"}


@pytest.mark.parametrize(
    ("was", "now"),
    [({"reproduces": {"checks": "c"}}, f"{NEW_RUN}the guest was 40 times as slow"), ({}, "failed")],
)
def test_a_slow_guest_is_ruled_out_only_if_the_run_waited_for_it(
    ran, recheck, monkeypatch, was, now
):
    monkeypatch.setattr(trial, "slowness_of", lambda node: 40)
    rows = recheck(ran(scenario_of(FAULT, MENDS, **was)), scenario_of(FAULT, MENDS))
    assert rows["outcome now"].replace("the same", rows["outcome was"]).startswith(now)


def test_checks_that_change_places_are_said_to_move(ran, recheck):
    other = HOLDS | {"check": "d"}
    run = ran(scenario_of(FAULT, HOLDS, other))
    assert "notes" not in recheck(run, scenario_of(FAULT, HOLDS, other))
    assert "may move" in recheck(run, scenario_of(FAULT, other, HOLDS))["notes"]


def test_rounds_that_were_called_off_cannot_be_said_to_hold(ran, recheck):
    def repeating(check):
        return scenario_of({"repeat": 3, "until": "violated", "steps": [FAULT, check]})

    run = ran(repeating(BREAKS))
    assert recheck(run, repeating(BREAKS))["outcome now"].startswith("failed: c: in round 1")
    rows = recheck(run, repeating({"check": "c", "eventually": BREAKS["never"], "within": "50ms"}))
    assert rows["c now"] == f"{NEW_RUN}the run left out its later rounds"


def test_a_run_that_ended_early_says_nothing_of_the_rest(ran, recheck):
    scenario = scenario_of({"shell": "false"}, HOLDS)
    rows = recheck(ran(scenario), scenario)
    assert rows["c now"].startswith(NEW_RUN)
    assert rows["outcome now"].startswith(f"{NEW_RUN}the run ended early: step 1")


def test_a_scenario_that_the_run_does_not_have_is_refused(stored_run, add_scenario, capsys):
    add_scenario()
    assert main(["recheck", str(stored_run), "web.yaml"]) == 2
    assert "has no test of web; give the folder of one of: refresh-" in capsys.readouterr().err
