"""The history that kubefault would record of a case, with its checks judged."""

import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from agreement.node_files import (
    CONTAINER,
    mount_points,
    redirected,
    staging_folders,
    store_node_files,
)
from agreement.world import KINDS, moments_of, nodes_of, requests_of, uid_of
from kubefault.judge import history as h
from kubefault.judge.claims import denial
from kubefault.judge.conditions import Journal, Logs, ObjectIs, Restarts, ShellCondition
from kubefault.judge.probes import Probe
from kubefault.lab.spec import LabSpec
from kubefault.node.channel import Completed
from kubefault.record.census import find_leftovers
from kubefault.record.probing import Prober
from kubefault.record.processes import parse_processes
from kubefault.record.question import as_question
from kubefault.run.windows import finding_of
from kubefault.scenario.steps import CheckStep, ShellStep, TrafficStep

LAB = dict.fromkeys(["kubernetes", "runtime", "kernel", "os"], "1.32.3") | {"distro": "kubeadm"}
CAUSE = ShellStep(shell="the_fault", control=False)
_RESOURCES = tuple(KINDS)


def checks_of(case, seconds):
    """A row states one check, or several by name. Each lasts for the whole of `after`."""
    keys = ("eventually", "always", "never", "stable_for", "gaps")
    stated = case.get("checks") or {"it": {key: case[key] for key in keys if key in case}}
    return [
        CheckStep.model_validate(
            {"check": name, "within" if "eventually" in check else "for": seconds, **check}
        )
        for name, check in stated.items()
    ]


def history_of(case):
    moments, last = moments_of(case)
    checks = checks_of(case, max(last - 1, 0.5))
    leaves = [leaf for check in checks for leaf in check.condition.leaves()]
    nodes = {node: moments_of(case, node)[0] for node in nodes_of(case)}
    entries = [h.Began(at=-2, epoch=0, lab=LAB, settings={"nodes": len(nodes)})]
    names = {}
    for at, moment in enumerate(moments):
        was_down = at == 0 or "api" in moments[at - 1].down
        of_nodes = {node: its[at] for node, its in nodes.items()}
        processes = parse_processes("".join(its.processes for its in of_nodes.values()), names)
        entries += _of_the_api(at, moment, was_down, processes)
        entries += [_census(at, of_nodes, h.History(entries)), *_of_traffic_and_traps(at, moment)]
        for node, its in of_nodes.items():
            entries += _of_the_node(at, node, its, leaves, names)
        if probes := {leaf.identity: leaf for leaf in leaves if isinstance(leaf, Probe)}:
            entries += _probed(at, probes.values(), nodes, h.History(entries))
    if "type" in case:
        typed = next(leaf for leaf in leaves if isinstance(leaf, ObjectIs))
        where = {"resource": typed.object.kind, "field": typed.field}
        entries.append(h.FieldTyped(at=1, type=case["type"], **where))
    history = h.History(entries)

    # A leftover counts once it has lasted, and its window stays open for that.
    until = 40 if "leftovers" in str(case) else last
    window = h.Window(opened=0, reached=1, until=until, baseline=0, disturbed=0.5)
    if cause := int("from" in case):
        client = {"traffic": {"name": "shop", "tcp": "shop:80", "from": case["from"]}}
        history.add(h.StepBegan(at=0, index=0, step=TrafficStep.model_validate(client).plain()))
        history.add(h.StepEnded(at=0, index=0))
    history.add(h.StepBegan(at=0.1, index=cause, step=CAUSE.plain(), role="cause"))
    history.add(h.StepEnded(at=0.5, index=cause))
    for index, check in enumerate(checks, cause + 1):
        found = finding_of(check, history, window)
        history.add(
            h.StepBegan(at=index, index=index, step=check.plain()),
            h.Checked(
                at=50, name=check.check, verdict=found.verdict, evidence=found.evidence,
                window=window,
            ),
            h.StepEnded(at=50, index=index),
        )  # fmt: skip
    return history


def _of_the_api(at, moment, was_down, processes):
    if "api" in moment.down:
        lost = (h.WatchState(at=at - 0.4, resource=r, state="lost") for r in _RESOURCES)
        yield from [] if was_down else lost
        return
    for number, (change, item) in enumerate(moment.changes):
        when, resource = at - 0.3 + number / 100, item["kind"].lower()
        yield h.ObjectSeen(at=when, resource=resource, deleted=change == "DELETED", object=item)
    pods = [item for item in moment.objects if item["kind"] == "Pod"]
    for resource in _RESOURCES:
        if was_down:
            yield h.WatchState(at=at - 0.1, resource=resource, state="listed")
        yield h.WatchCurrent(at=at, resource=resource, as_of=at)
    for item in moment.objects:
        resource = item["kind"].lower()
        if resource in ("event", "widget") or resource.startswith("persistent"):
            continue
        if resource == "node" and "kubelet" in moment.down:
            continue  # a lease that is not renewed denies nothing
        why = "" if resource == "node" else denial(item, pods, processes)
        uid = item["metadata"]["uid"]
        word = {"denied": {uid: why}} if why else {"confirmed": {uid: at}}
        yield h.NodeAsked(at=at + 0.01, resource=resource, **word)


