"""From made-up traces to moments, and from those to a scenario. tests/lab traces a real node."""

import pytest

from kubefault.cli import main
from kubefault.scenario.loader import load
from kubefault.search.moments import EFFECTS, Moment, Trace, at_most, leading_functions, moments_in
from kubefault.search.sweep import bundled_workloads, swept, trap_step
from kubefault.search.tracing import Tracer

RUN, SAVE, MOUNT, POLL = (
    f"example.com/app.{name}" for name in ("Run", "(*store).Save", "Mount", "poll")
)
SAVED = ("syscall.Renameat", "os.Rename", SAVE, RUN)
MOUNTED = ("golang.org/x/sys/unix.mount", MOUNT, RUN)
POLLED = ("os.WriteFile", POLL)
FIRST = Trace(idle=[POLLED], busy=[SAVED, POLLED, MOUNTED, SAVED])
SECOND = Trace(
    idle=[POLLED], busy=[(RUN,), (SAVE,), SAVED, (MOUNT,), POLLED, MOUNTED, (SAVE,), SAVED]
)
MOMENTS = [
    Moment(RUN, 1, 1, "a rename"),
    Moment(MOUNT, 1, 1, "a mount"),
    Moment(SAVE, 2, 2, "a rename"),
]


def test_the_programs_own_callers_of_what_lasts_are_probed():
    assert leading_functions(FIRST) == [SAVE, MOUNT, RUN]
    assert leading_functions(FIRST, "store") == [SAVE]


def test_a_call_that_only_asks_is_nothing_lasting():
    client, invoke = "example.com/api.(*client)", "google.golang.org/grpc.(*ClientConn).Invoke"
    busy = [(invoke, f"{client}.{verb}") for verb in ("ListPods", "PodStatus", "Stop")]
    assert leading_functions(Trace([], busy)) == [f"{client}.Stop"]


def test_each_effect_has_the_rarest_caller_that_was_entered_since_the_one_before():
    assert moments_in(FIRST, SECOND) == MOMENTS


def test_an_effect_that_one_trace_lacks_has_no_moment():
    assert [m.before for m in moments_in(Trace([], [SAVED]), SECOND)] == ["a rename"] * 2


def test_two_effects_with_no_entry_between_them_are_one_moment():
    assert len(moments_in(FIRST, Trace([], [(SAVE,), SAVED, SAVED]))) == 1


def test_a_function_that_is_also_entered_when_idle_is_not_counted_on():
    second = Trace([(RUN,)], [(RUN,), (SAVE,), SAVED])
    assert [moment.function for moment in moments_in(FIRST, second)] == [SAVE]


def test_too_many_moments_are_thinned_evenly_and_stay_in_order():
    common = [Moment(SAVE, hit, 6, "a write") for hit in range(1, 7)]
    assert at_most(3, [*common, MOMENTS[0]]) == [common[0], common[3], MOMENTS[0]]
    assert at_most(80, common) == common


def test_a_fault_is_aimed_at_the_trapped_process_unless_it_names_another():
    own = trap_step({"fault": "kill-process"}, "runtime", "f")
    assert own == {"fault": "kill-process", "process": "runtime", "when": {"enters": "f", "hit": 1}}
    other = trap_step({"fault": "freeze-process", "process": "kubelet"}, "runtime", "f")
    assert (other["process"], other["when"]["process"]) == ("kubelet", "runtime")
    assert other["undo_after"] == "15s"


@pytest.mark.parametrize("name", bundled_workloads())
def test_each_workload_becomes_a_scenario_with_a_variant_for_each_moment(name, load_text):
    workload, kill = bundled_workloads()[name], {"fault": "kill-process"}
    variants = load_text(swept(workload.draft, workload.start - 1, kill, "runtime", MOMENTS).text)
    assert list(variants) == ["01-Run", "02-Mount", "03-store.Save-2"]
    step = variants["03-store.Save-2"].steps[workload.start - 1]
    assert (step.name, step.when.enters, step.when.hit) == ("before a rename", SAVE, 2)


@pytest.fixture
def probed(monkeypatch):
    """The functions of each trace that the command asks for."""
    asked = []

    def trace(tracer, job, functions, is_second=False):
        asked.append(functions)
        return [FIRST, SECOND][len(asked) - 1]

    monkeypatch.setattr(Tracer, "trace", trace)
    return asked


def sweep(*arguments):
    return main(["sweep", "--process=runtime", "--out=swept.yaml", *arguments])


def test_the_command_traces_twice_and_writes_a_file_that_names_its_lab(project, probed, capsys):
    assert sweep("pod", "--most=2", "--kubernetes=1.30.3") == 0
    assert probed == [EFFECTS, [*EFFECTS, SAVE, MOUNT, RUN]]
    assert "swept.yaml: 2 of 3 moments" in capsys.readouterr().out
    labs = [scenario.lab.kubernetes for scenario in load(project.path / "swept.yaml").values()]
    assert labs == [["1.30.3"]] * 2


def test_a_pattern_that_matches_nothing_writes_no_file(project, probed, capsys):
    assert sweep("pod", "--match=Nothing") == 1
    assert "no function that matches" in capsys.readouterr().err
    assert not (project.path / "swept.yaml").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pood"], "did you mean 'pod'"),
        (["pod", "--fault=kill"], "unknown fault 'kill'"),
        (["pod", "--fault={fault: kill-process, proces: x}"], "--fault: "),
        (["pod", "--fault={fault: reboot, when: {journal: x}}"], "leave `when` out"),
        (["pod", "--fault={fault: reboot, setup: true}"], "cannot be `setup`"),
        (["pod", "--match=("], "not a regular expression"),
        (["pod", "--most=0"], "--most takes a number"),
        (["pod", "--from=99"], "--from takes a step's number"),
        (["pod", "--out=faulty.yaml"], "faulty.yaml exists"),
        (["pod", "--out=no/where.yaml"], "there is no folder"),
        (["faulty.yaml"], "is a fault; a sweep adds its own"),
    ],
)
def test_bad_input_is_refused_before_any_trace(project, probed, capsys, arguments, message):
    (project.path / "faulty.yaml").write_text(
        "{kubefault: 1, summary: s, steps: [{fault: restart-service, unit: kubelet}, "
        "{check: up, always: {shell: uptime}, for: 1s}]}"
    )
    assert sweep(*arguments) == 2
    assert message in capsys.readouterr().err
    assert probed == []
