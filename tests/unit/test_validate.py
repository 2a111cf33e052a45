"""Mistakes that are well formed: what `validate` says of them, and what collection refuses."""

from pathlib import Path
from types import SimpleNamespace
from typing import Annotated

import pytest
from pydantic import Field

from kubefault.cli import main
from kubefault.host.bundled import SCENARIOS
from kubefault.scenario.loader import load
from kubefault.scenario.parts import parts_of
from kubefault.schema import Model, NodeName
from kubefault.search.draft import Draft
from kubefault.search.viable_trials import ViableTrials

CHECK = "{check: up, always: {shell: uptime}, for: 1s}"
WEB = "pod: {name: web}"
KILL = "{fault: kill-process, process: shim, pod: wbe}"


def write(*steps, keys="", name="case.yaml"):
    """The first step is on line 4."""
    lines = "".join(f"  - {step}\n" for step in (*steps, CHECK))
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(f"kubefault: 1\nsummary: It holds.\nsteps:\n{lines}{keys}")


@pytest.fixture
def validate(project, capsys):
    def said(*arguments):
        status = main(["validate", *arguments])
        return status, "".join(capsys.readouterr())

    return said


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("{shell: sync, node: node2}", "there is no node2: the lab has one node"),
        ("{fault: reboot, node: node2}", "there is no node2"),
        ("pod: {name: web, node: node2}", "there is no node2"),
        ("wait: {not: {any: [{journal: x, node: node3}]}}", "there is no node3"),
        ("{fault: remove-file, file: $CNI_CONF_DIR/*.conf}", "$CNI_CONF_DIR/*.conf is taken lit"),
        ("{fault: fail-syscall, process: runtime, syscall: read, file: /a/*}", "/a/* is taken"),
    ],
)
def test_what_is_sure_to_fail_is_refused_at_collection_too(project, validate, step, message):
    write(step)
    status, said = validate("case.yaml")
    assert status == 2
    assert f"case.yaml:4: {message}" in said
    run = project.runpytest("--collect-only")
    assert run.ret == pytest.ExitCode.INTERRUPTED
    assert f"case.yaml:4: {message}" in run.stdout.str()


@pytest.mark.parametrize(
    "step",
    [
        "pod: {name: web, node: node2, wait: false}",
        "{wait: {shell: uptime}, node: node2}",
        "wait: {any: [{object: node/node2}, {shell: uptime}]}",
        "wait: {any: [{object: pod/web}, {shell: uptime}]}",
        "{check: c, never: {shell: a}, for: 1s, control: {shell: a, node: node2}}",
        "{fault: write-file, file: /etc/*.conf, content: x}",
        "{fault: remove-file, file: '/etc/[a].conf'}",
    ],
)
def test_what_may_be_meant_is_a_warning_and_is_collected(validate, collected, step):
    write(step)
    status, said = validate("case.yaml")
    assert status == 0
    assert "warning: case.yaml:4: " in said
    assert collected()


WORKERS = (
    "apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: worker}, "
    "spec: {replicas: 2, template: {metadata: {labels: {app: work}}}}}"
)
NUMBERED_WORKERS = WORKERS.replace("Deployment", "StatefulSet")
KILL_A_WORKER = KILL.replace("wbe", "{selector: app=work}")
ALL_BUT_THE_FIRST = "'app=work,apps.kubernetes.io/pod-index!=0'"


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (
            "wait: {ready: worker}",
            "a Deployment, not a pod; name its pods as `{selector: 'app=work'}`",
        ),
        (KILL_A_WORKER, "a fault takes one pod, and the Deployment worker has 2"),
        (KILL.replace("wbe", "deployment/worker"), "name pods by their labels"),
        (KILL.replace("kill-process", "kill"), "did you mean 'kill-process'?"),
    ],
)
def test_a_workload_that_is_taken_for_a_pod(validate, step, message):
    write(WORKERS, "{fault: restart-service, unit: runtime}", step)
    assert message in validate("case.yaml")[1]


def test_a_stateful_sets_pod_can_be_named(validate):
    write(NUMBERED_WORKERS, KILL_A_WORKER)
    assert "the StatefulSet worker has 2; name one, such as worker-0" in validate("case.yaml")[1]


