"""The shrinker's choices. What makes a draft fail is a rule here; tests/lab has a real node."""

from dataclasses import replace
from itertools import cycle
from types import SimpleNamespace

import pytest
from recordings import with_manners

from kubefault.cli import main
from kubefault.host.bundled import SCENARIOS
from kubefault.judge.manners import Manner
from kubefault.report.stored import load_run
from kubefault.scenario.loader import load
from kubefault.search.draft import Draft
from kubefault.search.lab_trials import LabTrials
from kubefault.search.shrink import NothingToShrink, Shrinker, first_violation
from kubefault.search.symptoms import Symptoms

REFRESH = SCENARIOS / "refresh/refresh-duplicates-pods.yaml"
TWICE = Symptoms(
    "violated",
    True,
    {"one-writer": "2 copies of pod/writer on the node (pids 1, 2)"},
    {"one-writer": frozenset([Manner("copies", "too many", "pod")])},
)
HELD = Symptoms("held")
PADDING = [
    {"pod": {"name": "bystander"}},
    {"shell": "uptime"},
    {"fault": "set-sysctl", "key": "vm.swappiness", "value": "1"},
    {"kubectl": ["get", "pods"]},
    {"undo": "set-sysctl"},
    {"fault": "restart-service", "unit": "kubelet"},
]


def padded(padding=PADDING):
    draft = Draft.of(load(REFRESH)["revision"])
    steps = list(draft.steps.values())
    for index, step in enumerate(padding):
        steps.insert(min(2 * index, index + 6), step)
    return replace(draft, steps=dict(enumerate(steps)))


def refresh_bug(draft):
    faults = [(s["fault"], s.get("unit")) for s in draft.steps.values() if "fault" in s]
    needed, remaining = (
        [("snap-refresh", None)] * 2 + [("restart-service", "runtime")],
        iter(faults),
    )
    is_exposed = draft.head["lab"].get("shim_path") == "revision"
    shows = is_exposed and all(fault in remaining for fault in needed)
    return TWICE if shows else HELD


def shrunk(run, draft, is_flaky=False, trials=10**6, confirm=None):
    tried = []

    def counting(draft):
        tried.append(draft.text)
        return run(draft)

    lab = SimpleNamespace(screen=counting, confirm=confirm or run)
    shrinker = Shrinker(lab, draft, TWICE, "one-writer", is_flaky=is_flaky)
    list(shrinker.improvements(lambda: len(tried) < trials))
    return shrinker, tried


@pytest.mark.parametrize("file", sorted(SCENARIOS.glob("*/*.yaml")), ids=lambda file: file.stem)
def test_a_drafts_file_is_the_scenario_that_it_came_from(file, load_text):
    for scenario in load(file).values():
        assert load_text(Draft.of(scenario).text.encode()) == {None: scenario}


def test_padding_goes_and_the_essentials_stay():
    shrinker, tried = shrunk(refresh_bug, padded())
    assert list(shrinker.best.steps.values()) == [
        {"pod": {"name": "writer", "wait": False}},
        {"fault": "snap-refresh"},
        {"fault": "snap-refresh"},
        {"fault": "restart-service", "unit": "runtime"},
        {"check": "one-writer", "always": {"copies": "pod/writer", "at_most": 1}, "for": 1},
    ]
    assert shrinker.best.head["lab"]["shim_path"] == "revision"
    assert shrinker.is_finished
    assert len(set(tried)) == len(tried)


def test_what_looks_unrelated_goes_in_one_trial_and_stays_if_it_is_needed():
    guess = shrunk(refresh_bug, padded(), trials=1)[0].best
    pods = [s["pod"]["name"] for s in guess.steps.values() if "pod" in s]
    assert (pods, guess.faults) == (["writer", "latecomer"], padded().faults)
    assert "uptime" not in guess.text
    best = shrunk(lambda d: refresh_bug(d) if "uptime" in d.text else HELD, padded())[0].best
    assert len(best.steps) == 6


def test_a_long_scenario_takes_fewer_trials_than_it_has_steps():
    _, tried = shrunk(refresh_bug, padded([{"wait": {"shell": f"echo {n}"}} for n in range(200)]))
    assert len(tried) < 70


def test_even_if_all_fails_a_fault_and_the_checks_pod_stay():
    best = shrunk(lambda _: TWICE, padded())[0].best
    assert (len(best.faults), best.steps[1]["pod"]["name"]) == (1, "writer")


def test_a_fault_that_stays_keeps_its_undo():
    best = shrunk(lambda draft: TWICE if "set-sysctl" in draft.faults else HELD, padded())[0].best
    assert best.faults == ["set-sysctl"]
    assert {"undo": "set-sysctl"} in best.steps.values()


def test_a_usual_value_that_was_written_out_stays(load_text):
    [scenario] = load_text("""
        kubefault: 1
        summary: It stays.
        steps:
          - {pod: {name: web}, node: node1}
          - {fault: restart-service, unit: kubelet, within: 2m}
          - {check: up, always: {shell: uptime}, for: 1s}
        """).values()
    steps = Draft.of(scenario).steps
    assert (steps[0]["node"], steps[1]["within"]) == ("node1", 120)


