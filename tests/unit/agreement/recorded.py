"""The history that kubefault would record of a case, with its checks judged."""

import os
import subprocess
from functools import cache

from agreement.world import moments_of, nodes_of
from kubefault.judge import history as h
from kubefault.judge.claims import denial
from kubefault.judge.conditions import Journal, ObjectIs, ShellCondition
from kubefault.record.processes import parse_processes
from kubefault.record.question import as_question
from kubefault.run.windows import finding_of
from kubefault.scenario.steps import CheckStep, ShellStep

LAB = dict.fromkeys(["kubernetes", "runtime", "kernel", "os"], "1.32.3") | {"distro": "kubeadm"}
CAUSE = ShellStep(shell="the_fault", control=False)
_RESOURCES = ("pod", "node", "deployment", "event")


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
        entries.append(_census(at, of_nodes))
        for node, its in of_nodes.items():
            entries += _of_the_node(at, node, its, leaves, names)
    if "type" in case:
        typed = next(leaf for leaf in leaves if isinstance(leaf, ObjectIs))
        where = {"resource": typed.object.kind, "field": typed.field}
        entries.append(h.FieldTyped(at=1, type=case["type"], **where))
    history = h.History(entries)

    # A leftover counts once it has lasted, and its window stays open for that.
    until = 40 if "leftovers" in str(case) else last
    window = h.Window(opened=0, reached=1, until=until, baseline=0, disturbed=0.5)
    history.add(h.StepBegan(at=0.1, index=0, step=CAUSE.plain(), role="cause"))
    history.add(h.StepEnded(at=0.5, index=0))
    for index, check in enumerate(checks, 1):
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
        if (resource := item["kind"].lower()) == "event":
            continue
        if resource == "node" and "kubelet" in moment.down:
            continue  # a lease that is not renewed denies nothing
        why = "" if resource == "node" else denial(item, pods, processes)
        uid = item["metadata"]["uid"]
        word = {"denied": {uid: why}} if why else {"confirmed": {uid: at}}
        yield h.NodeAsked(at=at + 0.01, resource=resource, **word)


def _census(at, of_nodes):
    if any("node" in moment.down for moment in of_nodes.values()):
        return h.CensusTaken(at=at * 12, error="down")
    left = [(node, uid) for node, moment in of_nodes.items() for uid in moment.left_by]
    found = [h.Leftover(kind="directory", node=node, what=uid) for node, uid in left]
    return h.CensusTaken(at=at * 12, found=found)


def _of_the_node(at, node, moment, leaves, names):
    error = "down" * ("node" in moment.down)
    found = parse_processes(moment.processes, names)
    yield h.ProcessesSeen(at=at, node=node, processes=found, error=error)
    for leaf in (leaf for leaf in leaves if getattr(leaf, "node", None) == node):
        if isinstance(leaf, ShellCondition) and error:
            yield h.ShellSeen(at=at, node=node, script=leaf.shell, error=error)
        elif isinstance(leaf, ShellCondition):
            ran = _ask(leaf.shell, at if "MOMENT" in leaf.shell else 0, node)
            said = {"output": ran.stdout.strip(), "stderr": ran.stderr.strip()}
            yield h.ShellSeen(at=at, node=node, script=leaf.shell, exit=ran.returncode, **said)
        elif isinstance(leaf, Journal):
            where, exists = {"node": node, "unit": leaf.unit}, leaf.unit == "kubelet"
            yield from (h.JournalLine(at=at - 0.2, text=t, **where) for t in moment.logged * exists)
            if error:
                yield h.JournalSilent(at=at, why=error, **where)
            else:
                yield h.JournalRead(at=at, error="" if exists else "no such unit", **where)


@cache
def _ask(script, moment, node):
    environment = os.environ | {"MOMENT": str(moment), "ASKED": node, "SCRIPT": as_question(script)}
    command = ["bash", "-c", '(eval "$SCRIPT") </dev/null']
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
