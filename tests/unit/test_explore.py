"""The search's choices. What a plan shows is a rule here; tests/lab has a real node."""

import random
from dataclasses import replace
from types import SimpleNamespace

import pytest
from recordings import with_manners

from kubefault.cli import exploring, main
from kubefault.host.bundled import SCENARIOS
from kubefault.judge.manners import Manner
from kubefault.report.stored import load_run
from kubefault.scenario.loader import load
from kubefault.search.catalogue import lookalikes
from kubefault.search.draft import Draft
from kubefault.search.explore import Exploration
from kubefault.search.lab_trials import LabTrials
from kubefault.search.plans import Plan, Repertoire
from kubefault.search.shrink import Shrinker
from kubefault.search.symptoms import Symptoms

HELD = Symptoms("held")
TWICE = Symptoms(
    "violated",
    evidence={"one-copy": "2 copies of pod/explored-writer"},
    manners={"one-copy": frozenset([Manner("copies", "too many", "pod")])},
)
SNAP = Repertoire.for_distro("labsnap")


def explored(run, plans, seed=1):
    search = Exploration(SimpleNamespace(screen=run, confirm=run), SNAP, {}, seed)
    return search, list(search.new_findings(lambda: len(search.plans) < plans))


def two_refreshes(draft):
    if draft.faults.count("snap-refresh") < 2:
        return HELD
    return replace(TWICE, is_reproduced=bool(draft.reproduces))


def test_every_plan_is_a_valid_scenario(load_text):
    dice, faults = random.Random(0), set()
    for _ in range(25):
        draft = SNAP.draft(SNAP.variation_of(SNAP.fresh_plan(dice), dice), {})
        [scenario] = load_text(draft.text.encode()).values()
        faults.update(Draft.of(scenario).faults)
    assert faults == {move.fault["fault"] for move in SNAP.moves}


def timed(*moves):
    """A plan's scenario, from each move's words and its moment."""
    numbers = {str(move): number for number, move in enumerate(SNAP.moves)}
    return SNAP.draft(Plan(("writer",), tuple((numbers[move], at) for move, at in moves)), {})


def test_a_timed_move_sets_a_trap_and_waits_for_its_strike():
    steps = list(timed(("stop-service runtime", "being-deleted")).steps.values())
    _, pod, trap, deletion, wait, after = steps[:6]
    assert pod["pod"]["name"] in deletion["kubectl"]
    assert (trap["when"]["process"], trap["undo_after"]) == ("kubelet", 15)
    assert wait["wait"] == {"struck": trap["name"]}
    assert after["pod"]["name"] == "explored-latecomer"


def test_a_timed_fault_is_over_before_the_next():
    draft = timed(("stop-service runtime", "starting"), ("restart-service runtime", None))
    [undo] = draft.undos.values()
    assert draft.steps[undo + 1]["fault"] == "restart-service"


def test_only_what_can_land_is_timed_to_a_held_runtime():
    inside = SNAP.moments["getting-its-sandbox"]
    assert {"stop-sandbox explored-writer", "kill-process runtime"} - {
        str(move) for move in SNAP.moves if move.fits(inside)
    } == {"stop-sandbox explored-writer"}
    others = Repertoire.for_distro("kubeadm", "cri-o").moments.values()
    assert {moment.when["process"] for moment in others} == {"kubelet"}


def test_a_shrunk_trap_still_undoes_itself_and_no_trial_waits_for_one_in_vain():
    tried = []

    def run(draft):
        tried.append(draft)
        is_needed = any(draft.steps[t]["fault"] == "stop-service" for t in draft.strikes.values())
        return replace(TWICE, is_reproduced=True) if is_needed else HELD

    whole = timed(("kill-process kubelet", "starting"), ("stop-service runtime", "being-deleted"))
    trials = SimpleNamespace(screen=run, confirm=run)
    shrinker = Shrinker(trials, whole, TWICE, "one-copy", is_flaky=False)
    *_, best = shrinker.improvements(lambda: True)
    assert best.faults == ["stop-service"]
    assert "undo_after: 15" in best.text
    assert "name: explored-leaving" in tried[0].text
    for draft in tried:
        numbers = list(draft.steps)
        assert all(numbers.index(w) > numbers.index(t) + 1 for w, t in draft.strikes.items())


def test_a_seed_gives_the_same_plans():
    one, same, other = (list(explored(lambda _: HELD, 10, seed)[0].plans) for seed in (1, 1, 2))
    assert one == same != other


