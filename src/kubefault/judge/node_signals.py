"""Conditions about the node itself, read from a history: processes, scripts, logs, leftovers."""

import re
import textwrap
from collections.abc import Callable
from itertools import groupby

from kubefault.judge.api_signals import Truth, versions_of
from kubefault.judge.conditions import Copies, Journal, Leftovers, SameContainers, Shell
from kubefault.judge.containers import copies_in, leaders
from kubefault.judge.history import (
    CensusTaken,
    History,
    JournalLine,
    JournalRead,
    Leftover,
    Process,
    ProcessesSeen,
    ShellSeen,
    Window,
)
from kubefault.judge.leftovers import describe, settled, short_name
from kubefault.judge.readings import Doubt, Reading, Signal, reading, sampled, watched
from kubefault.judge.selection import Selection, uid_on_node


def copies_signal(condition: Copies, history: History, window: Window, start: float) -> Signal:
    def truth(processes: list[Process]) -> Truth:
        copies = copies_in(processes)
        noun = "copy" if len(copies) == 1 else "copies"
        evidence = f"{len(copies)} {noun} of {condition.copies} on the node ({_pids(copies)})"
        return condition.accepts(str(len(copies))), evidence

    return _over_processes(condition.copies, history, window, start, truth)


def same_containers_signal(
    condition: SameContainers, history: History, window: Window, start: float
) -> Signal:
    pods = condition.same_containers
    earlier = [s for s in _of_all_nodes(history) if s.at <= window.baseline and not s.error]
    before = leaders(_of_pods(earlier[-1], _uids(pods, history))) if earlier else []
    if not before:
        return [reading(start, None, f"{pods} had no processes to compare with")]

    def truth(processes: list[Process]) -> Truth:
        now = leaders(processes)
        if {(p.pid, p.started) for p in now} == {(p.pid, p.started) for p in before}:
            return True, f"{pods} kept its processes ({_pids(now)})"
        return False, f"{pods} had {_pids(before)}, then {_pids(now)}"

    return _over_processes(pods, history, window, start, truth)


def shell_signal(condition: Shell, history: History, window: Window, start: float) -> Signal:
    script = textwrap.shorten(condition.shell, 80, placeholder=" ...")

    def read(seen: ShellSeen) -> Reading:
        truth = {0: condition.accepts(seen.output), 1: False}.get(seen.exit)
        said = f": {' | '.join(seen.output.splitlines()[-5:])}" if seen.output else ""
        return reading(seen.at, truth, f"`{script}` exited {seen.exit}{said}")

    samples = [
        seen
        for seen in history.of(ShellSeen)
        if (seen.node, seen.script) == (condition.node, condition.shell) and seen.at <= window.until
    ]
    return sampled(map(read, samples), start)


def journal_signal(condition: Journal, history: History, window: Window, start: float) -> Signal:
    source = condition.node, condition.unit
    matches = [
        line
        for line in history.of(JournalLine)
        if (line.node, line.unit) == source
        and window.opened <= line.at <= window.until
        and re.search(condition.journal, line.text)
    ]
    reads = [read for read in history.of(JournalRead) if (read.node, read.unit) == source]
    if len(matches) < condition.at_least and (not reads or reads[-1].error):
        return [reading(start, None, reads[-1].error if reads else "the journal was not read")]
    too_few = f"{len(matches)} lines of {condition.unit} match {condition.journal!r}"
    readings = [Reading(window.opened, False, too_few)]
    for line in matches[condition.at_least - 1 :][:1]:
        readings.append(Reading(line.at, True, f"{condition.unit} logged: {line.text}"))
    return watched(readings, start)


def leftovers_signal(
    condition: Leftovers, history: History, window: Window, start: float
) -> Signal:
    pods = condition.pod and {short_name(pod) for pod in versions_of(condition.pod, history)}

    def wanted(found: list[Leftover]) -> list[Leftover]:
        of_kind = [f for f in found if condition.kind in (None, f.kind)]
        return [f for f in of_kind if pods is None or f.pod is None or f.pod in pods]

    readings = []
    for census, lasting in settled([c for c in history.of(CensusTaken) if c.at <= window.until]):
        if census.error:
            readings.append(reading(census.at, None, census.error))
        elif wanted(census.found) and not wanted(lasting):
            readings.append(Reading(census.at, None, describe(wanted(census.found)), Doubt.PENDING))
        elif pods and {leftover.pod for leftover in wanted(lasting)} == {None}:
            readings.append(
                reading(census.at, None, f"of an unknown pod, {describe(wanted(lasting))}")
            )
        else:
            readings.append(Reading(census.at, not wanted(lasting), describe(wanted(lasting))))
    return sampled(readings, start)


def _over_processes(
    pods: Selection,
    history: History,
    window: Window,
    start: float,
    truth: Callable[[list[Process]], Truth],
) -> Signal:
    uids = _uids(pods, history)
    readings = [
        reading(seen.at, *((None, seen.error) if seen.error else truth(_of_pods(seen, uids))))
        for seen in _of_all_nodes(history)
        if start <= seen.at <= window.until
    ]
    return sampled(readings, start)


def _of_all_nodes(history: History) -> list[ProcessesSeen]:
    """The nodes are sampled together, and their samples share a time."""
    rounds = [list(seen) for _, seen in groupby(history.of(ProcessesSeen), key=lambda s: s.at)]
    return [
        ProcessesSeen.model_construct(
            at=samples[0].at,
            node="",
            processes=[process for seen in samples for process in seen.processes],
            error="; ".join(seen.error for seen in samples if seen.error),
        )
        for samples in rounds
    ]


def _uids(pods: Selection, history: History) -> set[str]:
    """Deleted pods count: the API may have forgotten what still runs."""
    return {uid_on_node(pod) for pod in versions_of(pods, history)}


def _of_pods(seen: ProcessesSeen, uids: set[str]) -> list[Process]:
    return [process for process in seen.processes if process.pod_uid in uids]


def _pids(processes: list[Process]) -> str:
    pids = ", ".join(str(process.pid) for process in processes)
    return f"pid{'s' * (len(processes) > 1)} {pids}" if processes else "no process"
