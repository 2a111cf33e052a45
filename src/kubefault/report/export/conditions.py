"""The shell form of each condition. `shell/conditions.sh` and `perl/` have what it calls."""

import zlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from kubefault.errors import InvalidInput
from kubefault.judge.comparisons import Compared
from kubefault.judge.conditions import (
    AllOf,
    AnyOf,
    BaseCondition,
    Copies,
    Event,
    Gone,
    Journal,
    Leftovers,
    Logs,
    Not,
    ObjectIs,
    Ready,
    Requests,
    Restarts,
    SameContainers,
    ShellCondition,
    Struck,
    selection_of,
)
from kubefault.judge.history import History, TrafficBegan
from kubefault.judge.paths import PodPath, without_role
from kubefault.judge.probes import Probe
from kubefault.judge.request_signal import MOST_LATENESS
from kubefault.report.export.bash import code, command, identifier
from kubefault.report.export.hindsight import field_facts, is_about_installs
from kubefault.report.export.library import probe_file
from kubefault.report.export.names import objects, on, pod_path_words, with_real_names
from kubefault.report.export.stock import StockLab
from kubefault.schema import as_text

START = "start"
_EVENTS = "events -A"


@dataclass(frozen=True)
class Asking:
    """Lines and events count from `window`, and `same_containers` compares with `baseline`."""

    window: str
    baseline: str
    manner: Literal["eventually", "always", "signature"] = "eventually"
    allow_gaps: bool = False
    follows: bool = True
    is_denied: bool = False
    is_combined: bool = False
    wait: tuple[str, int] | None = None
    """Of a step that waits: the window that opens with it, and its seconds."""