@pytest.mark.parametrize(
    "steps",
    [
        ["wait: {ready: {selector: app=work}}"],
        [NUMBERED_WORKERS, KILL_A_WORKER.replace("app=work", ALL_BUT_THE_FIRST)],
        ["kubectl: scale deployment worker --replicas 1", KILL_A_WORKER],
        [WORKERS.replace("replicas: 2", "replicas: 1"), KILL_A_WORKER],
        ["pod: {name: worker}", "wait: {ready: worker}"],
    ],
)
def test_a_workloads_pods_that_are_named_rightly(validate, steps):
    write(WORKERS, *steps)
    assert validate("case.yaml") == (0, "case.yaml: valid, 1 test\n")


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([WEB, KILL], ":5: no step creates pod/wbe; did you mean 'web'?"),
        ([WEB, "kubectl: delete pod web", "wait: {gone: wbe}"], ":6: no step creates pod/wbe"),
        ([WEB, "wait: {gone: {selector: app=wbe}}"], "did you mean 'app=web'?"),
        (["pod: {name: web, replicas: 2}", "wait: {gone: web}"], "did you mean 'web-1'?"),
        (["wait: {object: web}", WEB], ":4: pod/web does not exist yet"),
        (
            ["apply: {apiVersion: v1, kind: Pod, metadata: {name: wbe, namespace: shop}}", KILL],
            "add `namespace: shop`",
        ),
    ],
)
def test_a_pod_that_no_step_creates(validate, steps, message):
    write(*steps)
    status, said = validate("case.yaml")
    assert status == 2
    assert message in said


@pytest.mark.parametrize(
    ("steps", "keys"),
    [
        (["kubectl: run wbe --image=busybox", KILL], ""),
        (["shell: ./deploy", KILL], ""),
        (["file: {to: /etc/kubernetes/manifests/a.yaml, content: x}", KILL], ""),
        (["{fault: shell, run: a, landed: b}", KILL], ""),
        (["apply: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}}", KILL], ""),
        (["wait: {object: {name: etcd-node1, namespace: kube-system}}"], ""),
        ([KILL], "lab: {provision: case.yaml}"),
        (["{shell: sync, node: node2}"], "lab: {nodes: 2}"),
        (["file: {to: /a/*, content: x}", "{fault: remove-file, file: /a/*}"], ""),
    ],
)
def test_nothing_is_said_of_what_could_be_there(validate, steps, keys):
    write(*steps, keys=keys)
    assert validate("case.yaml") == (0, "case.yaml: valid, 1 test\n")


def test_a_pod_may_come_from_the_projects_set_up(project, validate, collected):
    write(KILL)
    project.makeini("[pytest]\nlab_setup = node.yaml")
    project.makefile(".yaml", node="provision: node.yaml")
    assert validate() == (0, "case.yaml: valid, 1 test\n")
    assert collected()


def test_each_slip_is_told_once_at_the_line_of_its_own_file(validate):
    Path("part.yaml").write_text("- shell: sync\n- shell: sync\n  node: node2\n")
    variants = "variants: {big: {lab: {nodes: 2}}, small: {}, other: {}}"
    write("{repeat: 3, steps: [include: part.yaml]}", keys=variants)
    _, said = validate("case.yaml")
    assert said.count("there is no node2") == 1
    assert "part.yaml:3: " in said
    assert "(in the variant small)" in said


def test_a_folder_is_searched_for_scenarios_alone(validate):
    for name in ("a/one.yaml", "a/b/two.yml", "a/.hidden/three.yaml", "a/venv/four.yaml"):
        write(name=name)
    Path("a/values.yaml").write_text("replicas: [")
    assert validate("a", "a/one.yaml") == (
        0,
        "a/one.yaml: valid, 1 test\na/b/two.yml: valid, 1 test\n",
    )
    Path("empty").mkdir()
    status, said = validate("empty")
    assert status == 2
    assert "empty has no scenario" in said


def test_every_bundled_scenario_is_valid_with_no_warning(validate):
    status, said = validate(str(SCENARIOS))
    assert status == 0
    assert "warning: " not in said


def test_a_search_does_not_run_a_draft_that_has_lost_its_node(project):
    write("{shell: sync, node: node2}", keys="lab: {nodes: 2}")
    draft, ran = Draft.of(load(Path("case.yaml"))[None]), []
    trials = ViableTrials(SimpleNamespace(screen=ran.append))
    trials.screen(draft)
    assert "there is no node2" in trials.screen(draft.with_lab({})).reason
    assert ran == [draft]


def test_a_new_model_is_covered_by_the_types_of_its_fields():
    class Partition(Model):
        label: str = "node9"
        peers: Annotated[list[NodeName], Field(alias="from")]

    parts = parts_of(Partition(peers=["node1", "node2"]))
    assert [p.location for p in parts if p.is_declared(NodeName)] == [("from", 0), ("from", 1)]