def _of_traffic_and_traps(at, moment):
    if moment.sent is not None:
        yield from [h.TrafficBegan(at=-1, name="shop", node="node1", every=0.5)] * (at == 0)
        sent = [h.Request(at=t, seconds=0, failure=why) for t, why in requests_of(at, moment)]
        error = "it has ended" * ("client" in moment.down)
        yield h.RequestsRead(at=at, name="shop", requests=sent, error=error)
    if moment.trap and at == 0:
        yield h.TrapSet(at=-1, index=0, name="kill")
    if moment.trap == "struck":
        yield h.TrapSprung(at=at - 0.2, index=0, name="kill", hit=at - 0.3, held=0, detail="")


def _census(at, of_nodes, history):
    if any("node" in moment.down for moment in of_nodes.values()):
        return h.CensusTaken(at=at * 12, error="down")
    left = [(node, uid) for node, moment in of_nodes.items() for uid in moment.left_by]
    found = [h.Leftover(kind="directory", node=node, what=uid) for node, uid in left]
    for node, moment in of_nodes.items():
        rows = "".join(f"mount\t{p}\nvolume\t0:9 {p}\n" for p in mount_points(moment))
        rows += "".join(f"staging\t{path}\n" for path in staging_folders(moment))
        found += find_leftovers(node, rows, history) if rows else []
        of_processes = find_leftovers(node, moment.processes, history)
        found += [leftover for leftover in of_processes if leftover.kind == "duplicate"]
    return h.CensusTaken(at=at * 12, found=found)


def _of_the_node(at, node, moment, leaves, names):
    error = "down" * ("node" in moment.down)
    found = parse_processes(moment.processes, names)
    yield h.ProcessesSeen(at=at, node=node, processes=found, error=error)
    for folders in {leaf.folders for leaf in leaves if isinstance(leaf, Logs)}:
        where = {"node": node, "folders": folders}
        for pod, lines in moment.printed.items():
            whose = {"at": at - 0.2, "pod_uid": uid_of(pod), "container": CONTAINER, **where}
            yield h.LogFound(**whose)
            yield from (h.LogLine(stamp="", text=text, **whose) for text in lines)
        yield h.LogsRead(at=at, error=error, **where)
    for leaf in (leaf for leaf in leaves if getattr(leaf, "node", None) == node):
        if isinstance(leaf, ShellCondition) and error:
            yield h.ShellSeen(at=at, node=node, script=leaf.shell, error=error)
        elif isinstance(leaf, ShellCondition):
            ran = _ask(leaf.shell, at if "MOMENT" in leaf.shell else 0, node)
            said = {"output": ran.stdout.strip(), "stderr": ran.stderr.strip()}
            yield h.ShellSeen(at=at, node=node, script=leaf.shell, exit=ran.returncode, **said)
        elif isinstance(leaf, Journal | Restarts):
            where, exists = {"node": node, "unit": leaf.unit}, leaf.unit == "kubelet"
            yield from (h.JournalLine(at=at - 0.2, text=t, **where) for t in moment.logged * exists)
            for run in moment.started * exists:
                yield h.JournalLine(at=at - 0.2, text="Started", start=run, **where)
            if error:
                yield h.JournalSilent(at=at, why=error, **where)
            else:
                yield h.JournalRead(at=at, error="" if exists else "no such unit", **where)


def _probed(at, probes, moments, history):
    """By the lab's own sampler and scripts."""
    with tempfile.TemporaryDirectory() as world:
        nodes = {}
        for name, its in moments.items():
            store_node_files(Path(world, name, str(at)), its[: at + 1])
            nodes[name] = _node_in(f"{world}/{name}", at, is_down="node" in its[at].down)
        return [seen for probe in probes for seen in Prober(probe, nodes, history).look(at)]


def _node_in(world, moment, is_down):
    def sample(script, seconds):
        if is_down:
            return Completed(137, "", "", timed_out=True)
        path = f"{Path(__file__).with_name('bin')}:{os.environ['PATH']}"
        environment = {"PATH": path, "WORLD": world, "MOMENT": str(moment)}
        command = ["bash", "-c", redirected(script)]
        ran = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
        return Completed(ran.returncode, ran.stdout, ran.stderr)

    return SimpleNamespace(layout=LabSpec().layout, sample=sample)


@cache
def _ask(script, moment, node):
    environment = os.environ | {"MOMENT": str(moment), "ASKED": node, "SCRIPT": as_question(script)}
    command = ["bash", "-c", '(eval "$SCRIPT") </dev/null']
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
