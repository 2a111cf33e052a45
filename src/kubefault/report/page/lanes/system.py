"""What the nodes' journals say of units and of AppArmor."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kubefault.report.dated_logs import dated_lines
from kubefault.report.page.lanes.shapes import Lane, length_of, moment
from kubefault.report.stored import StoredTrial

_UNIT_EVENT = re.compile(
    r"systemd\[1\]: (Started|Stopped) (\S*(?:kube|containerd|etcd)\S*)\.service"
)
_DENIAL = re.compile(r'apparmor="DENIED".*')


class _Line(NamedTuple):
    at: float
    node: str
    text: str


def system_lanes(trial: StoredTrial) -> Iterator[Lane]:
    end = length_of(trial.history)
    lines = sorted(line for line in _journal_lines(trial) if 0 <= line.at <= end)
    yield from _unit_lanes(lines)
    denials = [(line, found[0]) for line in lines if (found := _DENIAL.search(line.text))]
    spans = [moment(line.at, "violated", line.node, text) for line, text in denials]
    yield Lane("kernel denials", "", spans)


def _journal_lines(trial: StoredTrial) -> Iterator[_Line]:
    for name, text in trial.logs():
        node, _, file = name.partition("/")
        lines = dated_lines(name, text, trial.history) if file == "journal.log" else None
        yield from (_Line(line.at, node, line.text) for line in lines or () if line.is_dated)


def _unit_lanes(lines: list[_Line]) -> Iterator[Lane]:
    spans = defaultdict(list)
    several_nodes = len({line.node for line in lines}) > 1
    for line in lines:
        if found := _UNIT_EVENT.match(line.text):
            name = found[2].rpartition(".")[2] + f", {line.node}" * several_nodes
            spans[name].append(moment(line.at, found[1].lower(), found[1], found[2]))
    for name, events in spans.items():
        yield Lane("unit restarts", name, events)