@pytest.mark.parametrize(
    "other",
    [
        replace(TWICE, manners={"one-writer": frozenset([Manner("copies", "too few", "pod")])}),
        replace(TWICE, is_reproduced=False),
        Symptoms("inconclusive"),
    ],
)
def test_another_way_of_failing_does_not_count(other):
    shrinker, _ = shrunk(lambda draft: TWICE if refresh_bug(draft) == TWICE else other, padded())
    assert len(shrinker.best.faults) == 3


@pytest.mark.parametrize(("kind", "faults"), [("shim", 1), ("mount", 3)])
def test_fewer_leftovers_count_but_another_kind_does_not(kind, faults):
    def leak(*kinds):
        manners = frozenset(Manner("leftovers", "left behind", kind) for kind in kinds)
        return replace(TWICE, manners={"one-writer": manners})

    def run(draft):
        return both if refresh_bug(draft) == TWICE else leak(kind)

    both = leak("process", "shim")
    shrinker = Shrinker(
        SimpleNamespace(screen=run, confirm=run), padded(), both, "one-writer", is_flaky=False
    )
    *_, smallest = shrinker.improvements(lambda: True)
    assert len(smallest.faults) == faults


def test_a_race_gets_several_trials_and_is_declared_as_one():
    luck = cycle([False, False, True])

    def race(draft):
        return TWICE if refresh_bug(draft) == TWICE and next(luck) else HELD

    assert first_violation(race, padded(), 3) == (TWICE, True)
    best = shrunk(race, padded(), is_flaky=True)[0].best
    assert (len(best.steps), best.reproduces[0]["sometimes"]) == (5, True)
    with pytest.raises(NothingToShrink, match="held, held"):
        first_violation(race, padded(), 2)


def test_what_only_the_screening_saw_is_not_the_result():
    def also_without_a_fault(draft):
        return TWICE if "restart-service" in draft.faults else HELD

    shrinker, _ = shrunk(also_without_a_fault, padded(), confirm=refresh_bug)
    assert shrinker.best.faults == ["snap-refresh", "snap-refresh", "restart-service"]
    assert shrinker.is_finished


def test_with_no_time_left_an_unconfirmed_result_is_taken_back():
    shrinker, _ = shrunk(refresh_bug, padded(), trials=4, confirm=lambda _: HELD)
    assert (len(shrinker.best.steps), shrinker.is_finished) == (len(padded().steps), False)


def test_when_the_time_is_up_the_best_so_far_stays():
    shrinker, tried = shrunk(refresh_bug, padded(), trials=4)
    assert (len(tried), shrinker.is_finished) == (4, False)
    assert 5 < len(shrinker.best.steps) < len(padded().steps)
    assert refresh_bug(shrinker.best) == TWICE


def test_a_real_trial_is_seen_with_its_evidence_and_behaviours(stored_run):
    bug, fix, _ = map(Symptoms.of, with_manners(load_run(stored_run)))
    assert (bug.is_reproduced, fix.verdict, fix.evidence) == (True, "held", {})
    assert bug.manners["one-writer"] == TWICE.manners["one-writer"]
    assert bug.leftovers == {"shim", "process", "duplicate", "port"}
    assert {"leftover shim", "event SandboxChanged"} <= bug.behaviours - fix.behaviours


@pytest.fixture
def shrink(project, monkeypatch):
    monkeypatch.setattr(LabTrials, "_run", lambda _, draft, is_screening: refresh_bug(draft))
    return lambda *arguments: main(["shrink", str(REFRESH), "--out=small.yaml", *arguments])


def test_the_result_is_a_scenario_for_the_lab_where_it_failed(shrink, project, collected, capsys):
    assert shrink("--variant=revision", "--kubernetes=1.30", "--repeat=2") == 0
    assert "small.yaml has 5 of the 11 steps" in capsys.readouterr().out
    assert collected("small.yaml") == ["small[labsnap,debian-13,1.30]"]
    [bug] = load(project.path / "small.yaml")[None].reproduces
    assert (bug.checks, bug.sometimes) == (["one-writer"], False)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "choose with --variant: revision, current"),
        (["--variant=revision", "--check=one-writter"], 2, "did you mean 'one-writer'"),
        (["--variant=revision", "--distro=kubeadm"], 2, "needs distro labsnap"),
        (["--variant=revision", "--out", str(REFRESH)], 2, "should be a new file"),
        (["--variant=revision", "--check=port-is-free"], 1, "port-is-free did not fail"),
        (["--variant=current"], 1, "no violation to keep"),
    ],
)
def test_what_cannot_be_shrunk_is_refused(shrink, project, capsys, arguments, status, message):
    assert shrink(*arguments) == status
    assert message in capsys.readouterr().err
    assert not (project.path / "small.yaml").exists()