def test_plans_that_showed_something_new_are_varied():
    def shim_kills(search):
        return sum(SNAP.title(plan).count("kill-process shim") for plan in search.plans)

    def eventful(draft):
        return replace(HELD, behaviours=frozenset([str(draft.text.count("process: shim"))]))

    guided, blind = (
        sum(shim_kills(explored(run, 60, seed)[0]) for seed in range(5))
        for run in (eventful, lambda _: HELD)
    )
    assert guided > 1.5 * blind


def test_a_fault_with_many_targets_is_no_likelier_than_one_with_few():
    narrowed, dice = SNAP.only(["kill-process", "stop-sandbox"]), random.Random(0)
    titles = " ".join(narrowed.title(narrowed.fresh_plan(dice)) for _ in range(200))
    assert titles.count("kill-process") == pytest.approx(titles.count("stop-sandbox"), rel=0.2)


def test_a_finding_is_replayed_once_and_its_duplicates_are_counted():
    search, [finding] = explored(two_refreshes, 200)
    assert finding.seen.is_reproduced
    assert finding.count == sum(s.verdict == "violated" for s in search.plans.values()) > 1
    assert finding.draft.checks[-1] == "one-copy"


def test_one_check_that_fails_in_two_ways_is_two_findings():
    def run(draft):
        state = "too many" if "snap-refresh" in draft.faults else "too few"
        manners = {"one-copy": frozenset([Manner("copies", state, "pod")])}
        return replace(TWICE, is_reproduced=True, manners=manners)

    assert len(explored(run, 30)[1]) == 2


def test_a_violation_that_does_not_come_again_is_a_false_alarm():
    search, findings = explored(lambda draft: HELD if draft.reproduces else TWICE, 3)
    assert (findings, search.false_alarms) == ([], 3)


def test_a_scenario_gives_its_set_up_and_its_faults():
    draft = Draft.of(load(SCENARIOS / "refresh/refresh-duplicates-pods.yaml")["revision"])
    narrowed = SNAP.of_scenario(draft)
    assert narrowed.preparation == [draft.steps[number] for number in range(3)]
    assert list(map(str, narrowed.moves)) == ["snap-refresh process", "restart-service runtime"]


def test_real_duplicates_look_like_the_known_bug_and_the_fix_does_not(stored_run):
    bug, fix, _ = (test.trial() for test in with_manners(load_run(stored_run)))
    whole = Draft.of(load(SCENARIOS / "refresh/refresh-duplicates-pods.yaml")["revision"])
    finding = whole.up_to(["one-writer"])
    assert lookalikes(bug, finding) == ["rolling-refresh", "refresh-duplicates-pods"]
    assert lookalikes(fix, finding) == []


@pytest.fixture
def explore(project, monkeypatch):
    trials = []

    def run(lab, draft, is_screening):
        lab._recorded.folder.create()
        trials.append(draft)
        return two_refreshes(draft)

    monkeypatch.setattr(LabTrials, "_run", run)
    monkeypatch.setattr(exploring, "countdown", lambda _: lambda: len(trials) < 100)
    return lambda *arguments: main(["explore", "--seed=1", *arguments])


def test_a_finding_is_saved_shrunk_and_with_its_lab(explore, project, capsys):
    lab = ["--distro=labsnap", "--set", "kubelet_flags=[--v=4]"]
    assert explore(*lab, "--faults=snap-refresh,restart-service") == 0
    assert "after snap-refresh, snap-refresh\n  looks like no known bug" in capsys.readouterr().out
    [scenario] = load(project.path / "reports/latest/finding-1.yaml").values()
    assert (scenario.lab.distro, scenario.reproduces[0].checks) == (["labsnap"], ["one-copy"])
    assert [step.pod.name for step in scenario.steps if hasattr(step, "pod")] == ["explored-writer"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--faults=snap-refresh"], "unknown fault to explore on this lab 'snap-refresh'"),
        (["--set=shimpath=revision"], "did you mean 'shim_path'"),
        (["--set=shim_path=revision"], "needs a lab with snap"),
        (["--set=shim_path"], "expected KEY=VALUE"),
        (
            [f"--from={SCENARIOS}/upstream/sidecar-restarts-while-running.yaml", "--variant=bad"],
            "the set-up fault of step 2 lasts until step 4",
        ),
    ],
)
def test_bad_input_is_refused_before_any_trial(explore, capsys, arguments, message):
    assert explore(*arguments) == 2
    assert message in capsys.readouterr().err