class ConditionWriter:
    """Each condition becomes a function, and each part of a combination a function of its own.

    Their names start with `is_`, as none in the library does.
    """

    def __init__(self, stock: StockLab, history: History) -> None:
        self._layout, self._nodes, self._history = stock.layout, stock.node_names, history
        self.functions: dict[str, str] = {}
        self.followed: set[str] = set()
        self.counts_installs = False
        self.notes: dict[str, set[str]] = defaultdict(set)
        """By window, the functions that must note how things stand when it opens."""

    def define(self, title: str, condition: BaseCondition, asking: Asking) -> str:
        name = self._reserve(title)
        self.functions[name] = self._body(name, condition, asking)
        return name

    def define_as(self, title: str, *words: str) -> str:
        name = self._reserve(title)
        self.functions[name] = command(*words)
        return name

    def _reserve(self, title: str) -> str:
        name = identifier(f"is {title}", self.functions)
        self.functions[name] = ""  # taken, and ahead of its parts
        return name

    def _body(self, name: str, condition: BaseCondition, asking: Asking) -> str:
        title, of_a_part = name.removeprefix("is_"), replace(asking, is_combined=True)
        match condition:
            case AllOf(parts=parts) | AnyOf(parts=parts):
                names = [self.define(f"{title} {n}", p, of_a_part) for n, p in enumerate(parts, 1)]
                return command("every" if isinstance(condition, AllOf) else "some", *names)
            case Not():
                denied = replace(asking, is_denied=not asking.is_denied)
                return f"not {self._body(name, condition.not_, denied)}"
        named = selection_of(condition)
        if named and asking.follows:
            self.followed.add(objects(named))
        if named is None or named.count is None or isinstance(condition, ObjectIs):
            return command(*self._leaf(name, condition, asking))
        itself = self._reserve(f"{title} itself")
        self.functions[itself] = command(*self._leaf(itself, condition, of_a_part))
        counted = self.define(f"{title} counted", ObjectIs(object=named), of_a_part)
        return command("every", itself, counted)

    def _leaf(self, name: str, leaf: BaseCondition, asking: Asking) -> list[object]:
        match leaf:
            case ShellCondition() | Journal() | Restarts() | Probe() if (
                leaf.node not in self._nodes
            ):
                return ["unknowable", f"there is no node {leaf.node}"]
            case Probe():
                return self._probe(leaf, asking)
            case Restarts():
                return self._restarts(leaf, asking)
            case Logs():
                return self._logs(leaf, asking)
            case Requests():
                return self._requests(leaf, asking)
            case Struck():
                return ["has_struck", leaf.struck]
            case Ready():
                return [*self._objects(name, leaf.of_status, asking), "test", "is_rolled_out"]
            case ObjectIs():
                return self._objects(name, leaf, asking)
            case Gone():
                return self._objects(name, ObjectIs(object=leaf.gone, count=0), asking)
            case ShellCondition():
                denied = ["denied", 1] * asking.is_denied
                script = with_real_names(leaf.shell)
                return [*on(leaf.node), "script_says", script, *_comparisons(leaf), *denied]
            case Journal():
                self.notes[asking.window].add(command(*on(leaf.node), "note_time"))
                unit = leaf.unit if leaf.unit == "kernel" else self._layout.unit(leaf.unit)
                pattern, gaps = leaf.journal, "allow" * asking.allow_gaps
                return [*on(leaf.node), "logged", asking.window, unit, leaf.at_least, pattern, gaps]
            case Event():
                asked = ["about", objects(leaf.object)] if leaf.object else ["judge"]
                self.followed.add(_EVENTS)
                log = code(f"$({command('log_of', _EVENTS)})")
                sought = ["pattern", leaf.event, "times", leaf.at_least, "events", log]
                sought += ["gaps", "allow"] * asking.allow_gaps
                return [*asked, "had_event", *sought, *self._noted(asking.window, "events")]
            case SameContainers():
                before = self._noted(asking.baseline, "processes")
                return ["about", objects(leaf.same_containers), "has_same_containers", *before]
            case Copies():
                before = self._noted(asking.baseline, "processes")
                return ["about", objects(leaf.copies), "has_copies", *_comparisons(leaf), *before]
            case Leftovers():
                return self._leftovers(leaf, asking)
        raise InvalidInput(f"the condition {leaf.plain()} has no shell form")

    def _objects(self, name: str, leaf: ObjectIs, asking: Asking) -> list[object]:
        facts = field_facts(leaf, self._history)
        if facts.objection:
            return ["unknowable", f"{leaf.field}: {facts.objection}"]
        # That the API says something is a sign of a bug, even where the node denies it.
        needs_the_node = facts.rests_on_a_node and asking.manner != "signature"
        options = {
            "field": leaf.field and with_real_names(leaf.field),
            "type": facts.type,
            "count": leaf.object.count if leaf.count is None else leaf.count,
            "denied": 1 if asking.is_denied else None,
            "combined": 1 if asking.is_combined else None,
            "confirm": asking.manner if needs_the_node else None,
            "part": name,
        }
        return ["about", objects(leaf.object), "are_so", *_comparisons(leaf), *_given(options)]

    def _leftovers(self, leaf: Leftovers, asking: Asking) -> list[object]:
        listers = ["duplicate_pods"] * (leaf.kind in (None, "duplicate"))
        if listers or leaf.pod:
            self.notes[asking.baseline].add("note_processes")
        if is_about_installs(leaf, self._history):
            self.counts_installs = True
            self.notes[START].add(command("note_installs", self._layout.runtime.default_profile))
            listers.append("unexplained_installs")
        pods = objects(leaf.pod) if leaf.pod else ""
        return ["has_no_leftovers", leaf.kind or "", pods, *listers]

    def _probe(self, probe: Probe, asking: Asking) -> list[object]:
        variables = {name: with_real_names(value) for name, value in probe.parameters().items()}
        if "UNIT" in variables:
            variables["UNIT"] = self._layout.unit(variables["UNIT"])
        where: list[object] = [*on(probe.asked_from)]
        if isinstance(place := probe.place, PodPath):
            where = ["in_pods", *pod_path_words(place), int(asking.is_denied)]
            if place.volume:
                claims = f"persistentvolumeclaim -n {place.pod.namespace}"
                self.followed |= {claims, "persistentvolume"}
        elif place:
            variables["PLACE"] = with_real_names(without_role(place, self._layout.environment))
        if probe.asked_from != probe.node:
            where += ["with_address_of", probe.node]
        name = f"{probe.key}-{zlib.crc32(probe.identity.encode()):08x}"
        settings = [f"{key}={value}" for key, value in variables.items()]
        asked = ["probe", name, probe_file(type(probe)), *settings]
        return [*where, *asked, "--", *_comparisons(probe.comparison)]

    def _restarts(self, leaf: Restarts, asking: Asking) -> list[object]:
        self.notes[asking.window].add(command(*on(leaf.node), "note_time"))
        unit, gaps = self._layout.unit(leaf.unit), "allow" * asking.allow_gaps
        least, most = leaf.bounds.at_least, leaf.bounds.at_most
        limit = "" if most is None else most
        return [*on(leaf.node), "restarted", asking.window, unit, least, limit, gaps]

    def _logs(self, leaf: Logs, asking: Asking) -> list[object]:
        folders = "_".join(map(with_real_names, leaf.folders.split("_")))
        self.notes[START].add(command("note_logs", folders))
        self.notes[asking.window] |= {command(*on(node), "note_time") for node in self._nodes}
        options = {"pattern": leaf.logs, "times": leaf.at_least, "container": leaf.container}
        gaps = "allow" * asking.allow_gaps
        return ["pods_logged", asking.window, objects(leaf.pod), folders, gaps, *_given(options)]

    def _requests(self, leaf: Requests, asking: Asking) -> list[object]:
        self.notes[asking.window].add("note_uptimes")
        every = [b.every for b in self._history.of(TrafficBegan) if b.name == leaf.requests]
        limits = ["" if limit is None else limit for limit in (leaf.failed, leaf.outage)]
        patience, gaps = max(every, default=0) + MOST_LATENESS, "allow" * asking.allow_gaps
        words = ["has_requests", asking.window, leaf.requests, *limits, patience, gaps]
        if asking.wait is None or asking.is_denied:
            return [*words]
        self.notes[asking.wait[0]].add("note_uptimes")
        return [*words, *asking.wait]

    def _noted(self, window: str, what: str) -> list[str]:
        self.notes[window].add(f"note_{what}")
        return ["before", f"{code('$SEEN')}/{window}.{what}"]


def can_only_become(truth: bool, condition: BaseCondition) -> bool:
    """Lines and events only add up, so for these one look at the end is as good as many."""
    match condition:
        case Not():
            return can_only_become(not truth, condition.not_)
        case AllOf(parts=parts) | AnyOf(parts=parts):
            return all(can_only_become(truth, part) for part in parts)
        case Requests():
            return not truth
        case Restarts(bounds=bounds):
            return bounds.at_most is None if truth else not bounds.at_least
    named = selection_of(condition)
    return (
        truth
        and isinstance(condition, Journal | Event | Logs)
        and (not named or named.count is None)
    )


def _comparisons(condition: Compared) -> list[object]:
    wanted = None if condition.is_ is None else with_real_names(as_text(condition.is_))
    bounds = {"at_least": condition.at_least, "at_most": condition.at_most}
    return _given(
        {"is": wanted, "matches": condition.matches}
        | {key: repr(n).removesuffix(".0") for key, n in bounds.items() if n is not None}
    )


def _given(options: Mapping[str, object]) -> list[object]:
    return [part for pair in options.items() if pair[1] is not None for part in pair]
